/* ML-KEM (FIPS 203), and Kyber as in round 3 (version 3.02). */
#include <string.h>

#include "common/mlkem_sizes.h"
#include "common/secret.h"
#include "kem/modulus_check.h"
#include "kem/ring_keys.h"
#include "kem/steps.h"

#define SEED PQK_MLKEM_SEED

static const char bad_public_key[] =
    "public key fails the modulus check of FIPS 203: it has a coefficient of 3329 or more";
static const char bad_secret_key[] =
    "secret key fails the hash check of FIPS 203: the public key in it does not match the hash in"
    " it";

/* Twice what the slowest job takes through an empty mlkem-compact. */
enum { CYCLE_LIMIT = 30000 };

static struct pqk_ring_layout layout_of(const struct pqk_slice* slice) {
  const size_t k = pqk_mlkem_rank(slice->recipe->params);
  return pqk_ring_layout_of(&slice->recipe->scheme, PQK_MLKEM_VECTOR(k));
}

/* ---- What the two share ---- */

/* The size of a field that Kyber's jobs lack. */
static size_t unless_kyber(const struct pqk_slice* slice, size_t bytes) {
  return (slice->recipe->params & PQK_MLKEM_KYBER) ? 0 : bytes;
}

static pqk_status keygen(const struct pqk_slice* slice, uint8_t* pks, uint8_t* sks,
                         const uint8_t* coins) {
  const uint8_t rank = (uint8_t)pqk_mlkem_rank(slice->recipe->params);
  return pqk_ring_keygen(slice, layout_of(slice), pks, sks, coins,
                         (struct pqk_input){&rank, 0, unless_kyber(slice, 1)});
}

/* The scratch memory of one decapsulation. */
struct reencryption {
  uint8_t message[SEED], key[SEED], coins[SEED];
  uint8_t ct_hash[SEED]; /* J(z || c) in ML-KEM, H(c) in Kyber */
  uint8_t pk_hash[SEED]; /* ML-KEM only */
  uint8_t ct[];
};

/* Fills in the scratch memory of every item. */
static pqk_status reencrypt(const struct pqk_slice* slice, const uint8_t* sks, size_t sk_stride,
                            const uint8_t* cts) {
  const struct pqk_ring_layout l = layout_of(slice);
  const size_t stride = slice->recipe->decaps_scratch_bytes;
  struct reencryption* first = (struct reencryption*)slice->scratch;

  struct pqk_jobs decrypt = {
      .kind = PQK_KIND_DECAPS,
      .in = {{sks + l.z_at, sk_stride, unless_kyber(slice, SEED)},
             {cts, l.ct, l.ct},
             {sks, sk_stride, l.sk0},
             {sks + l.pk_hash_at, sk_stride, SEED}},
      .out = {{first->message, stride, SEED},
              {first->key, stride, SEED},
              {first->coins, stride, SEED},
              {first->ct_hash, stride, SEED}},
  };
  const pqk_status status = pqk_run_jobs(slice, &decrypt);
  if (status != PQK_OK) return status;

  struct pqk_jobs encrypt = {
      .kind = PQK_KIND_ENCRYPT,
      .in = {{first->coins, stride, SEED},
             {first->message, stride, SEED},
             {sks + l.pk_at, sk_stride, l.pk}},
      .out = {{first->ct, stride, l.ct}, {first->pk_hash, stride, unless_kyber(slice, SEED)}},
  };
  return pqk_run_jobs(slice, &encrypt);
}

/* ---- ML-KEM. An item whose key fails its check keeps its place in the run, so that the run stays
 * one stream; what it gave is wiped. ---- */

/* The keys that were checked while an engine worked. */
struct good_keys {
  const uint8_t* pks;
  unsigned rank;
  size_t count; /* from the first, up to any that is bad */
};

static void check_keys(void* context, size_t first, size_t count) {
  struct good_keys* good = context;
  while (good->count < first + count &&
         pqk_mlkem_is_reduced(good->pks + (good->count * PQK_MLKEM_PK(good->rank)), good->rank)) {
    good->count++;
  }
}

static pqk_status mlkem_encaps(const struct pqk_slice* slice, uint8_t* cts, uint8_t* sss,
                               const uint8_t* pks, const uint8_t* coins) {
  const struct pqk_ring_layout l = layout_of(slice);
  struct good_keys good = {pks, pqk_mlkem_rank(slice->recipe->params), 0};
  struct pqk_jobs jobs = pqk_encaps_jobs(slice, cts, sss, pks, coins);
  jobs.meanwhile = check_keys;
  jobs.context = &good;
  const pqk_status status = pqk_run_jobs(slice, &jobs);
  if (status != PQK_OK) return status;
  for (size_t i = good.count; i < slice->count; i++) {
    if (pqk_mlkem_is_reduced(pks + (i * l.pk), good.rank)) continue;
    pqk_wipe(cts + (i * l.ct), l.ct);
    pqk_wipe(sss + (i * SEED), SEED);
    pqk_refuse_key(slice, i, bad_public_key);
  }
  return PQK_OK;
}

