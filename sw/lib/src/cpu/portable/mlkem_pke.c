#include "cpu/portable/mlkem_pke.h"

#include <string.h>

#include "cpu/portable/mlkem_codec.h"
#include "cpu/portable/mlkem_sample.h"

#define KEY_POLY PQK_MLKEM_POLY(PQK_MLKEM_KEY_BITS)

enum { N = PQK_MLKEM_N, MAX_POLYS = 2 * PQK_MLKEM_MAX_RANK, MAX_ETA = 3 };

/* All the secret polynomials live here, to be wiped once at the end of the run. */
struct work {
  const struct pqk_mlkem_ring* ring;
  struct pqk_offload* offload;
  unsigned k;
  uint8_t random[MAX_POLYS][PQK_MLKEM_POLY(2 * MAX_ETA)];
  int16_t vector[MAX_POLYS][N]; /* s, y or u, as factors in the NTT domain; then e */
  int16_t sums[PQK_MLKEM_MAX_RANK + 1][N];
  int16_t term[N];
};

/* ---- The steps that can be offloaded, each on a whole vector ---- */

/* vector = `count` polynomials of noise, with nonces from `first` on. */
static void draw_noise(struct work* w, unsigned count, unsigned eta, const uint8_t* seed,
                       unsigned first) {
  for (unsigned i = 0; i < count; i++) pqk_mlkem_noise_bytes(w->random[i], eta, seed, first + i);
  if (w->offload) {
    const struct pqk_input bytes = {(uint8_t*)w->random, sizeof w->random[0],
                                    PQK_MLKEM_POLY(2 * eta)};
    w->offload->binomial(w->offload, eta, count, (int16_t*)w->vector, bytes);
    return;
  }
  for (unsigned i = 0; i < count; i++) pqk_mlkem_binomial(N, w->vector[i], w->random[i], eta);
}

static void transform(struct work* w, int16_t (*polys)[N], unsigned count, unsigned direction) {
  if (w->offload) {
    for (unsigned i = 0; i < count; i++) pqk_mlkem_reduce(polys[i]);
    w->offload->transform(w->offload, PQK_TRANSFORM_MLKEM | direction, count, (int16_t*)polys);
    return;
  }
  for (unsigned i = 0; i < count; i++) {
    (direction == PQK_TRANSFORM_INVERSE ? pqk_mlkem_inverse_ntt : pqk_mlkem_ntt)(w->ring, polys[i]);
  }
}

/* ---- The three operations ---- */

static void add(int16_t* sum, const int16_t* term) {
  for (size_t i = 0; i < N; i++) sum[i] = (int16_t)(sum[i] + term[i]);
}

static void make_factors(struct work* w) {
  for (unsigned i = 0; i < w->k; i++) pqk_mlkem_make_factor(w->vector[i]);
}

/* sum = the key's vector . vector, on which both sides nearly agree. */
static void key_product(struct work* w, int16_t* sum, const uint8_t* key) {
  memset(sum, 0, N * sizeof *sum);
  for (unsigned i = 0; i < w->k; i++) {
    pqk_mlkem_unpack(w->term, key + (i * KEY_POLY));
    pqk_mlkem_add_product(w->ring, sum, w->term, w->vector[i]);
  }
}

static void make_keys(void* work, uint8_t* sk0, uint8_t* pk, const uint8_t* matrix_seed,
                      const uint8_t* noise_seed) {
  struct work* w = work;
  const unsigned k = w->k;
  draw_noise(w, 2 * k, PQK_MLKEM_ETA1(k), noise_seed, 0);
  transform(w, w->vector, 2 * k, 0);
  for (unsigned i = 0; i < k; i++) pqk_mlkem_pack(sk0 + (i * KEY_POLY), w->vector[i]);
  make_factors(w);
  for (unsigned row = 0; row < k; row++) {
    int16_t* sum = w->vector[k + row];
    for (unsigned column = 0; column < k; column++) {
      pqk_mlkem_matrix_entry(w->term, matrix_seed, row, column);
      pqk_mlkem_add_product(w->ring, sum, w->term, w->vector[column]);
    }
    pqk_mlkem_pack(pk + (row * KEY_POLY), sum);
  }
  memcpy(pk + PQK_MLKEM_VECTOR(k), matrix_seed, PQK_MLKEM_SEED);
}

static void encrypt(void* work, uint8_t* c, const uint8_t* coins, const uint8_t* message,
                    const uint8_t* pk) {
  struct work* w = work;
  const unsigned k = w->k;
  draw_noise(w, k, PQK_MLKEM_ETA1(k), coins, 0);
  transform(w, w->vector, k, 0);
  make_factors(w);
  for (unsigned column = 0; column < k; column++) {
    memset(w->sums[column], 0, sizeof w->sums[column]);
    for (unsigned row = 0; row < k; row++) {
      pqk_mlkem_matrix_entry(w->term, pk + PQK_MLKEM_VECTOR(k), row, column);
      pqk_mlkem_add_product(w->ring, w->sums[column], w->term, w->vector[row]);
    }
  }
  key_product(w, w->sums[k], pk);
  transform(w, w->sums, k + 1, PQK_TRANSFORM_INVERSE);

  draw_noise(w, k + 1, PQK_MLKEM_ETA2, coins, k);
  for (unsigned i = 0; i <= k; i++) add(w->sums[i], w->vector[i]);
  for (unsigned i = 0; i < k; i++, c += PQK_MLKEM_POLY(PQK_MLKEM_DU(k))) {
    pqk_mlkem_compress(c, w->sums[i], PQK_MLKEM_DU(k));
  }
  pqk_mlkem_decompress(w->term, message, 1);
  add(w->sums[k], w->term);
  pqk_mlkem_compress(c, w->sums[k], PQK_MLKEM_DV(k));
}

static void decrypt(void* work, uint8_t* message, const uint8_t* c, const uint8_t* sk0) {
  struct work* w = work;
  const unsigned k = w->k;
  for (unsigned i = 0; i < k; i++, c += PQK_MLKEM_POLY(PQK_MLKEM_DU(k))) {
    pqk_mlkem_decompress(w->vector[i], c, PQK_MLKEM_DU(k));
  }
  transform(w, w->vector, k, 0);
  make_factors(w);
  key_product(w, w->sums[0], sk0);
  transform(w, w->sums, 1, PQK_TRANSFORM_INVERSE);
  pqk_mlkem_decompress(w->term, c, PQK_MLKEM_DV(k));
  for (size_t i = 0; i < N; i++) w->term[i] = (int16_t)(w->term[i] - w->sums[0][i]);
  pqk_mlkem_compress(message, w->term, 1);
}

static void prepare(void* tables, unsigned params) {
  (void)params;
  pqk_mlkem_ring_init(tables);
}

static size_t work_bytes(unsigned params) {
  (void)params;
  return sizeof(struct work);
}

static void run(const void* tables, void* work, const struct pqk_jobs* jobs,
                struct pqk_offload* offload) {
  struct work* w = work;
  w->ring = tables;
  w->offload = offload;
  w->k = pqk_mlkem_rank(jobs->params);
  pqk_run_items(&(struct pqk_item_pke){make_keys, encrypt, decrypt, w}, jobs);
}

const struct pqk_pke pqk_portable_mlkem = {sizeof(struct pqk_mlkem_ring), prepare, work_bytes, run};
