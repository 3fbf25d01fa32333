/* The parameters that ML-KEM and Kyber share, and their sizes in bytes, for rank k = 2, 3 or 4. */
#ifndef PYNQKEM_MLKEM_SIZES_H
#define PYNQKEM_MLKEM_SIZES_H

#include <stddef.h>

#include "job_format.h"

enum {
  PQK_MLKEM_Q = 3329,
  PQK_MLKEM_N = 256,
  PQK_MLKEM_MAX_RANK = 4,
  PQK_MLKEM_KEY_BITS = 12, /* of a coefficient in a key */
  PQK_MLKEM_ETA2 = 2
};

/* FIPS 203, table 2. */
#define PQK_MLKEM_ETA1(k) ((k) == 2 ? 3U : 2U)
#define PQK_MLKEM_DU(k) ((k) == 4 ? 11U : 10U)
#define PQK_MLKEM_DV(k) ((k) == 4 ? 5U : 4U)

/* Seeds, coins, messages, hashes and shared secrets. */
#define PQK_MLKEM_SEED ((size_t)32)
/* A polynomial at so many bits a coefficient. */
#define PQK_MLKEM_POLY(bits) ((size_t)PQK_MLKEM_N / 8 * (bits))
/* The PKE's secret key, and the public key without its seed. */
#define PQK_MLKEM_VECTOR(k) (PQK_MLKEM_POLY(PQK_MLKEM_KEY_BITS) * (k))
#define PQK_MLKEM_PK(k) (PQK_MLKEM_VECTOR(k) + PQK_MLKEM_SEED)
#define PQK_MLKEM_C(k) PQK_MLKEM_POLY((PQK_MLKEM_DU(k) * (k)) + PQK_MLKEM_DV(k))

static inline unsigned pqk_mlkem_rank(unsigned params) {
  return 2 + (params & PQK_MLKEM_SIZE_MASK);
}

#endif
