/* The sizes of FrodoKEM's parts, in bytes, for n = 640, 976 or 1344. `salted` is 0 in eFrodoKEM. */
#ifndef PYNQKEM_FRODO_SIZES_H
#define PYNQKEM_FRODO_SIZES_H

#include <stddef.h>

#include "job_format.h"

/* The short side of every matrix but A. */
#define PQK_FRODO_NBAR ((size_t)8)
#define PQK_FRODO_MAX_N ((size_t)1344)
/* D, the bits in a packed entry: q = 2^D. */
#define PQK_FRODO_ENTRY_BITS(n) ((size_t)((n) == 640 ? 15 : 16))
/* B, the bits of the message in an entry of C: 2, 3 or 4. */
#define PQK_FRODO_MESSAGE_BITS(n) ((size_t)2 + ((n) > 640) + ((n) > 976))
/* The hash of everything but the matrix A. */
#define PQK_FRODO_XOF(n) ((n) == 640 ? PQK_SHAKE128 : PQK_SHAKE256)

/* seedA and z. */
#define PQK_FRODO_SEED_A ((size_t)16)
/* s, mu, k, pkh and the shared secret. */
#define PQK_FRODO_SECRET(n) (8 * PQK_FRODO_MESSAGE_BITS(n))
#define PQK_FRODO_SALT(n, salted) (((salted) ? 2U : 0U) * PQK_FRODO_SECRET(n))
#define PQK_FRODO_SEED_SE(n, salted) (((salted) ? 2U : 1U) * PQK_FRODO_SECRET(n))
/* The transpose of S, at 16 bits an entry. */
#define PQK_FRODO_ST(n) (2 * PQK_FRODO_NBAR * (n))
/* Pack(B) or Pack(B1). */
#define PQK_FRODO_PACKED(n) (PQK_FRODO_ENTRY_BITS(n) * (n))
#define PQK_FRODO_PK(n) (PQK_FRODO_SEED_A + PQK_FRODO_PACKED(n))
/* Pack(B1) || Pack(C): the ciphertext without its salt. */
#define PQK_FRODO_C(n) (PQK_FRODO_ENTRY_BITS(n) * ((n) + PQK_FRODO_NBAR))

#define PQK_FRODO_MAX_SECRET PQK_FRODO_SECRET(PQK_FRODO_MAX_N)
#define PQK_FRODO_MAX_SEED_SE (2 * PQK_FRODO_MAX_SECRET)

/* Those of the above that depend on a job's params. */
struct pqk_frodo_sizes {
  size_t n, secret, salt, seed_se, st, packed, pk, c;
};

static inline struct pqk_frodo_sizes pqk_frodo_sizes_of(unsigned params) {
  static const size_t by_size[PQK_FRODO_SIZE_MASK + 1] = {
      [PQK_FRODO_640] = 640, [PQK_FRODO_976] = 976, [PQK_FRODO_1344] = 1344};
  const size_t n = by_size[params & PQK_FRODO_SIZE_MASK];
  return (struct pqk_frodo_sizes){
      .n = n,
      .secret = PQK_FRODO_SECRET(n),
      .salt = PQK_FRODO_SALT(n, params & PQK_FRODO_SALTED),
      .seed_se = PQK_FRODO_SEED_SE(n, params & PQK_FRODO_SALTED),
      .st = PQK_FRODO_ST(n),
      .packed = PQK_FRODO_PACKED(n),
      .pk = PQK_FRODO_PK(n),
      .c = PQK_FRODO_C(n),
  };
}

#endif