static pqk_status mlkem_decaps(const struct pqk_slice* slice, uint8_t* sss, const uint8_t* sks,
                               size_t sk_stride, const uint8_t* cts) {
  const struct pqk_ring_layout l = layout_of(slice);
  if (slice->reencrypts) return pqk_ring_reencrypt(slice, l, sss, sks, sk_stride, cts);
  const size_t stride = slice->recipe->decaps_scratch_bytes;
  const struct reencryption* first = (const struct reencryption*)slice->scratch;
  const pqk_status status = reencrypt(slice, sks, sk_stride, cts);
  if (status != PQK_OK) return status;

  const struct pqk_output secrets = {sss, SEED, SEED};
  pqk_copy_field(slice->count, secrets, (struct pqk_input){first->key, stride, SEED});
  pqk_reject_forgeries(slice, secrets, (struct pqk_input){first->ct_hash, stride, SEED},
                       (struct pqk_input){cts, l.ct, l.ct},
                       (struct pqk_input){first->ct, stride, l.ct});

  /* Section 7.3. Both hashes are of the public key, so this may branch. */
  const struct pqk_input stored = {sks + l.pk_hash_at, sk_stride, SEED};
  const struct pqk_input computed = {first->pk_hash, stride, SEED};
  for (size_t i = 0; i < slice->count; i++) {
    if (memcmp(pqk_input_at(stored, i), pqk_input_at(computed, i), SEED) == 0) continue;
    pqk_wipe(sss + (i * SEED), SEED);
    pqk_refuse_key(slice, i, bad_secret_key);
  }
  return PQK_OK;
}

/* ---- Kyber, which checks no key ---- */

static pqk_status kyber_decaps(const struct pqk_slice* slice, uint8_t* sss, const uint8_t* sks,
                               size_t sk_stride, const uint8_t* cts) {
  const struct pqk_ring_layout l = layout_of(slice);
  if (slice->reencrypts) return pqk_ring_reencrypt(slice, l, sss, sks, sk_stride, cts);
  const size_t stride = slice->recipe->decaps_scratch_bytes;
  struct reencryption* first = (struct reencryption*)slice->scratch;
  const pqk_status status = reencrypt(slice, sks, sk_stride, cts);
  if (status != PQK_OK) return status;

  pqk_reject_forgeries(slice, (struct pqk_output){first->key, stride, SEED},
                       (struct pqk_input){sks + l.z_at, sk_stride, SEED},
                       (struct pqk_input){cts, l.ct, l.ct},
                       (struct pqk_input){first->ct, stride, l.ct});

  return pqk_hash_secrets(slice, sss, (struct pqk_input){first->key, stride, SEED},
                          (struct pqk_input){first->ct_hash, stride, SEED});
}

/* ---- The schemes ---- */

static const struct pqk_operations mlkem = {.family = PQK_FAMILY_MLKEM,
                                            .keygen = keygen,
                                            .encaps = mlkem_encaps,
                                            .decaps = mlkem_decaps,
                                            .bad_public_key = bad_public_key,
                                            .bad_secret_key = bad_secret_key};
static const struct pqk_operations kyber = {.family = PQK_FAMILY_MLKEM,
                                            .keygen = keygen,
                                            .encaps = pqk_plain_encaps,
                                            .decaps = kyber_decaps};

#define RECIPE(scheme_name, k, variant, flag)                                         \
  {.scheme = {.name = (scheme_name),                                                  \
              .family = "mlkem",                                                      \
              .public_key_bytes = PQK_MLKEM_PK(k),                                    \
              .secret_key_bytes = PQK_MLKEM_VECTOR(k) + PQK_MLKEM_PK(k) + (2 * SEED), \
              .ciphertext_bytes = PQK_MLKEM_C(k),                                     \
              .shared_secret_bytes = SEED,                                            \
              .keygen_coin_bytes = 2 * SEED,                                          \
              .encaps_coin_bytes = SEED},                                             \
   .operations = &(variant),                                                          \
   .params = ((k) - 2) | (flag),                                                      \
   .hash_function = PQK_SHAKE256,                                                     \
   .cycle_limit = CYCLE_LIMIT,                                                        \
   .decaps_scratch_bytes = sizeof(struct reencryption) + PQK_MLKEM_C(k)}

static const struct pqk_recipe recipes[] = {
    RECIPE("ML-KEM-512", 2, mlkem, 0),
    RECIPE("ML-KEM-768", 3, mlkem, 0),
    RECIPE("ML-KEM-1024", 4, mlkem, 0),
    RECIPE("Kyber512", 2, kyber, PQK_MLKEM_KYBER),
    RECIPE("Kyber768", 3, kyber, PQK_MLKEM_KYBER),
    RECIPE("Kyber1024", 4, kyber, PQK_MLKEM_KYBER),
};

const struct pqk_recipes pqk_mlkem_recipes = {recipes, sizeof recipes / sizeof recipes[0]};
