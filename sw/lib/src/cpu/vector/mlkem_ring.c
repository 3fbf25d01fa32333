#include "cpu/vector/mlkem_ring.h"

#include "common/step_marks.h"
#include "cpu/vector/ring_codec.h"

#define MODULUS pqk_mlkem_modulus

/* A transform makes two passes, so that its vectors stay in registers: one within blocks of
 * consecutive vectors, and one across the blocks. */
enum {
  VECTORS = PQK_MLKEM_VECTORS,
  BLOCK = 8,
  BLOCKS = VECTORS / BLOCK,
  WIDE_DISTANCE = 16 / PQK_LANES16, /* the shortest between whole vectors, in vectors */
  ZETA = 17,
  ZETAS = 128
};

/* ---- Tables ---- */

static void fill_twiddles(struct pqk_mlkem_twiddles* twiddles, const int16_t zetas[ZETAS]) {
  for (size_t i = 0; i < 16; i++) twiddles->wide[i] = pqk_factor_of(MODULUS, zetas[i]);
  for (size_t i = 0; i < PQK_MLKEM_N / 2; i++) {
    /* Each half works on 16 coefficients, and each zip moves one more bit of the index of their
     * blocks into that of the lanes. */
    const size_t group = 16 + (i / PQK_HALF_LANES);
    for (size_t layer = 0; layer < 3; layer++) {
      const size_t block = (group << layer) + ((i >> 1) & ((1U << layer) - 1));
      pqk_set_factor(MODULUS, &twiddles->narrow[i / PQK_LANES16][layer], i % PQK_LANES16,
                     zetas[block]);
    }
  }
}

static void fill_scale(struct pqk_mlkem_scale* scale, const int16_t zetas[ZETAS], int16_t c) {
  scale->crossed = pqk_factor_of(MODULUS, c);
  for (size_t i = 0; i < PQK_MLKEM_N; i++) {
    const int zeta = zetas[(ZETAS / 2) + (i >> 2)];
    const int gamma = (i & 2) ? -zeta : zeta;
    pqk_set_factor(MODULUS, &scale->straight[i / PQK_LANES16], i % PQK_LANES16,
                   pqk_constant_product(MODULUS, c, (i & 1) ? gamma : 1));
  }
}

static void list_zetas(int16_t zetas[ZETAS], int16_t root) {
  int16_t power = 1;
  for (size_t i = 0; i < ZETAS; i++, power = pqk_constant_product(MODULUS, power, root)) {
    zetas[pqk_reversed_bits(i, ZETAS)] = power;
  }
}

void pqk_vector_mlkem_ring_init(struct pqk_vector_mlkem_ring* ring) {
  int16_t zetas[ZETAS];
  list_zetas(zetas, ZETA);
  fill_twiddles(&ring->forward, zetas);
  fill_scale(&ring->plain, zetas, pqk_shift_up_constant(MODULUS));
  fill_scale(&ring->before_inverse, zetas, (1 << 16) / 128);
  list_zetas(zetas, pqk_constant_power(MODULUS, ZETA, 255));
  fill_twiddles(&ring->inverse, zetas);
}

/* ---- Noise ---- */

void pqk_vector_mlkem_binomial(pqk_i16s* p, const uint8_t* bits, unsigned eta) {
  PQK_STEP(SAMPLING);
  if (eta == 3) {
    pqk_read_poly(MODULUS, p, PQK_MLKEM_N, PQK_SET, bits, 6, PQK_BINOMIAL);
  } else {
    pqk_read_poly(MODULUS, p, PQK_MLKEM_N, PQK_SET, bits, 4, PQK_BINOMIAL);
  }
}

/* ---- Forward. A layer takes sizes from x to 1.051 x + 1665, so none needs a reduction. ---- */

