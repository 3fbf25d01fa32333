/* ML-KEM's noise, transforms and products (FIPS 203, algorithms 8 to 12). Coefficients are in the
 * standard's order in both domains. */
#ifndef PYNQKEM_VECTOR_MLKEM_RING_H
#define PYNQKEM_VECTOR_MLKEM_RING_H

#include "common/mlkem_sizes.h"
#include "cpu/vector/ring.h"

static const struct pqk_modulus pqk_mlkem_modulus = PQK_MODULUS(PQK_MLKEM_Q);

enum { PQK_MLKEM_VECTORS = PQK_MLKEM_N / PQK_LANES16 };

struct pqk_mlkem_twiddles {
  struct pqk_factor wide[16]; /* distances 128 to 16: the standard's zetas */
  struct pqk_factor narrow[PQK_MLKEM_VECTORS / 2][3]; /* 8, 4 and 2, for each pair of vectors */
};

/* What turns a polynomial into a multiplier, with a constant factor c. */
struct pqk_mlkem_scale {
  struct pqk_factor straight[PQK_MLKEM_VECTORS]; /* c, c gamma */
  struct pqk_factor crossed;                     /* c */
};

struct pqk_vector_mlkem_ring {
  struct pqk_mlkem_twiddles forward, inverse;
  struct pqk_mlkem_scale plain;          /* for products that stay in the NTT domain */
  struct pqk_mlkem_scale before_inverse; /* also divides by 128, as the inverse NTT does not */
};

/* For each pair (a, b) of coefficients: (a, b gamma) and (b, a), scaled. At most 2594 in size. */
struct pqk_mlkem_multiplier {
  pqk_i16s parts[PQK_MLKEM_VECTORS][2];
};

void pqk_vector_mlkem_ring_init(struct pqk_vector_mlkem_ring* ring);

/* Centred binomial noise within +-eta, for eta = 2 or 3, from 64 eta bytes. */
void pqk_vector_mlkem_binomial(pqk_i16s* p, const uint8_t* bits, unsigned eta);

/* From at most q in size to at most 18300. */
void pqk_vector_mlkem_ntt(const struct pqk_vector_mlkem_ring* ring, pqk_i16s* p);

/* 128 times the inverse, from at most 3000 in size to at most 6000. */
void pqk_vector_mlkem_inverse_ntt(const struct pqk_vector_mlkem_ring* ring, pqk_i16s* p);

/* From at most 18300 in size. */
void pqk_vector_mlkem_multiplier(struct pqk_mlkem_multiplier* multiplier, const pqk_i16s* p,
                                 const struct pqk_mlkem_scale* scale);

/* The sum of the products of k consecutive polynomials, which are below 2^12 in size, and k
 * multipliers. It is at most 3000 in size. */
void pqk_vector_mlkem_dot(pqk_i16s* sum, const pqk_i16s* polys,
                          const struct pqk_mlkem_multiplier* multipliers, size_t k);

#endif
