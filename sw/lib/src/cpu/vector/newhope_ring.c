#include "cpu/vector/newhope_ring.h"

#include <stdbool.h>

#include "common/step_marks.h"

#define MODULUS pqk_newhope_modulus

enum {
  NARROW_LAYERS = 4,
  WIDE_DISTANCE = 16 / PQK_LANES16, /* the shortest between whole vectors, in vectors */
  SIDE = PQK_HALF_LANES
};

/* ---- Tables ---- */

/* At distance d, place i of a block has the twiddle root^((2i + odd) n / 2d). The root has order
 * 2n. The transform is negacyclic if `odd`, and else cyclic. */
static void fill_twiddles(struct pqk_newhope_twiddles* twiddles, size_t n, int16_t root, bool odd) {
  for (size_t distance = n / 2; distance > 0; distance /= 2) {
    const int16_t step = pqk_constant_product(MODULUS, root, root);
    int16_t twiddle = (int16_t)(odd ? root : 1);
    for (size_t i = 0; i < distance; i++, twiddle = pqk_constant_product(MODULUS, twiddle, step)) {
      if (distance >= 16) {
        pqk_set_factor(MODULUS, &twiddles->wide[(distance + i) / PQK_LANES16], i % PQK_LANES16,
                       twiddle);
        continue;
      }
      /* The unzips have moved the place to the top bits of the lane's number in its half. */
      const int layer = __builtin_ctz((unsigned)distance);
      for (size_t lane = 0; lane < PQK_LANES16; lane++) {
        if ((lane % PQK_HALF_LANES) >> (3 - layer) != i) continue;
        pqk_set_factor(MODULUS, &twiddles->narrow[layer], lane, twiddle);
      }
    }
    root = step;
  }
}

void pqk_vector_newhope_ring_init(struct pqk_vector_newhope_ring* ring, size_t n) {
  const int16_t gamma = n == 1024 ? 7 : 10968;
  const int16_t inverse = pqk_constant_power(MODULUS, gamma, (2 * n) - 1);
  ring->n = n;
  fill_twiddles(&ring->forward, n, pqk_constant_product(MODULUS, gamma, 1), true);
  fill_twiddles(&ring->inverse, n, inverse, false);
  int16_t twist = n == 1024 ? (1 << 16) / 1024 : (1 << 16) / 512;
  for (size_t i = 0; i < n; i++, twist = pqk_constant_product(MODULUS, twist, inverse)) {
    pqk_set_factor(MODULUS, &ring->twist[i / PQK_LANES16], i % PQK_LANES16, twist);
  }
  for (size_t i = 0; i < n / 64; i++) ring->reversed[i] = (uint8_t)pqk_reversed_bits(i, n / 64);
}

/* ---- The transform. Every other layer reduces what it adds to: so from any 16 bits, sizes reach
 * 9560 + q = 21849 there, and 21849 + 10242 = 32091 in the next. ---- */

PQK_INLINE void reducing_butterfly(pqk_i16s* a, pqk_i16s* b, const struct pqk_factor* w) {
  *a = pqk_opaque_lanes(pqk_reduce(MODULUS, *a));
  pqk_butterfly(MODULUS, a, b, w);
}

/* Each unzip puts the next bit of the index between two vectors, and four restore the order. */
PQK_INLINE void narrow_layers(pqk_i16s* p, size_t vectors, const struct pqk_factor* twiddles) {
  struct pqk_factor w[NARROW_LAYERS];
  PQK_UNROLLED for (size_t layer = 0; layer < NARROW_LAYERS; layer++) w[layer] = twiddles[layer];
  for (const pqk_i16s* end = p + vectors; p < end; p += 4) {
    pqk_i16s v[4] = {p[0], p[1], p[2], p[3]};
    PQK_UNROLLED for (size_t i = 0; i < 4; i += 2) pqk_trade_halves(&v[i]);
    PQK_UNROLLED for (size_t layer = 0; layer < NARROW_LAYERS; layer++) {
      PQK_UNROLLED for (size_t i = 0; i < 4; i += 2) {
        pqk_unzip16(&v[i], v[i], v[i + 1]);
        if (layer % 2 == 0) {
          reducing_butterfly(&v[i], &v[i + 1], &w[layer]);
        } else {
          pqk_butterfly(MODULUS, &v[i], &v[i + 1], &w[layer]);
        }
      }
    }
    PQK_UNROLLED for (size_t i = 0; i < 4; i += 2) pqk_trade_halves(&v[i]);
    PQK_UNROLLED for (size_t i = 0; i < 4; i++) p[i] = v[i];
  }
}

