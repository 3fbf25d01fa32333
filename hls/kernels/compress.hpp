// Rounding a coefficient to a few bits and back, with no division.
#ifndef PYNQKEM_HLS_COMPRESS_HPP
#define PYNQKEM_HLS_COMPRESS_HPP

#include "common/modular.hpp"

namespace pqk {

// ((x 2^Bits + Q div 2) div Q) mod 2^Bits, for x in 0..Q-1. With the reciprocal rounded up at as
// many bits as the dividend and Q have together, the quotient is exact.
template <int Q, int Bits>
ap_uint<Bits> compress(const typename Modular<Q>::Coef& x) {
#pragma HLS inline
  constexpr int kDividendBits = bits_for(((Q - 1) << Bits) + Q / 2);
  constexpr int kShift = kDividendBits + Modular<Q>::kBits;
  constexpr uint64_t kReciprocal = (uint64_t{1} << kShift) / Q + 1;
  const ap_uint<kDividendBits> dividend = join(x, ap_uint<Bits>(0)) + Q / 2;
  return bits_at<Bits>(dividend * ap_uint<bits_for(kReciprocal)>(kReciprocal), kShift);
}

// (t Q + 2^(Bits-1)) div 2^Bits, in 0..Q-1.
template <int Q, int Bits>
typename Modular<Q>::Coef decompress(const ap_uint<Bits>& t) {
#pragma HLS inline
  return (t * typename Modular<Q>::Coef(Q) + (1 << (Bits - 1))) >> Bits;
}

}  // namespace pqk

#endif
