#include "cpu/newhope_jobs.h"

#include <string.h>

#include "common/secret.h"
#include "cpu/keccak.h"
#include "cpu/newhope_codec.h"
#include "cpu/newhope_sample.h"

#define SEED PQK_NEWHOPE_SEED

/* Version 1.1 puts one of these in front of each hash that expands a seed. */
enum domain { KEY_SEEDS = 0x01, CPA_COINS = 0x02, CCA_MESSAGE = 0x04, CCA_COINS = 0x08 };

/* The job in hand. All its secrets live here, to be wiped once at the end of the run. */
struct work {
  const struct pqk_newhope_ring* ring;
  unsigned params;
  struct pqk_job job;

  int32_t secret[PQK_NEWHOPE_MAX_N], noise[PQK_NEWHOPE_MAX_N], sum[PQK_NEWHOPE_MAX_N];
  uint8_t hash_in[2 * SEED], expanded[3 * SEED];
};

static void hash(uint8_t out[SEED], const uint8_t* in, size_t bytes) {
  pqk_shake256(out, SEED, in, bytes, NULL, 0);
}

static void expand(uint8_t* out, size_t out_bytes, uint8_t domain, const uint8_t* in,
                   size_t in_bytes) {
  pqk_shake256(out, out_bytes, &domain, 1, in, in_bytes);
}

/* ---- Public-key encryption ---- */

/* Packs a o secret + noise, which begins both a public key and a ciphertext, and keeps `secret`. */
static void make_share(struct work* w, uint8_t* out, const uint8_t* public_seed,
                       const uint8_t* noise_seed) {
  const size_t n = w->ring->n;
  pqk_newhope_noise(w->params, w->secret, noise_seed, 0);
  pqk_newhope_ntt(w->ring, w->secret);
  pqk_newhope_noise(w->params, w->noise, noise_seed, 1);
  pqk_newhope_ntt(w->ring, w->noise);
  pqk_newhope_uniform(w->params, w->sum, public_seed);
  pqk_newhope_multiply(n, w->sum, w->secret);
  pqk_newhope_add(n, w->sum, w->noise);
  pqk_newhope_pack(n, out, w->sum);
}

/* sum = INTT(the other side's share o secret), on which both sides nearly agree. */
static void agree(struct work* w, const uint8_t* share) {
  pqk_newhope_unpack(w->ring->n, w->sum, share);
  pqk_newhope_multiply(w->ring->n, w->sum, w->secret);
  pqk_newhope_inverse_ntt(w->ring, w->sum);
}

static void encrypt(struct work* w, uint8_t* c, const uint8_t* coins, const uint8_t* message,
                    const uint8_t* pk) {
  const size_t n = w->ring->n;
  make_share(w, c, pk + PQK_NEWHOPE_POLY(n), coins);
  agree(w, pk);
  pqk_newhope_noise(w->params, w->noise, coins, 2);
  pqk_newhope_add(n, w->sum, w->noise);
  pqk_newhope_add_message(n, w->sum, message);
  pqk_newhope_compress(n, c + PQK_NEWHOPE_POLY(n), w->sum);
}

static void decrypt(struct work* w, uint8_t* message, const uint8_t* c, const uint8_t* sk0) {
  const size_t n = w->ring->n;
  pqk_newhope_unpack(n, w->secret, sk0);
  agree(w, c);
  pqk_newhope_subtract_decompressed(n, w->sum, c + PQK_NEWHOPE_POLY(n));
  pqk_newhope_decode_message(n, message, w->sum);
}

/* ---- Jobs; job_format.h lists the fields of each ---- */

static void keygen(struct work* w) {
  const size_t n = w->ring->n;
  uint8_t* sk0 = w->job.out[0];
  uint8_t* pk = w->job.out[1];
  const uint8_t* public_seed = w->expanded;
  const uint8_t* noise_seed = w->expanded + SEED;
  expand(w->expanded, 2 * SEED, KEY_SEEDS, w->job.in[0], SEED);
  make_share(w, pk, public_seed, noise_seed);
  memcpy(pk + PQK_NEWHOPE_POLY(n), public_seed, SEED);
  pqk_newhope_pack(n, sk0, w->secret);
  if (w->params & PQK_NEWHOPE_CCA) hash(w->job.out[2], pk, PQK_NEWHOPE_PK(n));
}

