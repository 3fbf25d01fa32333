// The centred binomial sampler.
#ifndef PYNQKEM_HLS_BINOMIAL_HPP
#define PYNQKEM_HLS_BINOMIAL_HPP

#include "common/types.hpp"

namespace pqk {

template <int Eta>
struct Binomial {
  static constexpr int kBits = bits_for(Eta) + 1;
  using Sample = ap_int<kBits>;  // -Eta..Eta

  // The ones among the low Eta bits, less the ones among the high Eta bits.
  static Sample sample(const ap_uint<2 * Eta>& bits) {
#pragma HLS inline
    Sample sum = 0;
    for (int i = 0; i < Eta; i++) sum += Flag(bits[i]) - Flag(bits[Eta + i]);
    return sum;
  }

  // Count samples side by side, the first lowest.
  template <int Count>
  static ap_uint<Count * kBits> samples(const ap_uint<Count * 2 * Eta>& bits) {
#pragma HLS inline
    ap_uint<Count * kBits> all = 0;
    for (int i = 0; i < Count; i++) {
      all.range(kBits * i + kBits - 1, kBits * i) = sample(bits_at<2 * Eta>(bits, 2 * Eta * i));
    }
    return all;
  }
};

}  // namespace pqk

#endif
