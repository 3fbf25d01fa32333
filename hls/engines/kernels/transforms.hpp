// TRANSFORM: the NTT and its inverse in one ring, on words of four coefficients.
#ifndef PYNQKEM_HLS_KERNELS_TRANSFORMS_HPP
#define PYNQKEM_HLS_KERNELS_TRANSFORMS_HPP

#include "kernels/ntt.hpp"

namespace pqk {
namespace kernels {

struct TransformWord {
  Word coefs;
  Flag inverse;
  Flag half_size;
};

// @kernel Packing
template <class Ring>
void split_into_pairs(hls::stream<TransformWord>& in, hls::stream<Pair<Ring>>& forward,
                      hls::stream<Pair<Ring>>& inverse) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local TransformWord word = {0, 0, 0};
#pragma HLS reset variable = word
  static hls_thread_local Flag second = 0;

  if (!second) word = in.read();
  const ap_uint<32> half = second ? word.coefs >> 32 : word.coefs;
  const Pair<Ring> pair = {{half, half >> 16}, Ring::kAlsoHalfSize && word.half_size};
  if (word.inverse) {
    inverse.write(pair);
  } else {
    forward.write(pair);
  }
  second++;
}

// @kernel Packing
template <class Ring, bool Inverse>
void join_pairs(hls::stream<Pair<Ring>>& in, Words& out) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local ap_uint<32> first = 0;
  static hls_thread_local Flag has_first = 0;

  const Pair<Ring> pair = in.read();
  const ap_uint<32> half = join(ap_uint<16>(pair.coef[1]), ap_uint<16>(pair.coef[0]));
  if (has_first) out.write(join(half, first));
  first = half;
  has_first++;
}

template <class Ring>
void transforms(hls::stream<TransformWord>& in, Words& transformed, Words& restored) {
#pragma HLS dataflow
  hls_thread_local hls::stream<Pair<Ring>, 2> to_forward("to_forward"), to_inverse("to_inverse"),
      from_forward("from_forward"), from_inverse("from_inverse");

  hls_thread_local hls::task split(split_into_pairs<Ring>, in, to_forward, to_inverse);
  ntt<Ring, Ring>(to_forward, from_forward);
  inverse_ntt<Ring, Ring>(to_inverse, from_inverse);
  hls_thread_local hls::task join_forward(join_pairs<Ring, false>, from_forward, transformed);
  hls_thread_local hls::task join_inverse(join_pairs<Ring, true>, from_inverse, restored);
}

}  // namespace kernels
}  // namespace pqk

#endif
