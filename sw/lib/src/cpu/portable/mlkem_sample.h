/* ML-KEM's samplers (FIPS 203, section 4.2.2). */
#ifndef PYNQKEM_MLKEM_SAMPLE_H
#define PYNQKEM_MLKEM_SAMPLE_H

#include "cpu/portable/mlkem_ring.h"

/* An entry of the matrix A, in the NTT domain: 0..q-1. Its time depends on the seed, which is
 * public. */
void pqk_mlkem_matrix_entry(int16_t* p, const uint8_t seed[PQK_MLKEM_SEED], unsigned row,
                            unsigned column);

/* Centred binomial noise within +-eta, for eta = 2 or 3. `count` is a multiple of 16. */
void pqk_mlkem_binomial(size_t count, int16_t* p, const uint8_t* bytes, unsigned eta);

/* PRF of section 4.1: the 64 eta bytes from which one polynomial of noise is made. */
void pqk_mlkem_noise_bytes(uint8_t* bytes, unsigned eta, const uint8_t seed[PQK_MLKEM_SEED],
                           unsigned nonce);

#endif
