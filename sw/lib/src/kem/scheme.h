/* What a scheme gives the KEM layer: its sizes, and its three operations in terms of jobs. */
#ifndef PYNQKEM_SCHEME_H
#define PYNQKEM_SCHEME_H

#include "common/backend.h"
#include "common/families.h"

struct pqk_recipe;

/* What became of the items of a batch. */
struct pqk_outcome {
  pqk_status* statuses; /* the caller's, or NULL */
  const char* refusal;  /* why a key was refused; NULL if none was */
};

/* A part of a batch, small enough for the scratch memory. */
struct pqk_slice {
  const struct pqk_recipe* recipe;
  struct pqk_backend* backend;
  size_t count;
  uint8_t* scratch; /* count * decaps_scratch_bytes of it; wiped afterwards */
  size_t first;     /* the place of its first item in the batch */
  struct pqk_outcome* outcome;
  bool reencrypts; /* a CCA decapsulation is one REENCRYPT, and has no scratch memory */
};

/* Each operation runs every kind of job that it needs even when the count is 0. That is how a new
 * pqk_kem learns whether its backend can serve the scheme. */
struct pqk_operations {
  enum pqk_job_family family;
  pqk_status (*keygen)(const struct pqk_slice* slice, uint8_t* pks, uint8_t* sks,
                       const uint8_t* coins);
  pqk_status (*encaps)(const struct pqk_slice* slice, uint8_t* cts, uint8_t* sss,
                       const uint8_t* pks, const uint8_t* coins);
  pqk_status (*decaps)(const struct pqk_slice* slice, uint8_t* sss, const uint8_t* sks,
                       size_t sk_stride, const uint8_t* cts);
  const char *bad_public_key, *bad_secret_key; /* why a key is refused; NULL if none ever is */
};

struct pqk_recipe {
  pqk_scheme scheme;
  const struct pqk_operations* operations;
  uint8_t params;              /* of its jobs */
  uint8_t hash_function;       /* the params of its HASH jobs */
  uint32_t cycle_limit;        /* as in struct pqk_jobs */
  size_t decaps_scratch_bytes; /* for each item */
};

/* The schemes of one family. */
struct pqk_recipes {
  const struct pqk_recipe* first;
  size_t count;
};

#define PQK_DECLARE_RECIPES(NUMBER, name) extern const struct pqk_recipes pqk_##name##_recipes;
PQK_FAMILIES(PQK_DECLARE_RECIPES)

/* NULL unless `scheme` is one of the library's. */
const struct pqk_recipe* pqk_recipe_of(const pqk_scheme* scheme);

#endif
