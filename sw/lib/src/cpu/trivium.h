/* The Trivium cipher (eSTREAM), and the two-core generator of the experimental schemes. */
#ifndef PYNQKEM_TRIVIUM_H
#define PYNQKEM_TRIVIUM_H

#include <stddef.h>
#include <stdint.h>

enum { PQK_TRIVIUM_KEY_BYTES = 10, PQK_TRIVIUM_STEP_BYTES = 16 };

/* A shift register of up to 128 bits, with its oldest bit lowest. */
struct pqk_trivium_register {
  uint64_t low, high;
};

struct pqk_trivium {
  struct pqk_trivium_register a, b, c; /* 93, 84 and 111 bits */
};

void pqk_trivium_init(struct pqk_trivium* core, const uint8_t key[PQK_TRIVIUM_KEY_BYTES],
                      const uint8_t iv[PQK_TRIVIUM_KEY_BYTES]);

/* The next 64 bits of key stream, first bit lowest. */
uint64_t pqk_trivium_next(struct pqk_trivium* core);

/* Two cores, each keyed by half of the seed, that give 8 bytes in turn. */
struct pqk_trivium_stream {
  struct pqk_trivium cores[2];
};

void pqk_trivium_stream_init(struct pqk_trivium_stream* stream, const uint8_t seed[32],
                             uint8_t domain);

/* `bytes` is a multiple of PQK_TRIVIUM_STEP_BYTES. */
void pqk_trivium_stream_read(struct pqk_trivium_stream* stream, uint8_t* out, size_t bytes);

#endif