/* `count` vectors, which are block number `node` of their layer, counting as the zetas do. */
PQK_INLINE void wide_layers(pqk_i16s* v, size_t count, size_t shortest,
                            const struct pqk_factor* zetas, size_t node) {
  PQK_UNROLLED for (size_t layer = 0; layer < 3; layer++) {
    const size_t distance = count >> (layer + 1);
    if (distance < shortest) continue;
    PQK_UNROLLED for (size_t i = 0; i < count; i++) {
      if (i & distance) continue;
      const size_t block = (node << layer) + (i >> __builtin_ctz((unsigned)(2 * distance)));
      pqk_butterfly(MODULUS, &v[i], &v[i + distance], &zetas[block]);
    }
  }
}

#define EACH_PAIR(i) PQK_UNROLLED for (size_t i = 0; (i) < BLOCK; (i) += 2)

void pqk_vector_mlkem_ntt(const struct pqk_vector_mlkem_ring* ring, pqk_i16s* p) {
  PQK_STEP(NTT);
  const struct pqk_mlkem_twiddles* twiddles = &ring->forward;
  pqk_i16s v[BLOCK];
  for (size_t column = 0; column < BLOCK; column++) {
    PQK_UNROLLED for (size_t i = 0; i < BLOCKS; i++) v[i] = p[(i * BLOCK) + column];
    wide_layers(v, BLOCKS, 1, twiddles->wide, 1);
    PQK_UNROLLED for (size_t i = 0; i < BLOCKS; i++) p[(i * BLOCK) + column] = v[i];
  }
  for (size_t block = 0; block < BLOCKS; block++, p += BLOCK) {
    const struct pqk_factor(*narrow)[3] = &twiddles->narrow[block * (BLOCK / 2)];
    PQK_UNROLLED for (size_t i = 0; i < BLOCK; i++) v[i] = p[i];
    wide_layers(v, BLOCK, WIDE_DISTANCE, twiddles->wide, BLOCKS + block);
    EACH_PAIR(i) pqk_trade_halves(&v[i]);
    /* Three zips of 32 bits bring every lane back to where it was. */
    PQK_UNROLLED for (size_t layer = 0; layer < 3; layer++) {
      EACH_PAIR(i) {
        pqk_butterfly(MODULUS, &v[i], &v[i + 1], &narrow[i / 2][layer]);
        pqk_zip32(&v[i], v[i], v[i + 1]);
      }
    }
    EACH_PAIR(i) pqk_trade_halves(&v[i]);
    PQK_UNROLLED for (size_t i = 0; i < BLOCK; i++) p[i] = v[i];
  }
}

/* ---- Inverse. Sums double in each layer, so those of the third and the sixth are reduced: they
 * reach 24000, and a product of that is below 3000 again. ---- */

/* (a, b) = (a + b, (a - b) w), of Gentleman and Sande. `span` is their distance in coefficients. */
PQK_INLINE void inverse_butterfly(pqk_i16s* a, pqk_i16s* b, const struct pqk_factor* w,
                                  size_t span) {
  const pqk_i16s sum = *a + *b;
  *b = pqk_opaque_lanes(pqk_times(MODULUS, *a - *b, w));
  *a = span == 8 || span == 64 ? pqk_opaque_lanes(pqk_reduce(MODULUS, sum)) : sum;
}

/* Undoes wide_layers. Neighbours in v are `stride` coefficients apart. */
PQK_INLINE void inverse_wide_layers(pqk_i16s* v, size_t count, size_t shortest, size_t stride,
                                    const struct pqk_factor* zetas, size_t node) {
  PQK_UNROLLED for (size_t step = 0; step < 3; step++) {
    const size_t layer = 2 - step;
    const size_t distance = count >> (layer + 1);
    if (distance < shortest) continue;
    PQK_UNROLLED for (size_t i = 0; i < count; i++) {
      if (i & distance) continue;
      const size_t block = (node << layer) + (i >> __builtin_ctz((unsigned)(2 * distance)));
      inverse_butterfly(&v[i], &v[i + distance], &zetas[block], distance * stride);
    }
  }
}

