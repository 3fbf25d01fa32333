/* Arithmetic mod an odd q below 2^14, in signed lanes of 16 bits. Every function is inlined, so
 * that the modulus is a constant. Sums are reduced only where they could overflow. */
#ifndef PYNQKEM_RING_H
#define PYNQKEM_RING_H

#include "cpu/vector/lanes.h"

struct pqk_modulus {
  int16_t q;
  int16_t inverse;    /* 1 / q mod 2^16 */
  int64_t reciprocal; /* 2^48 / q, rounded */
};

/* Newton's step doubles the right bits of an inverse, and q is its own in the lowest 8. */
#define PQK_MODULUS(q) \
  {(q), (int16_t)((q) * (2 - ((q) * (q) % 65536)) % 65536), ((1LL << 48) + ((q) / 2)) / (q)}

/* ---- Constants. These are public, and computed once. ---- */

/* x / q to the nearest, for |x| <= 2^15 q / 1.5. */
PQK_INLINE int32_t pqk_nearest_quotient(struct pqk_modulus m, int32_t x) {
  return (int32_t)(((x * m.reciprocal) + (1LL << 47)) >> 48);
}

/* a b mod q, within q / 2 of zero, for |a| and |b| up to q. */
PQK_INLINE int16_t pqk_constant_product(struct pqk_modulus m, int32_t a, int32_t b) {
  return (int16_t)((a * b) - (pqk_nearest_quotient(m, a * b) * m.q));
}

PQK_INLINE int16_t pqk_constant_power(struct pqk_modulus m, int16_t base, size_t exponent) {
  int16_t power = 1;
  for (; exponent != 0; exponent >>= 1, base = pqk_constant_product(m, base, base)) {
    if (exponent & 1) power = pqk_constant_product(m, power, base);
  }
  return power;
}

PQK_INLINE size_t pqk_reversed_bits(size_t index, size_t count) {
  size_t reversed = 0;
  for (; count > 1; count >>= 1, index >>= 1) reversed = (reversed << 1) | (index & 1);
  return reversed;
}

/* A constant in each lane, ready for Barrett's multiplication. */
struct pqk_factor {
  pqk_i16s value;    /* at most q / 1.5 in size */
  pqk_i16s quotient; /* 2^15 value / q, to the nearest */
};

PQK_INLINE void pqk_set_factor(struct pqk_modulus m, struct pqk_factor* factor, size_t lane,
                               int16_t value) {
  factor->value[lane] = value;
  factor->quotient[lane] = (int16_t)pqk_nearest_quotient(m, value * (1 << 15));
}

PQK_INLINE struct pqk_factor pqk_factor_of(struct pqk_modulus m, int16_t value) {
  return (struct pqk_factor){pqk_in_all_lanes(value),
                             pqk_in_all_lanes((int16_t)pqk_nearest_quotient(m, value * (1 << 15)))};
}

/* ---- Lanes. Unless a range is given, any 16 bits will do. ---- */

PQK_INLINE pqk_i16s pqk_q_lanes(struct pqk_modulus m) {
  return pqk_opaque_lanes(pqk_in_all_lanes(m.q));
}

/* The result is at most q (1/2 + |a| / 2^16) in size, and so at most q. */
PQK_INLINE pqk_i16s pqk_times(struct pqk_modulus m, pqk_i16s a, const struct pqk_factor* factor) {
  return pqk_less_product(pqk_low_product(a, factor->value),
                          pqk_rounded_product(a, factor->quotient), pqk_q_lanes(m));
}

/* The result is at most 2160 in size mod 3329, and 9560 mod 12289. */
PQK_INLINE pqk_i16s pqk_reduce(struct pqk_modulus m, pqk_i16s a) {
  return pqk_less_product(a, pqk_rounded_product(a, pqk_factor_of(m, 1).quotient), pqk_q_lanes(m));
}

/* In 0..q-1. */
PQK_INLINE pqk_i16s pqk_residue(struct pqk_modulus m, pqk_i16s a) {
  const pqk_u16s near = (pqk_u16s)pqk_reduce(m, a);
  return (pqk_i16s)pqk_smaller(near, near + (pqk_u16s)pqk_q_lanes(m));
}

/* The same for n coefficients, in place. */
PQK_INLINE void pqk_make_residues(struct pqk_modulus m, pqk_i16s* p, size_t n) {
#pragma GCC unroll 4
  for (size_t i = 0; i < n / PQK_LANES16; i++) p[i] = pqk_residue(m, p[i]);
}

/* x / 2^16 mod q from the two parts of x (Montgomery). At most |x| / 2^16 + q / 2 in size. */
PQK_INLINE pqk_i16s pqk_shift_down(struct pqk_modulus m, pqk_i16s low, pqk_i16s high) {
  const pqk_i16s multiple = pqk_low_product(low, pqk_opaque_lanes(pqk_in_all_lanes(m.inverse)));
  return high - pqk_high_product(multiple, pqk_q_lanes(m));
}

/* 2^16 mod q, which makes up for pqk_shift_down. */
PQK_INLINE int16_t pqk_shift_up_constant(struct pqk_modulus m) {
  return pqk_constant_product(m, 256, 256);
}

/* Unsigned lanes below 5q, mod q = 12289. Read as signed, the upper values have lost 2^16. */
PQK_INLINE pqk_i16s pqk_as_signed(struct pqk_modulus m, pqk_i16s a) {
  return a + ((a >> 15) & pqk_shift_up_constant(m));
}

/* (a, b) = (a + w b, a - w b), of Cooley and Tukey. */
PQK_INLINE void pqk_butterfly(struct pqk_modulus m, pqk_i16s* a, pqk_i16s* b,
                              const struct pqk_factor* w) {
  const pqk_i16s product = pqk_opaque_lanes(pqk_times(m, *b, w));
  *b = *a - product;
  *a += product;
}

/* 2^bits a / q to the nearest, mod 2^bits, for 2^bits <= q / 1.5. The estimate is out by at most
 * one, and its remainder says which way. A comparison gives -1 where it holds. */
PQK_INLINE pqk_i16s pqk_compress(struct pqk_modulus m, pqk_i16s a, unsigned bits) {
  const pqk_i16s half = pqk_in_all_lanes((int16_t)(m.q >> 1));
  const pqk_i16s estimate = pqk_rounded_product(a, pqk_factor_of(m, (int16_t)(1 << bits)).quotient);
  const pqk_i16s rest = pqk_less_product((pqk_i16s)((pqk_u16s)a << bits), estimate, pqk_q_lanes(m));
  return (estimate - (rest > half) + (rest < -half)) & (int16_t)((1 << bits) - 1);
}

/* q a / 2^bits to the nearest, for a in 0..2^bits-1. */
PQK_INLINE pqk_i16s pqk_decompress(struct pqk_modulus m, pqk_i16s a, unsigned bits) {
  return pqk_rounded_product((pqk_i16s)((pqk_u16s)a << (15 - bits)), pqk_q_lanes(m));
}

#endif
