#include "cpu/mlkem_jobs.h"

#include <string.h>

#include "common/secret.h"
#include "cpu/keccak.h"
#include "cpu/mlkem_codec.h"
#include "cpu/mlkem_sample.h"

#define SEED PQK_MLKEM_SEED
#define KEY_POLY PQK_MLKEM_POLY(PQK_MLKEM_KEY_BITS)

enum { N = PQK_MLKEM_N };

/* The job in hand. All its secrets live here, to be wiped once at the end of the run. */
struct work {
  const struct pqk_mlkem_ring* ring;
  unsigned k;
  bool kyber;
  struct pqk_job job;

  int16_t vector[PQK_MLKEM_MAX_RANK][N]; /* s, y or u, as factors in the NTT domain */
  int16_t term[N], sum[N];
  struct pqk_sponge sponge;
  uint8_t message[SEED], halves[2][SEED];
};

/* ---- The hashes of FIPS 203, section 4.1 ---- */

static void hash_h(struct work* w, uint8_t out[SEED], const uint8_t* in, size_t bytes) {
  pqk_sponge_init(&w->sponge, PQK_SHA3_256);
  pqk_sponge_absorb(&w->sponge, in, bytes);
  pqk_sponge_squeeze(&w->sponge, out, SEED);
}

/* halves = G(seed || rest). */
static void hash_g(struct work* w, const uint8_t seed[SEED], const uint8_t* rest, size_t bytes) {
  pqk_sponge_init(&w->sponge, PQK_SHA3_512);
  pqk_sponge_absorb(&w->sponge, seed, SEED);
  pqk_sponge_absorb(&w->sponge, rest, bytes);
  pqk_sponge_squeeze(&w->sponge, (uint8_t*)w->halves, sizeof w->halves);
}

static void hash_j(uint8_t out[SEED], const uint8_t key[SEED], const uint8_t* rest, size_t bytes) {
  pqk_shake256(out, SEED, key, SEED, rest, bytes);
}

/* ---- Public-key encryption: algorithms 13 to 15 ---- */

static void transformed_noise(struct work* w, int16_t* p, const uint8_t* seed, unsigned nonce) {
  pqk_mlkem_noise(p, PQK_MLKEM_ETA1(w->k), seed, nonce);
  pqk_mlkem_ntt(w->ring, p);
}

static void add_term(struct work* w) {
  for (size_t i = 0; i < N; i++) w->sum[i] = (int16_t)(w->sum[i] + w->term[i]);
}

static void add_error(struct work* w, const uint8_t* seed, unsigned nonce) {
  pqk_mlkem_noise(w->term, PQK_MLKEM_ETA2, seed, nonce);
  add_term(w);
}

/* sum = INTT(the key's vector . vector), on which both sides nearly agree. */
static void agree(struct work* w, const uint8_t* key) {
  memset(w->sum, 0, sizeof w->sum);
  for (unsigned i = 0; i < w->k; i++) {
    pqk_mlkem_unpack(w->term, key + (i * KEY_POLY));
    pqk_mlkem_add_product(w->ring, w->sum, w->term, w->vector[i]);
  }
  pqk_mlkem_inverse_ntt(w->ring, w->sum);
}

static void make_keys(struct work* w, uint8_t* sk0, uint8_t* pk, const uint8_t* matrix_seed,
                      const uint8_t* noise_seed) {
  for (unsigned i = 0; i < w->k; i++) {
    transformed_noise(w, w->vector[i], noise_seed, i);
    pqk_mlkem_pack(sk0 + (i * KEY_POLY), w->vector[i]);
    pqk_mlkem_make_factor(w->vector[i]);
  }
  for (unsigned row = 0; row < w->k; row++) {
    transformed_noise(w, w->sum, noise_seed, w->k + row);
    for (unsigned column = 0; column < w->k; column++) {
      pqk_mlkem_matrix_entry(w->term, matrix_seed, row, column);
      pqk_mlkem_add_product(w->ring, w->sum, w->term, w->vector[column]);
    }
    pqk_mlkem_pack(pk + (row * KEY_POLY), w->sum);
  }
  memcpy(pk + PQK_MLKEM_VECTOR(w->k), matrix_seed, SEED);
}

