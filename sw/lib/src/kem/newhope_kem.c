/* The CPA and CCA KEMs of NewHope, version 1.1. */
#include "common/newhope_sizes.h"
#include "kem/ring_keys.h"
#include "kem/steps.h"

#define SEED PQK_NEWHOPE_SEED

/* Ten times what the slowest job takes through an empty engine. */
enum { CYCLE_LIMIT = 50000 };

/* In the CPA KEM, sk = sk0. */
static struct pqk_ring_layout layout_of(const struct pqk_slice* slice) {
  const size_t n = pqk_newhope_n(slice->recipe->params);
  return pqk_ring_layout_of(&slice->recipe->scheme, PQK_NEWHOPE_POLY(n));
}

/* ---- CPA: each operation is one job ---- */

static pqk_status cpa_keygen(const struct pqk_slice* slice, uint8_t* pks, uint8_t* sks,
                             const uint8_t* coins) {
  const struct pqk_ring_layout l = layout_of(slice);
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_KEYGEN,
      .in = {{coins, SEED, SEED}},
      .out = {{sks, l.sk, l.sk0}, {pks, l.pk, l.pk}},
  };
  return pqk_run_jobs(slice, &jobs);
}

static pqk_status cpa_decaps(const struct pqk_slice* slice, uint8_t* sss, const uint8_t* sks,
                             size_t sk_stride, const uint8_t* cts) {
  const struct pqk_ring_layout l = layout_of(slice);
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_DECAPS,
      .in = {{cts, l.ct, l.ct}, {sks, sk_stride, l.sk0}},
      .out = {{sss, SEED, SEED}},
  };
  return pqk_run_jobs(slice, &jobs);
}

/* ---- CCA, whose ciphertext is c || d ---- */

static pqk_status cca_keygen(const struct pqk_slice* slice, uint8_t* pks, uint8_t* sks,
                             const uint8_t* coins) {
  return pqk_ring_keygen(slice, layout_of(slice), pks, sks, coins, (struct pqk_input){0});
}

static pqk_status cca_encaps(const struct pqk_slice* slice, uint8_t* cts, uint8_t* sss,
                             const uint8_t* pks, const uint8_t* coins) {
  const struct pqk_ring_layout l = layout_of(slice);
  const size_t c_bytes = l.ct - SEED;
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_ENCAPS,
      .in = {{coins, SEED, SEED}, {pks, l.pk, l.pk}},
      .out = {{cts, l.ct, c_bytes}, {cts + c_bytes, l.ct, SEED}, {sss, SEED, SEED}},
  };
  return pqk_run_jobs(slice, &jobs);
}

/* The scratch memory of one CCA decapsulation. */
struct reencryption {
  uint8_t message[SEED], key[SEED], coins[SEED], ct_hash[SEED];
  uint8_t ct[]; /* c' || d' */
};

static pqk_status cca_decaps(const struct pqk_slice* slice, uint8_t* sss, const uint8_t* sks,
                             size_t sk_stride, const uint8_t* cts) {
  const struct pqk_ring_layout l = layout_of(slice);
  if (slice->reencrypts) return pqk_ring_reencrypt(slice, l, sss, sks, sk_stride, cts);
  const size_t c_bytes = l.ct - SEED;
  const size_t stride = slice->recipe->decaps_scratch_bytes;
  struct reencryption* first = (struct reencryption*)slice->scratch;

  struct pqk_jobs decrypt = {
      .kind = PQK_KIND_DECAPS,
      .in = {{cts, l.ct, c_bytes},
             {cts + c_bytes, l.ct, SEED},
             {sks, sk_stride, l.sk0},
             {sks + l.pk_hash_at, sk_stride, SEED}},
      .out = {{first->message, stride, SEED},
              {first->key, stride, SEED},
              {first->coins, stride, SEED},
              {first->ct + c_bytes, stride, SEED},
              {first->ct_hash, stride, SEED}},
  };
  pqk_status status = pqk_run_jobs(slice, &decrypt);
  if (status != PQK_OK) return status;

  struct pqk_jobs encrypt = {
      .kind = PQK_KIND_ENCRYPT,
      .in = {{first->coins, stride, SEED},
             {first->message, stride, SEED},
             {sks + l.pk_at, sk_stride, l.pk}},
      .out = {{first->ct, stride, c_bytes}},
  };
  status = pqk_run_jobs(slice, &encrypt);
  if (status != PQK_OK) return status;

  pqk_reject_forgeries(slice, (struct pqk_output){first->key, stride, SEED},
                       (struct pqk_input){sks + l.z_at, sk_stride, SEED},
                       (struct pqk_input){cts, l.ct, l.ct},
                       (struct pqk_input){first->ct, stride, l.ct});

  return pqk_hash_secrets(slice, sss, (struct pqk_input){first->key, stride, SEED},
                          (struct pqk_input){first->ct_hash, stride, SEED});
}