/* The layers at `distance` vectors and at twice that. */
PQK_INLINE void two_wide_layers(pqk_i16s* p, size_t vectors, size_t distance,
                                const struct pqk_factor* twiddles) {
  for (size_t place = 0; place < distance; place++) {
    const struct pqk_factor first = twiddles[distance + place];
    const struct pqk_factor second = twiddles[(2 * distance) + place];
    const struct pqk_factor third = twiddles[(3 * distance) + place];
    for (size_t block = 0; block < vectors; block += 4 * distance) {
      pqk_i16s* at = p + block + place;
      pqk_i16s v[4] = {at[0], at[distance], at[2 * distance], at[3 * distance]};
      reducing_butterfly(&v[0], &v[1], &first);
      reducing_butterfly(&v[2], &v[3], &first);
      pqk_butterfly(MODULUS, &v[0], &v[2], &second);
      pqk_butterfly(MODULUS, &v[1], &v[3], &third);
      PQK_UNROLLED for (size_t i = 0; i < 4; i++) at[i * distance] = v[i];
    }
  }
}

static void transform(pqk_i16s* p, size_t n, const struct pqk_newhope_twiddles* twiddles) {
  const size_t vectors = n / PQK_LANES16;
  const size_t last = 16 * WIDE_DISTANCE;
  narrow_layers(p, vectors, twiddles->narrow);
  two_wide_layers(p, vectors, WIDE_DISTANCE, twiddles->wide);
  two_wide_layers(p, vectors, 4 * WIDE_DISTANCE, twiddles->wide);
  if (n == 1024) {
    two_wide_layers(p, 4 * last, last, twiddles->wide);
    return;
  }
  for (size_t i = 0; i < last; i++) {
    pqk_i16s v[2] = {p[i], p[last + i]};
    reducing_butterfly(&v[0], &v[1], &twiddles->wide[last + i]);
    p[i] = v[0];
    p[last + i] = v[1];
  }
}

void pqk_vector_newhope_ntt(const struct pqk_vector_newhope_ring* ring, pqk_i16s* p) {
  PQK_STEP(NTT);
  transform(p, ring->n, &ring->forward);
}

/* ---- Products ---- */

/* a b / 2^16, at most |a b| / 2^16 + q / 2 in size. */
PQK_INLINE pqk_i16s product(pqk_i16s a, pqk_i16s b) {
  return pqk_shift_down(MODULUS, pqk_low_product(a, b), pqk_high_product(a, b));
}

/* out = a o b / 2^16 in bit-reversed order. The top three bits of an index change places with the
 * lowest three, which transposes squares of 8 by 8 coefficients. */
static void reversed_product(const struct pqk_vector_newhope_ring* ring, pqk_i16s* out,
                             const pqk_i16s* a, const pqk_i16s* b) {
  PQK_STEP(PRODUCTS);
  static const uint8_t reversed[SIDE] = {0, 4, 2, 6, 1, 5, 3, 7};
  const size_t row = ring->n / SIDE / PQK_LANES16;
  for (size_t column = 0; column < row; column++) {
    pqk_i16s v[4][SIDE];
    PQK_UNROLLED for (size_t i = 0; i < SIDE; i++) {
      v[0][reversed[i]] = product(a[(i * row) + column], b[(i * row) + column]);
    }
    PQK_UNROLLED for (size_t round = 0; round < 3; round++) {
      PQK_UNROLLED for (size_t i = 0; i < SIDE / 2; i++) {
        pqk_zip16(&v[round + 1][2 * i], v[round][i], v[round][i + (SIDE / 2)]);
      }
    }
    /* A second half has the lowest of the middle bits set, and so goes half a row further. */
    uint8_t* to = (uint8_t*)out + (PQK_HALF_BYTES * ring->reversed[column * PQK_HALVES]);
    PQK_UNROLLED for (size_t i = 0; i < SIDE; i++) {
      pqk_store_halves(to + (i * row * PQK_VECTOR_BYTES), (ptrdiff_t)(row * PQK_VECTOR_BYTES / 2),
                       (pqk_u8s)v[3][reversed[i]]);
    }
  }
}

/* The inverse is a cyclic transform, and then a twist. */
void pqk_vector_newhope_inverse_of_product(const struct pqk_vector_newhope_ring* ring,
                                           pqk_i16s* out, const pqk_i16s* a, const pqk_i16s* b) {
  PQK_STEP(NTT);
  const size_t vectors = ring->n / PQK_LANES16;
  reversed_product(ring, out, a, b);
  transform(out, ring->n, &ring->inverse);
#pragma GCC unroll 4
  for (size_t i = 0; i < vectors; i++) out[i] = pqk_times(MODULUS, out[i], &ring->twist[i]);
}

void pqk_vector_newhope_add_product(size_t n, pqk_i16s* sum, const pqk_i16s* a, const pqk_i16s* b) {
  PQK_STEP(PRODUCTS);
  const struct pqk_factor shift_up = pqk_factor_of(MODULUS, pqk_shift_up_constant(MODULUS));
#pragma GCC unroll 2
  for (size_t i = 0; i < n / PQK_LANES16; i++) {
    const pqk_i16s signed_a = pqk_as_signed(MODULUS, a[i]);
    sum[i] = pqk_reduce(MODULUS, sum[i]) + product(signed_a, pqk_times(MODULUS, b[i], &shift_up));
  }
}