static void encrypt(struct work* w, uint8_t* c, const uint8_t* coins, const uint8_t* message,
                    const uint8_t* pk) {
  const unsigned du = PQK_MLKEM_DU(w->k);
  for (unsigned i = 0; i < w->k; i++) {
    transformed_noise(w, w->vector[i], coins, i);
    pqk_mlkem_make_factor(w->vector[i]);
  }
  for (unsigned column = 0; column < w->k; column++, c += PQK_MLKEM_POLY(du)) {
    memset(w->sum, 0, sizeof w->sum);
    for (unsigned row = 0; row < w->k; row++) {
      pqk_mlkem_matrix_entry(w->term, pk + PQK_MLKEM_VECTOR(w->k), row, column);
      pqk_mlkem_add_product(w->ring, w->sum, w->term, w->vector[row]);
    }
    pqk_mlkem_inverse_ntt(w->ring, w->sum);
    add_error(w, coins, w->k + column);
    pqk_mlkem_compress(c, w->sum, du);
  }
  agree(w, pk);
  add_error(w, coins, 2 * w->k);
  pqk_mlkem_decompress(w->term, message, 1);
  add_term(w);
  pqk_mlkem_compress(c, w->sum, PQK_MLKEM_DV(w->k));
}

static void decrypt(struct work* w, uint8_t* message, const uint8_t* c, const uint8_t* sk0) {
  const unsigned du = PQK_MLKEM_DU(w->k);
  for (unsigned i = 0; i < w->k; i++, c += PQK_MLKEM_POLY(du)) {
    pqk_mlkem_decompress(w->vector[i], c, du);
    pqk_mlkem_ntt(w->ring, w->vector[i]);
    pqk_mlkem_make_factor(w->vector[i]);
  }
  agree(w, sk0);
  pqk_mlkem_decompress(w->term, c, PQK_MLKEM_DV(w->k));
  for (size_t i = 0; i < N; i++) w->sum[i] = (int16_t)(w->term[i] - w->sum[i]);
  pqk_mlkem_compress(message, w->sum, 1);
}

/* ---- Jobs; job_format.h lists the fields of each ---- */

static void keygen(struct work* w) {
  uint8_t* pk = w->job.out[1];
  hash_g(w, w->job.in[0], w->job.in[1], w->kyber ? 0 : 1);
  make_keys(w, w->job.out[0], pk, w->halves[0], w->halves[1]);
  hash_h(w, w->job.out[2], pk, PQK_MLKEM_PK(w->k));
}

static void encaps(struct work* w) {
  const uint8_t* pk = w->job.in[1];
  uint8_t* c = w->job.out[0];
  const uint8_t* key = w->halves[0];
  uint8_t digest[SEED];
  if (w->kyber) {
    hash_h(w, w->message, w->job.in[0], SEED);
  } else {
    memcpy(w->message, w->job.in[0], SEED);
  }
  hash_h(w, digest, pk, PQK_MLKEM_PK(w->k));
  hash_g(w, w->message, digest, SEED);
  encrypt(w, c, w->halves[1], w->message, pk);
  if (w->kyber) {
    hash_h(w, digest, c, PQK_MLKEM_C(w->k));
    hash_j(w->job.out[1], key, digest, SEED);
  } else {
    memcpy(w->job.out[1], key, SEED);
  }
}

/* Kyber's jobs leave the first field, z, empty. */
static void decaps(struct work* w) {
  const uint8_t* c = w->job.in[1];
  const uint8_t* pk_hash = w->job.in[3];
  uint8_t* message = w->job.out[0];
  decrypt(w, message, c, w->job.in[2]);
  hash_g(w, message, pk_hash, SEED);
  memcpy(w->job.out[1], w->halves[0], SEED);
  memcpy(w->job.out[2], w->halves[1], SEED);
  if (w->kyber) {
    hash_h(w, w->job.out[3], c, PQK_MLKEM_C(w->k));
  } else {
    hash_j(w->job.out[3], w->job.in[0], c, PQK_MLKEM_C(w->k));
  }
}

static void run_one(struct work* w, enum pqk_job_kind kind) {
  switch (kind) {
    case PQK_KIND_KEYGEN:
      keygen(w);
      break;
    case PQK_KIND_ENCRYPT:
      encrypt(w, w->job.out[0], w->job.in[0], w->job.in[1], w->job.in[2]);
      if (!w->kyber) hash_h(w, w->job.out[1], w->job.in[2], PQK_MLKEM_PK(w->k));
      break;
    case PQK_KIND_DECRYPT:
      decrypt(w, w->job.out[0], w->job.in[0], w->job.in[1]);
      break;
    case PQK_KIND_ENCAPS:
      encaps(w);
      break;
    case PQK_KIND_DECAPS:
      decaps(w);
      break;
    case PQK_KIND_HASH:
      break;
  }
}

void pqk_mlkem_run(const struct pqk_mlkem_ring* ring, const struct pqk_jobs* jobs) {
  struct work w = {
      .ring = ring,
      .k = pqk_mlkem_rank(jobs->params),
      .kyber = jobs->params & PQK_MLKEM_KYBER,
  };
  for (size_t i = 0; i < jobs->count; i++) {
    w.job = pqk_job_at(jobs, i);
    run_one(&w, jobs->kind);
  }
  pqk_wipe(&w, sizeof w);
}