/* ---- The schemes ---- */

static const struct pqk_operations cpa = {.family = PQK_FAMILY_NEWHOPE,
                                          .keygen = cpa_keygen,
                                          .encaps = pqk_plain_encaps,
                                          .decaps = cpa_decaps};
static const struct pqk_operations cca = {
    .family = PQK_FAMILY_NEWHOPE, .keygen = cca_keygen, .encaps = cca_encaps, .decaps = cca_decaps};

#define SIZE_FLAG(n) ((n) == 1024 ? PQK_NEWHOPE_1024 : 0)

#define CPA_RECIPE(scheme_name, n, generator)                      \
  {.scheme = {.name = (scheme_name),                               \
              .family = "newhope",                                 \
              .public_key_bytes = PQK_NEWHOPE_PK(n),               \
              .secret_key_bytes = PQK_NEWHOPE_POLY(n),             \
              .ciphertext_bytes = PQK_NEWHOPE_C(n),                \
              .shared_secret_bytes = SEED,                         \
              .keygen_coin_bytes = SEED,                           \
              .encaps_coin_bytes = SEED,                           \
              .experimental = (generator) == PQK_NEWHOPE_TRIVIUM}, \
   .operations = &cpa,                                             \
   .params = SIZE_FLAG(n) | (generator),                           \
   .hash_function = PQK_SHAKE256,                                  \
   .cycle_limit = CYCLE_LIMIT}

#define CCA_RECIPE(scheme_name, n)                                                      \
  {.scheme = {.name = (scheme_name),                                                    \
              .family = "newhope",                                                      \
              .public_key_bytes = PQK_NEWHOPE_PK(n),                                    \
              .secret_key_bytes = PQK_NEWHOPE_POLY(n) + PQK_NEWHOPE_PK(n) + (2 * SEED), \
              .ciphertext_bytes = PQK_NEWHOPE_C(n) + SEED,                              \
              .shared_secret_bytes = SEED,                                              \
              .keygen_coin_bytes = 2 * SEED,                                            \
              .encaps_coin_bytes = SEED},                                               \
   .operations = &cca,                                                                  \
   .params = SIZE_FLAG(n) | PQK_NEWHOPE_CCA,                                            \
   .hash_function = PQK_SHAKE256,                                                       \
   .cycle_limit = CYCLE_LIMIT,                                                          \
   .decaps_scratch_bytes = sizeof(struct reencryption) + PQK_NEWHOPE_C(n) + SEED}

static const struct pqk_recipe recipes[] = {
    CPA_RECIPE("NewHope512-CPA", 512, 0),
    CCA_RECIPE("NewHope512-CCA", 512),
    CPA_RECIPE("NewHope1024-CPA", 1024, 0),
    CCA_RECIPE("NewHope1024-CCA", 1024),
    CPA_RECIPE("NewHope512-CPA-Trivium", 512, PQK_NEWHOPE_TRIVIUM),
};

const struct pqk_recipes pqk_newhope_recipes = {recipes, sizeof recipes / sizeof recipes[0]};
