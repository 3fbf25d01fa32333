// Bit packing: a stream of items of one width as a stream of another, lowest bit first.
#ifndef PYNQKEM_HLS_GEARBOX_HPP
#define PYNQKEM_HLS_GEARBOX_HPP

#include "common/types.hpp"

namespace pqk {

constexpr int common_divisor(int a, int b) { return b == 0 ? a : common_divisor(b, a % b); }

// The Width bits of x from bit Unit * position up, for a position below Positions.
template <int Width, int Unit, int Positions, int Whole, int PositionBits>
ap_uint<Width> window(const ap_uint<Whole>& x, const ap_uint<PositionBits>& position) {
#pragma HLS inline
  ap_uint<Width> choices[Positions];
#pragma HLS array_partition variable = choices complete
  for (int i = 0; i < Positions; i++) choices[i] = bits_at<Width>(x, Unit * i);
  return choices[position.to_uint()];
}

// Writes an item in every step.
template <int In, int Out, class Tag>
void unpack(hls::stream<ap_uint<In>>& in, hls::stream<ap_uint<Out>>& out) {
#pragma HLS pipeline II = 1 style = flp
  static_assert(In > Out, "unpack makes narrower items");
  constexpr int kUnit = common_divisor(In, Out), kIn = In / kUnit, kOut = Out / kUnit;
  // The top kIn - 1 units of the last item, and how many of those are used up.
  static hls_thread_local ap_uint<In - kUnit> held = 0;
  static hls_thread_local ap_uint<bits_for(kIn - 1)> used = kIn - 1;

  const bool short_of_bits = used > kIn - 1 - kOut;
  ap_uint<In> item = 0;
  if (short_of_bits) item = in.read();
  out.write(window<Out, kUnit, kIn>(join(item, held), used));
  if (short_of_bits) held = item >> kUnit;
  used += short_of_bits ? kOut - kIn : kOut;
}

// Reads an item in every step.
template <int In, int Out, class Tag>
void pack(hls::stream<ap_uint<In>>& in, hls::stream<ap_uint<Out>>& out) {
#pragma HLS pipeline II = 1 style = flp
  static_assert(In < Out, "pack makes wider items");
  constexpr int kUnit = common_divisor(In, Out), kIn = In / kUnit, kOut = Out / kUnit;
  // The last kOut - 1 units to arrive, and how many of those are already written.
  static hls_thread_local ap_uint<Out - kUnit> held = 0;
  static hls_thread_local ap_uint<bits_for(kOut - 1)> written = kOut - 1;

  const auto all = join(in.read(), held);
  const bool complete = written < kIn;
  if (complete) out.write(window<Out, kUnit, kIn>(all, ap_uint<bits_for(kIn - 1)>(written)));
  held = all >> In;
  written += complete ? kOut - kIn : -kIn;
}

}  // namespace pqk

#endif
