/* FrodoKEM, which is salted, and eFrodoKEM, which is not. */
#include "common/frodo_sizes.h"
#include "kem/steps.h"

/* The sizes of the whole secret key and ciphertext, and where the key's parts lie.
 * sk = s || pk || St || pkh and ct = c || salt. */
struct layout {
  size_t sk, ct;
  size_t pk_at, st_at, pk_hash_at;
};

static struct layout layout_of(struct pqk_frodo_sizes sizes) {
  return (struct layout){
      .sk = sizes.secret + sizes.pk + sizes.st + sizes.secret,
      .ct = sizes.c + sizes.salt,
      .pk_at = sizes.secret,
      .st_at = sizes.secret + sizes.pk,
      .pk_hash_at = sizes.secret + sizes.pk + sizes.st,
  };
}

/* An item's coins are s, seedSE and z. */
static pqk_status keygen(const struct pqk_slice* slice, uint8_t* pks, uint8_t* sks,
                         const uint8_t* coins) {
  const struct pqk_frodo_sizes s = pqk_frodo_sizes_of(slice->recipe->params);
  const struct layout l = layout_of(s);
  const size_t coin_bytes = slice->recipe->scheme.keygen_coin_bytes;
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_KEYGEN,
      .in = {{coins + s.secret + s.seed_se, coin_bytes, PQK_FRODO_SEED_A},
             {coins + s.secret, coin_bytes, s.seed_se}},
      .out = {{sks + l.st_at, l.sk, s.st}, {pks, s.pk, s.pk}, {sks + l.pk_hash_at, l.sk, s.secret}},
  };
  const pqk_status status = pqk_run_jobs(slice, &jobs);
  if (status != PQK_OK) return status;
  pqk_copy_field(slice->count, (struct pqk_output){sks, l.sk, s.secret},
                 (struct pqk_input){coins, coin_bytes, s.secret});
  pqk_copy_field(slice->count, (struct pqk_output){sks + l.pk_at, l.sk, s.pk},
                 (struct pqk_input){pks, s.pk, s.pk});
  return PQK_OK;
}

/* An item's coins are mu and the salt. */
static pqk_status encaps(const struct pqk_slice* slice, uint8_t* cts, uint8_t* sss,
                         const uint8_t* pks, const uint8_t* coins) {
  const struct pqk_frodo_sizes s = pqk_frodo_sizes_of(slice->recipe->params);
  const struct layout l = layout_of(s);
  const size_t coin_bytes = slice->recipe->scheme.encaps_coin_bytes;
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_ENCAPS,
      .in = {{pks, s.pk, s.pk},
             {coins, coin_bytes, s.secret},
             {coins + s.secret, coin_bytes, s.salt}},
      .out = {{cts, l.ct, s.c}, {cts + s.c, l.ct, s.salt}, {sss, s.secret, s.secret}},
  };
  return pqk_run_jobs(slice, &jobs);
}

/* The scratch memory of one decapsulation. */
struct reencryption {
  uint8_t mu[PQK_FRODO_MAX_SECRET], seed_se[PQK_FRODO_MAX_SEED_SE], key[PQK_FRODO_MAX_SECRET];
  uint8_t c[];
};

static pqk_status decaps(const struct pqk_slice* slice, uint8_t* sss, const uint8_t* sks,
                         size_t sk_stride, const uint8_t* cts) {
  const struct pqk_frodo_sizes s = pqk_frodo_sizes_of(slice->recipe->params);
  const struct layout l = layout_of(s);
  const struct pqk_input received = {cts, l.ct, s.c};
  if (slice->reencrypts) {
    struct pqk_jobs jobs = {.in = {{sks + l.st_at, sk_stride, s.st},
                                   {cts, l.ct, l.ct},
                                   {sks, sk_stride, s.secret},
                                   {sks + l.pk_hash_at, sk_stride, s.secret},
                                   {sks + l.pk_at, sk_stride, s.pk}}};
    return pqk_reencrypt(slice, &jobs, (struct pqk_choice){.sss = sss, .received = received});
  }

  const size_t stride = slice->recipe->decaps_scratch_bytes;
  struct reencryption* first = (struct reencryption*)slice->scratch;
  const struct pqk_output key = {first->key, stride, s.secret};

  struct pqk_jobs decrypt = {
      .kind = PQK_KIND_DECAPS,
      .in = {{sks + l.st_at, sk_stride, s.st},
             received,
             {cts + s.c, l.ct, s.salt},
             {sks + l.pk_hash_at, sk_stride, s.secret}},
      .out = {{first->mu, stride, s.secret}, {first->seed_se, stride, s.seed_se}, key},
  };
  pqk_status status = pqk_run_jobs(slice, &decrypt);
  if (status != PQK_OK) return status;

  struct pqk_jobs encrypt = {
      .kind = PQK_KIND_ENCRYPT,
      .in = {{sks + l.pk_at, sk_stride, s.pk},
             {first->mu, stride, s.secret},
             {first->seed_se, stride, s.seed_se}},
      .out = {{first->c, stride, s.c}},
  };
  status = pqk_run_jobs(slice, &encrypt);
  if (status != PQK_OK) return status;

  /* Packing leaves no spare bit, so equal bytes are equal matrices mod q. The salt needs no
   * comparison: it has gone into seedSE. */
  pqk_reject_forgeries(slice, key, (struct pqk_input){sks, sk_stride, s.secret}, received,
                       (struct pqk_input){first->c, stride, s.c});

  return pqk_hash_secrets(slice, sss, (struct pqk_input){cts, l.ct, l.ct},
                          (struct pqk_input){first->key, stride, s.secret});
}