static void cpa_encaps(struct work* w) {
  const uint8_t* message = w->expanded;
  const uint8_t* coins = w->expanded + SEED;
  expand(w->expanded, 2 * SEED, CPA_COINS, w->job.in[0], SEED);
  encrypt(w, w->job.out[0], coins, message, w->job.in[1]);
  hash(w->job.out[1], message, SEED);
}

static void cpa_decaps(struct work* w) {
  uint8_t* message = w->hash_in;
  decrypt(w, message, w->job.in[0], w->job.in[1]);
  hash(w->job.out[0], message, SEED);
}

static void cca_encaps(struct work* w) {
  const size_t n = w->ring->n;
  const uint8_t* pk = w->job.in[1];
  uint8_t* c = w->job.out[0];
  uint8_t* message = w->hash_in;
  expand(message, SEED, CCA_MESSAGE, w->job.in[0], SEED);
  hash(w->hash_in + SEED, pk, PQK_NEWHOPE_PK(n));
  expand(w->expanded, 3 * SEED, CCA_COINS, w->hash_in, 2 * SEED);

  const uint8_t* key = w->expanded;
  const uint8_t* coins = w->expanded + SEED;
  const uint8_t* d = w->expanded + (2 * SEED);
  uint8_t ct_hash[SEED];
  encrypt(w, c, coins, message, pk);
  memcpy(w->job.out[1], d, SEED);
  pqk_shake256(ct_hash, SEED, c, PQK_NEWHOPE_C(n), d, SEED);
  pqk_shake256(w->job.out[2], SEED, key, SEED, ct_hash, SEED);
}

static void cca_decaps(struct work* w) {
  const uint8_t* c = w->job.in[0];
  const uint8_t* d = w->job.in[1];
  const uint8_t* pk_hash = w->job.in[3];
  uint8_t* message = w->hash_in;
  decrypt(w, message, c, w->job.in[2]);
  memcpy(w->hash_in + SEED, pk_hash, SEED);
  expand(w->expanded, 3 * SEED, CCA_COINS, w->hash_in, 2 * SEED);

  memcpy(w->job.out[0], message, SEED);
  /* k', coins' and d'. */
  for (size_t i = 0; i < 3; i++) memcpy(w->job.out[1 + i], w->expanded + (i * SEED), SEED);
  pqk_shake256(w->job.out[4], SEED, c, PQK_NEWHOPE_C(w->ring->n), d, SEED);
}

static void run_one(struct work* w, enum pqk_job_kind kind) {
  const bool cca = w->params & PQK_NEWHOPE_CCA;
  switch (kind) {
    case PQK_KIND_KEYGEN:
      keygen(w);
      break;
    case PQK_KIND_ENCRYPT:
      encrypt(w, w->job.out[0], w->job.in[0], w->job.in[1], w->job.in[2]);
      break;
    case PQK_KIND_DECRYPT:
      decrypt(w, w->job.out[0], w->job.in[0], w->job.in[1]);
      break;
    case PQK_KIND_ENCAPS:
      (cca ? cca_encaps : cpa_encaps)(w);
      break;
    case PQK_KIND_DECAPS:
      (cca ? cca_decaps : cpa_decaps)(w);
      break;
    case PQK_KIND_HASH:
      break;
  }
}

void pqk_newhope_run(const struct pqk_newhope_ring* ring, const struct pqk_jobs* jobs) {
  struct work w = {.ring = ring, .params = jobs->params};
  for (size_t i = 0; i < jobs->count; i++) {
    w.job = pqk_job_at(jobs, i);
    run_one(&w, jobs->kind);
  }
  pqk_wipe(&w, sizeof w);
}
