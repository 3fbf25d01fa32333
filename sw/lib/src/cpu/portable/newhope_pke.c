#include "cpu/portable/newhope_pke.h"

#include <string.h>

#include "common/kernel_sizes.h"
#include "cpu/portable/newhope_codec.h"
#include "cpu/portable/newhope_sample.h"

/* The nonces of the noise, which are also the places of its polynomials. */
enum { SECRET, SHARE_ERROR, MESSAGE_ERROR, NOISES };

/* All the secret polynomials live here, to be wiped once at the end of the run. */
struct work {
  const struct pqk_newhope_ring* ring;
  struct pqk_offload* offload;
  unsigned params;
  int32_t noise[NOISES][PQK_NEWHOPE_MAX_N], sum[PQK_NEWHOPE_MAX_N];
  int16_t staged[NOISES * PQK_NEWHOPE_MAX_N]; /* as an offloaded step has them, n apart */
};

/* ---- The steps that can be offloaded ---- */

static void unstage(struct work* w, int32_t (*polys)[PQK_NEWHOPE_MAX_N], size_t count) {
  const size_t n = w->ring->n;
  for (size_t i = 0; i < count; i++) pqk_newhope_load(n, polys[i], w->staged + (i * n));
}

/* sum = a. */
static void draw_uniform(struct work* w, const uint8_t* seed) {
  if (w->offload) {
    w->offload->sample(w->offload, pqk_sampler_of(w->params) | PQK_SAMPLE_UNIFORM, 1, w->staged,
                       seed);
    unstage(w, &w->sum, 1);
  } else {
    pqk_newhope_uniform(w->params, w->sum, seed);
  }
}

static void draw_noise(struct work* w, const uint8_t* seed, size_t count) {
  if (w->offload) {
    w->offload->sample(w->offload, pqk_sampler_of(w->params), count, w->staged, seed);
    unstage(w, w->noise, count);
    return;
  }
  for (size_t i = 0; i < count; i++) pqk_newhope_noise(w->params, w->noise[i], seed, (uint8_t)i);
}

static void transform(struct work* w, int32_t (*polys)[PQK_NEWHOPE_MAX_N], size_t count,
                      unsigned direction) {
  const size_t n = w->ring->n;
  if (w->offload) {
    for (size_t i = 0; i < count; i++) pqk_newhope_store(n, w->staged + (i * n), polys[i]);
    w->offload->transform(w->offload, pqk_transform_of(w->params) | direction, count, w->staged);
    unstage(w, polys, count);
    return;
  }
  for (size_t i = 0; i < count; i++) {
    (direction == PQK_TRANSFORM_INVERSE ? pqk_newhope_inverse_ntt : pqk_newhope_ntt)(w->ring,
                                                                                     polys[i]);
  }
}

/* ---- The three operations ---- */

/* Packs a o secret + error, which begins both a public key and a ciphertext. Keeps the first
 * `noises` polynomials of noise. */
static void make_share(struct work* w, uint8_t* out, const uint8_t* public_seed,
                       const uint8_t* noise_seed, size_t noises) {
  const size_t n = w->ring->n;
  draw_uniform(w, public_seed);
  draw_noise(w, noise_seed, noises);
  transform(w, w->noise, SHARE_ERROR + 1, 0);
  pqk_newhope_multiply(n, w->sum, w->noise[SECRET]);
  pqk_newhope_add(n, w->sum, w->noise[SHARE_ERROR]);
  pqk_newhope_pack(n, out, w->sum);
}

/* sum = INTT(the other side's share o secret), on which both sides nearly agree. */
static void agree(struct work* w, const uint8_t* share) {
  pqk_newhope_unpack(w->ring->n, w->sum, share);
  pqk_newhope_multiply(w->ring->n, w->sum, w->noise[SECRET]);
  transform(w, &w->sum, 1, PQK_TRANSFORM_INVERSE);
}

static void make_keys(void* work, uint8_t* sk0, uint8_t* pk, const uint8_t* public_seed,
                      const uint8_t* noise_seed) {
  struct work* w = work;
  const size_t n = w->ring->n;
  make_share(w, pk, public_seed, noise_seed, SHARE_ERROR + 1);
  memcpy(pk + PQK_NEWHOPE_POLY(n), public_seed, PQK_NEWHOPE_SEED);
  pqk_newhope_pack(n, sk0, w->noise[SECRET]);
}

static void encrypt(void* work, uint8_t* c, const uint8_t* coins, const uint8_t* message,
                    const uint8_t* pk) {
  struct work* w = work;
  const size_t n = w->ring->n;
  make_share(w, c, pk + PQK_NEWHOPE_POLY(n), coins, NOISES);
  agree(w, pk);
  pqk_newhope_add(n, w->sum, w->noise[MESSAGE_ERROR]);
  pqk_newhope_add_message(n, w->sum, message);
  pqk_newhope_compress(n, c + PQK_NEWHOPE_POLY(n), w->sum);
}

static void decrypt(void* work, uint8_t* message, const uint8_t* c, const uint8_t* sk0) {
  struct work* w = work;
  const size_t n = w->ring->n;
  pqk_newhope_unpack(n, w->noise[SECRET], sk0);
  agree(w, c);
  pqk_newhope_subtract_decompressed(n, w->sum, c + PQK_NEWHOPE_POLY(n));
  pqk_newhope_decode_message(n, message, w->sum);
}

static void prepare(void* tables, unsigned params) {
  pqk_newhope_ring_init(tables, pqk_newhope_n(params));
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
  w->params = jobs->params;
  pqk_run_items(&(struct pqk_item_pke){make_keys, encrypt, decrypt, w}, jobs);
}

const struct pqk_pke pqk_portable_newhope = {sizeof(struct pqk_newhope_ring), prepare, work_bytes,
                                             run};
