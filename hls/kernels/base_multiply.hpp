// The product of ML-KEM's polynomials in the NTT domain (FIPS 203, algorithms 11 and 12).
#ifndef PYNQKEM_HLS_BASE_MULTIPLY_HPP
#define PYNQKEM_HLS_BASE_MULTIPLY_HPP

#include "kernels/rings.hpp"

namespace pqk {

// The last stage of the NTT splits X^4 - w^2 into X^2 - w and X^2 + w.
template <int Lanes>
struct BaseRoots {
  uint16_t root[Lanes / 2][256 / Lanes] = {};

  constexpr BaseRoots() {
    for (int pair = 0; pair < 128; pair++) {
      const int w = MlKemRing::twiddle(false, 1, pair / 2);
      root[pair % (Lanes / 2)][pair / (Lanes / 2)] = pair % 2 == 0 ? w : MlKemRing::kModulus - w;
    }
  }
};

// The Lanes coefficients of f g from Lanes * group up. Those of f and g may be any 12-bit values.
template <int Lanes>
void base_multiply(const CoefOf<MlKemRing> (&f)[Lanes], const CoefOf<MlKemRing> (&g)[Lanes],
                   const ap_uint<bits_for(256 / Lanes - 1)>& group,
                   CoefOf<MlKemRing> (&product)[Lanes]) {
#pragma HLS inline
  using Field = Modular<MlKemRing::kModulus>;
  static constexpr BaseRoots<Lanes> kRoots;
  for (int i = 0; i < Lanes; i += 2) {
    const auto twisted = Field::multiply(g[i + 1], kRoots.root[i / 2][group.to_uint()]);
    product[i] = Field::dot(f[i], g[i], f[i + 1], twisted);
    product[i + 1] = Field::dot(f[i], g[i + 1], f[i + 1], g[i]);
  }
}

}  // namespace pqk

#endif
