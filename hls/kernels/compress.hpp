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

// (t Q + 2^(Bits-1)) div 2^Bits, in 0..Q-1. Q has few ones, so adders spare a DSP.
template <int Q, int Bits>
typename Modular<Q>::Coef decompress(const ap_uint<Bits>& t) {
#pragma HLS inline
  using Sum = ap_uint<Bits + Modular<Q>::kBits>;
  Sum sum = 1 << (Bits - 1);
  for (int bit = 0; bit < Modular<Q>::kBits; bit++) {
    if ((Q >> bit & 1) != 0) sum += Sum(t) << bit;
  }
  return sum >> Bits;
}

// The same two for a width from 1 to Most that is chosen at run time. Both go through the widest.

// Q is odd, so rounding is adding one to x 2^(bits+1) div Q and halving. Bits past `bits` are 0.
template <int Q, int Most>
ap_uint<Most> compress(const typename Modular<Q>::Coef& x, const ap_uint<bits_for(Most)>& bits) {
#pragma HLS inline
  constexpr int kShift = 2 * Modular<Q>::kBits - 1;  // with one more, ML-KEM's scale takes two DSPs
  constexpr uint64_t kPower = uint64_t{1} << (Most + 1 + kShift), kScale = kPower / Q + 1;
  static_assert((kScale * Q - kPower) * (Q - 1) < uint64_t{1} << kShift, "the quotient is exact");
  const auto fraction = bits_at<Most + 1>(x * ap_uint<bits_for(kScale)>(kScale), kShift);
  const ap_uint<bits_for(Most)> dropped = Most - bits;
  const ap_uint<Most> rounded = ((fraction >> dropped) + 1) >> 1;
  return rounded & ~ap_uint<Most>(~ap_uint<Most>(0) << bits);
}

// Bits of t past `bits` are ignored.
template <int Q, int Most>
typename Modular<Q>::Coef decompress(const ap_uint<Most>& t, const ap_uint<bits_for(Most)>& bits) {
#pragma HLS inline
  return decompress<Q, Most>(t << ap_uint<bits_for(Most)>(Most - bits));
}

}  // namespace pqk

#endif
