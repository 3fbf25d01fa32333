/* The secret key that ML-KEM, Kyber and NewHope's CCA KEM share: sk0 || pk || H(pk) || z. */
#ifndef PYNQKEM_RING_KEYS_H
#define PYNQKEM_RING_KEYS_H

#include "kem/scheme.h"

/* The bytes of H(pk), of z, and of the seed of a key pair. */
#define PQK_RING_SEED ((size_t)32)

/* The sizes of the whole keys and ciphertext, and where the parts of the secret key lie. */
struct pqk_ring_layout {
  size_t pk, sk, ct, sk0;
  size_t pk_at, pk_hash_at, z_at;
};

static inline struct pqk_ring_layout pqk_ring_layout_of(const pqk_scheme* scheme, size_t sk0) {
  return (struct pqk_ring_layout){
      .pk = scheme->public_key_bytes,
      .sk = scheme->secret_key_bytes,
      .ct = scheme->ciphertext_bytes,
      .sk0 = sk0,
      .pk_at = sk0,
      .pk_hash_at = sk0 + scheme->public_key_bytes,
      .z_at = sk0 + scheme->public_key_bytes + PQK_RING_SEED,
  };
}

/* An item's coins are the seed, then the rejection secret z. Each job gets `after_seed`, which may
 * be empty, as its second field. */
PQK_CHECKED pqk_status pqk_ring_keygen(const struct pqk_slice* slice, struct pqk_ring_layout l,
                                       uint8_t* pks, uint8_t* sks, const uint8_t* coins,
                                       struct pqk_input after_seed);

/* A decapsulation by REENCRYPT. The engine is sent H(pk), or else it makes its own to check it. */
PQK_CHECKED pqk_status pqk_ring_reencrypt(const struct pqk_slice* slice, struct pqk_ring_layout l,
                                          uint8_t* sss, const uint8_t* sks, size_t sk_stride,
                                          const uint8_t* cts);

#endif