/* ---- The schemes ---- */

static const struct pqk_operations operations = {
    .family = PQK_FAMILY_FRODO, .keygen = keygen, .encaps = encaps, .decaps = decaps};

/* Some 15 times what a job takes, with hardly a beat moving, on 64 multipliers. That leaves room
 * for design points with fewer Keccak cores. */
#define CYCLE_LIMIT(n) (2 * (n) * (n))

#define RECIPE(scheme_name, n, generator, salted)                                                \
  {.scheme = {.name = (scheme_name),                                                             \
              .family = "frodo",                                                                 \
              .public_key_bytes = PQK_FRODO_PK(n),                                               \
              .secret_key_bytes = (2 * PQK_FRODO_SECRET(n)) + PQK_FRODO_PK(n) + PQK_FRODO_ST(n), \
              .ciphertext_bytes = PQK_FRODO_C(n) + PQK_FRODO_SALT(n, salted),                    \
              .shared_secret_bytes = PQK_FRODO_SECRET(n),                                        \
              .keygen_coin_bytes =                                                               \
                  PQK_FRODO_SECRET(n) + PQK_FRODO_SEED_SE(n, salted) + PQK_FRODO_SEED_A,         \
              .encaps_coin_bytes = PQK_FRODO_SECRET(n) + PQK_FRODO_SALT(n, salted),              \
              .experimental = (generator) == PQK_FRODO_TRIVIUM},                                 \
   .operations = &operations,                                                                    \
   .params = PQK_FRODO_##n | (generator) | (salted),                                             \
   .hash_function = PQK_FRODO_XOF(n),                                                            \
   .cycle_limit = CYCLE_LIMIT(n),                                                                \
   .decaps_scratch_bytes = sizeof(struct reencryption) + PQK_FRODO_C(n)}

static const struct pqk_recipe recipes[] = {
    RECIPE("FrodoKEM-640-AES", 640, PQK_FRODO_AES, PQK_FRODO_SALTED),
    RECIPE("FrodoKEM-640-SHAKE", 640, PQK_FRODO_SHAKE, PQK_FRODO_SALTED),
    RECIPE("FrodoKEM-976-AES", 976, PQK_FRODO_AES, PQK_FRODO_SALTED),
    RECIPE("FrodoKEM-976-SHAKE", 976, PQK_FRODO_SHAKE, PQK_FRODO_SALTED),
    RECIPE("FrodoKEM-1344-AES", 1344, PQK_FRODO_AES, PQK_FRODO_SALTED),
    RECIPE("FrodoKEM-1344-SHAKE", 1344, PQK_FRODO_SHAKE, PQK_FRODO_SALTED),
    RECIPE("eFrodoKEM-640-AES", 640, PQK_FRODO_AES, 0),
    RECIPE("eFrodoKEM-640-SHAKE", 640, PQK_FRODO_SHAKE, 0),
    RECIPE("eFrodoKEM-976-AES", 976, PQK_FRODO_AES, 0),
    RECIPE("eFrodoKEM-976-SHAKE", 976, PQK_FRODO_SHAKE, 0),
    RECIPE("eFrodoKEM-1344-AES", 1344, PQK_FRODO_AES, 0),
    RECIPE("eFrodoKEM-1344-SHAKE", 1344, PQK_FRODO_SHAKE, 0),
    RECIPE("FrodoKEM-640-Trivium", 640, PQK_FRODO_TRIVIUM, PQK_FRODO_SALTED),
    RECIPE("FrodoKEM-976-Trivium", 976, PQK_FRODO_TRIVIUM, PQK_FRODO_SALTED),
    RECIPE("FrodoKEM-1344-Trivium", 1344, PQK_FRODO_TRIVIUM, PQK_FRODO_SALTED),
};

const struct pqk_recipes pqk_frodo_recipes = {recipes, sizeof recipes / sizeof recipes[0]};
