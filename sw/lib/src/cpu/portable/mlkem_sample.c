#include "cpu/portable/mlkem_sample.h"

#include "common/bits.h"
#include "common/step_marks.h"
#include "cpu/keccak.h"

enum {
  N = PQK_MLKEM_N,
  CANDIDATES_PER_BLOCK = 8 * PQK_SHAKE128_RATE / PQK_MLKEM_KEY_BITS,
  MAX_ETA = 3
};

void pqk_mlkem_matrix_entry(int16_t* p, const uint8_t seed[PQK_MLKEM_SEED], unsigned row,
                            unsigned column) {
  PQK_STEP(MATRIX_A);
  const uint8_t position[] = {(uint8_t)column, (uint8_t)row};
  struct pqk_sponge sponge;
  pqk_sponge_init(&sponge, PQK_SHAKE128);
  pqk_sponge_absorb(&sponge, seed, PQK_MLKEM_SEED);
  pqk_sponge_absorb(&sponge, position, sizeof position);

  /* Three blocks are nearly always enough, but no number of them is sure to be. */
  for (size_t kept = 0; kept < N;) {
    uint8_t block[PQK_SHAKE128_RATE];
    pqk_sponge_squeeze(&sponge, block, sizeof block);
    struct pqk_bit_reader reader = {.next = block};
    for (size_t i = 0; i < CANDIDATES_PER_BLOCK && kept < N; i++) {
      /* Overwriting a rejected candidate is faster than a branch that fails one time in five. */
      p[kept] = (int16_t)pqk_read_bits(&reader, PQK_MLKEM_KEY_BITS);
      kept += p[kept] < PQK_MLKEM_Q;
    }
  }
}

/* Four coefficients at a time: their eight groups of eta bits are counted side by side. */
static inline void binomial(size_t count, int16_t* p, const uint8_t* bytes, unsigned eta) {
  const uint32_t lowest_bits = eta == 2 ? 0x5555 : 0x249249;
  const uint32_t group = (1U << eta) - 1;
  struct pqk_bit_reader reader = {.next = bytes};
  for (size_t i = 0; i < count; i += 4) {
    const uint32_t bits = pqk_read_bits(&reader, 8 * eta);
    uint32_t counts = 0;
    for (unsigned bit = 0; bit < eta; bit++) counts += (bits >> bit) & lowest_bits;
    for (size_t j = 0; j < 4; j++, counts >>= 2 * eta) {
      p[i + j] = (int16_t)((int32_t)(counts & group) - (int32_t)((counts >> eta) & group));
    }
  }
}

void pqk_mlkem_binomial(size_t count, int16_t* p, const uint8_t* bytes, unsigned eta) {
  PQK_STEP(SAMPLING);
  /* With a constant eta, the compiler unrolls the inner loops. */
  if (eta == 2) {
    binomial(count, p, bytes, 2);
  } else {
    binomial(count, p, bytes, MAX_ETA);
  }
}

void pqk_mlkem_noise_bytes(uint8_t* bytes, unsigned eta, const uint8_t seed[PQK_MLKEM_SEED],
                           unsigned nonce) {
  PQK_STEP(NOISE_BYTES);
  const uint8_t nonce_byte = (uint8_t)nonce;
  pqk_shake256(bytes, PQK_MLKEM_POLY(2 * eta), seed, PQK_MLKEM_SEED, &nonce_byte, 1);
}
