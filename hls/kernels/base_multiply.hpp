// The product of ML-KEM's polynomials in the NTT domain (FIPS 203, algorithms 11 and 12).
#ifndef PYNQKEM_HLS_BASE_MULTIPLY_HPP
#define PYNQKEM_HLS_BASE_MULTIPLY_HPP

#include "kernels/rings.hpp"

namespace pqk {

// The last stage of the NTT splits X^4 - w^2 into X^2 - w and X^2 + w.
struct BaseRoots {
  uint16_t root[2][64] = {};

  constexpr BaseRoots() {
    for (int quad = 0; quad < 64; quad++) {
      root[0][quad] = MlKemRing::twiddle(false, 1, quad);
      root[1][quad] = MlKemRing::kModulus - root[0][quad];
    }
  }
};

// Coefficients 4 quad .. 4 quad + 3 of f g. Those of f and g may be any 12-bit values.
inline void base_multiply(const CoefOf<MlKemRing> (&f)[4], const CoefOf<MlKemRing> (&g)[4],
                          const ap_uint<6>& quad, CoefOf<MlKemRing> (&product)[4]) {
#pragma HLS inline
  using Field = Modular<MlKemRing::kModulus>;
  static constexpr BaseRoots kRoots;
  for (int i = 0; i < 4; i += 2) {
    const auto twisted = Field::multiply(g[i + 1], kRoots.root[i / 2][quad.to_uint()]);
    product[i] = Field::dot(f[i], g[i], f[i + 1], twisted);
    product[i + 1] = Field::dot(f[i], g[i + 1], f[i + 1], g[i]);
  }
}

}  // namespace pqk

#endif
