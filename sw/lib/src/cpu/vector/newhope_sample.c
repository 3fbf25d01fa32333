#include "cpu/vector/newhope_sample.h"

#include "common/step_marks.h"

enum {
  NOISE_BITS = 16,
  RUN_BYTES = 2 * 64 /* with SHAKE, each run of 64 coefficients has a stream of its own */
};

void pqk_newhope_sampler_init(struct pqk_newhope_sampler* s, const struct pqk_sieve* sieve,
                              unsigned params) {
  s->n = pqk_newhope_n(params);
  s->with_trivium = (params & PQK_NEWHOPE_TRIVIUM) != 0;
  pqk_streams_init(&s->streams, sieve);
}

void pqk_vector_newhope_binomial(size_t n, pqk_i16s* p, const pqk_i16s* bits) {
  PQK_STEP(SAMPLING);
#pragma GCC unroll 4
  for (size_t i = 0; i < n / PQK_LANES16; i++) p[i] = pqk_binomial((pqk_u16s)bits[i], NOISE_BITS);
}

static uint8_t* sift_words(const struct pqk_sieve* sieve, uint8_t* out, uint8_t* end,
                           const uint8_t* words, size_t bytes) {
  return pqk_sift(sieve, out, end, words, bytes, 16, (uint16_t)(5 * PQK_NEWHOPE_Q));
}

static uint8_t* sift_block(const struct pqk_sieve* sieve, uint8_t* out, uint8_t* end,
                           uint8_t* block) {
  PQK_STEP(MATRIX_A);
  /* Words that are rejected fill up the last vector. */
  memset(block + PQK_UNIFORM_BLOCK, 0xFF, PQK_BLOCK_ROOM - PQK_UNIFORM_BLOCK);
  return sift_words(sieve, out, end, block, PQK_UNIFORM_BLOCK);
}

void pqk_vector_newhope_begin_uniform(struct pqk_newhope_sampler* s, pqk_i16s* p,
                                      const uint8_t* seed) {
  PQK_STEP(MATRIX_A);
  uint8_t* out = (uint8_t*)p;
  uint8_t* end = out + (2 * s->n);
  if (s->with_trivium) {
    pqk_trivium_pair_init(&s->trivium, seed, 0);
    while (out < end) {
      uint8_t words[RUN_BYTES];
      pqk_trivium_pair_read(&s->trivium, words, sizeof words);
      out = sift_words(s->streams.sieve, out, end, words, sizeof words);
    }
    return;
  }
  for (size_t run = 0; out < end; run++, out += RUN_BYTES) {
    const struct pqk_stream stream = {out, out + RUN_BYTES, sift_block, 0};
    pqk_streams_add(&s->streams, &stream, seed, run, 1);
  }
}

void pqk_vector_newhope_noise(struct pqk_newhope_sampler* s, pqk_i16s* p, const uint8_t* seed,
                              size_t nonce) {
  PQK_STEP(NOISE_BYTES);
  uint8_t* bits = (uint8_t*)p;
  const size_t n = s->n;
  if (s->with_trivium) {
    pqk_trivium_pair_init(&s->trivium, seed, (uint8_t)(1 + nonce));
    pqk_trivium_pair_read(&s->trivium, bits, 2 * n);
  } else {
    for (size_t run = 0; run < 2 * n / RUN_BYTES; run++, bits += RUN_BYTES) {
      const struct pqk_stream stream = {bits, bits + RUN_BYTES, NULL, 0};
      pqk_streams_add(&s->streams, &stream, seed, nonce | (run << 8), 2);
    }
    pqk_streams_finish(&s->streams, 0);
  }
  pqk_vector_newhope_binomial(n, p, p);
}