void pqk_vector_mlkem_inverse_ntt(const struct pqk_vector_mlkem_ring* ring, pqk_i16s* p) {
  PQK_STEP(NTT);
  const struct pqk_mlkem_twiddles* twiddles = &ring->inverse;
  pqk_i16s v[BLOCK];
  for (size_t block = 0; block < BLOCKS; block++) {
    const struct pqk_factor(*narrow)[3] = &twiddles->narrow[block * (BLOCK / 2)];
    PQK_UNROLLED for (size_t i = 0; i < BLOCK; i++) v[i] = p[(block * BLOCK) + i];
    EACH_PAIR(i) pqk_trade_halves(&v[i]);
    PQK_UNROLLED for (size_t step = 0; step < 3; step++) {
      EACH_PAIR(i) {
        pqk_unzip32(&v[i], v[i], v[i + 1]);
        inverse_butterfly(&v[i], &v[i + 1], &narrow[i / 2][2 - step], (size_t)2 << step);
      }
    }
    EACH_PAIR(i) pqk_trade_halves(&v[i]);
    inverse_wide_layers(v, BLOCK, WIDE_DISTANCE, PQK_LANES16, twiddles->wide, BLOCKS + block);
    PQK_UNROLLED for (size_t i = 0; i < BLOCK; i++) p[(block * BLOCK) + i] = v[i];
  }
  for (size_t column = 0; column < BLOCK; column++) {
    PQK_UNROLLED for (size_t i = 0; i < BLOCKS; i++) v[i] = p[(i * BLOCK) + column];
    inverse_wide_layers(v, BLOCKS, 1, BLOCK * PQK_LANES16, twiddles->wide, 1);
    PQK_UNROLLED for (size_t i = 0; i < BLOCKS; i++) p[(i * BLOCK) + column] = v[i];
  }
}

/* ---- Products ---- */

void pqk_vector_mlkem_multiplier(struct pqk_mlkem_multiplier* multiplier, const pqk_i16s* p,
                                 const struct pqk_mlkem_scale* scale) {
  PQK_STEP(PRODUCTS);
  const pqk_u8s swap = PQK_IN_EACH_HALF(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13);
  const struct pqk_factor crossed = scale->crossed;
#pragma GCC unroll 4
  for (size_t i = 0; i < VECTORS; i++) {
    const pqk_i16s v = p[i];
    const pqk_i16s swapped = (pqk_i16s)pqk_pick_bytes((pqk_u8s)v, swap);
    multiplier->parts[i][0] = pqk_times(MODULUS, v, &scale->straight[i]);
    multiplier->parts[i][1] = pqk_times(MODULUS, swapped, &crossed);
  }
}

/* The sums stay below 8 * 2^12 * 2594, which is 1297 * 2^16. */
PQK_INLINE void dot(pqk_i16s* sum, const pqk_i16s* polys,
                    const struct pqk_mlkem_multiplier* multipliers, size_t k) {
#pragma GCC unroll 2
  for (size_t i = 0; i < VECTORS; i++) {
    struct pqk_pair_sums even = {0};
    struct pqk_pair_sums odd = {0};
    PQK_UNROLLED for (size_t j = 0; j < k; j++) {
      pqk_add_products(&even, polys[(j * VECTORS) + i], multipliers[j].parts[i][0]);
      pqk_add_products(&odd, polys[(j * VECTORS) + i], multipliers[j].parts[i][1]);
    }
    pqk_i16s parts[2];
    pqk_split_sums(parts, even, odd);
    sum[i] = pqk_shift_down(MODULUS, parts[0], parts[1]);
  }
}

void pqk_vector_mlkem_dot(pqk_i16s* sum, const pqk_i16s* polys,
                          const struct pqk_mlkem_multiplier* multipliers, size_t k) {
  PQK_STEP(PRODUCTS);
  if (k == 2) dot(sum, polys, multipliers, 2);
  if (k == 3) dot(sum, polys, multipliers, 3);
  if (k == 4) dot(sum, polys, multipliers, 4);
}
