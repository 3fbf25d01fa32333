/* The portable code's table, its hash, and its share of FrodoKEM. */
#include "cpu/code.h"

#include "common/secret.h"
#include "cpu/frodo_noise.h"
#include "cpu/keccak.h"
#include "cpu/portable/mlkem_pke.h"
#include "cpu/portable/newhope_pke.h"
#include "cpu/portable/ring_kernels.h"

#define NBAR PQK_FRODO_NBAR

static void hash(const struct pqk_jobs* jobs) {
  struct pqk_sponge sponge;
  for (size_t job = 0; job < jobs->count; job++) {
    pqk_sponge_init(&sponge, (enum pqk_hash_function)jobs->params);
    for (size_t field = 0; field < PQK_MAX_FIELDS; field++) {
      pqk_sponge_absorb(&sponge, pqk_input_at(jobs->in[field], job), jobs->in[field].bytes);
    }
    for (size_t field = 0; field < PQK_MAX_FIELDS; field++) {
      pqk_sponge_squeeze(&sponge, pqk_output_at(jobs->out[field], job), jobs->out[field].bytes);
    }
  }
  pqk_wipe(&sponge, sizeof sponge);
}

/* Scans the whole table, and compares by the borrow of 15-bit numbers, so that nothing branches. */
static void sample(size_t n, uint16_t* words, size_t count) {
  const uint16_t* table = pqk_frodo_cdf(n);
  for (size_t i = 0; i < count; i++) {
    const uint16_t level = words[i] >> 1;
    const uint16_t negative = words[i] & 1U;
    uint16_t size = 0;
#pragma GCC unroll 12
    for (size_t j = 0; j < PQK_FRODO_CDF_ENTRIES; j++) size += (uint16_t)(table[j] - level) >> 15;
    words[i] = (uint16_t)((size ^ -negative) + negative);
  }
}

/* Unsigned, since the product of two promoted entries can overflow an int. */
static inline uint16_t multiply_add(uint16_t sum, uint16_t a, uint16_t b) {
  return (uint16_t)(sum + ((uint32_t)a * b));
}

/* In both products the inner loop runs along rows in 16 bits, so that compilers vectorise it. */
static void add_rows_times_s(size_t n, uint16_t* restrict sum, const uint16_t* restrict rows,
                             size_t count, const uint16_t* restrict st) {
  for (size_t row = 0; row < count; row++, rows += n, sum += NBAR) {
    for (size_t j = 0; j < n; j++) {
#pragma GCC unroll 8
      for (size_t k = 0; k < NBAR; k++) sum[k] = multiply_add(sum[k], rows[j], st[(k * n) + j]);
    }
  }
}

static void add_s_times_strip(size_t n, uint16_t* restrict sum, const uint16_t* restrict s,
                              const uint16_t* restrict strip, size_t width) {
  for (size_t k = 0; k < NBAR; k++, s += n, sum += width) {
    for (size_t j = 0; j < width; j++) {
#pragma GCC unroll 8
      for (size_t i = 0; i < PQK_FRODO_STRIP; i++) {
        sum[j] = multiply_add(sum[j], s[i], strip[(i * width) + j]);
      }
    }
  }
}

static const struct pqk_frodo_code frodo = {pqk_frodo_rows_read, sample, add_rows_times_s,
                                            add_s_times_strip};

const struct pqk_code pqk_portable_code = {
    "portable", hash, &pqk_portable_newhope, &pqk_portable_mlkem, &pqk_portable_ring_kernels,
    &frodo};
