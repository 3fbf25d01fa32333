/* SHAKE and SHA-3 (FIPS 202). */
#ifndef PYNQKEM_KECCAK_H
#define PYNQKEM_KECCAK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "job_format.h"

enum { PQK_SHAKE128_RATE = 168 };

/* Absorb any number of times, then squeeze any number of times. Wipe it if it held a secret. */
struct pqk_sponge {
  uint64_t lanes[25];
  size_t rate;     /* bytes in a block */
  size_t position; /* in the block, 0..rate */
  uint8_t suffix;  /* the domain bits and the first bit of padding */
  bool squeezing;
};

void pqk_sponge_init(struct pqk_sponge* sponge, enum pqk_hash_function function);
void pqk_sponge_absorb(struct pqk_sponge* sponge, const uint8_t* in, size_t bytes);
void pqk_sponge_squeeze(struct pqk_sponge* sponge, uint8_t* out, size_t bytes);

/* SHAKE256(first || second). `out` may overlap either, and `second` may be NULL if it is empty. */
void pqk_shake256(uint8_t* out, size_t out_bytes, const uint8_t* first, size_t first_bytes,
                  const uint8_t* second, size_t second_bytes);

#endif
