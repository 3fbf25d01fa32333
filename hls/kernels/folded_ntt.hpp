// ML-KEM's NTT and its inverse, each folded onto one butterfly: 897 cycles a polynomial, in and out
// in natural order.
//
// A pair's two coefficients never meet, so this is a transform of 128 pairs. In its form of
// constant geometry, butterfly j of every forward stage takes pairs j and j + 64, and gives pairs
// 2j and 2j + 1. So two streams, one for each half, are all the memory, and no latency can break
// it.
#ifndef PYNQKEM_HLS_FOLDED_NTT_HPP
#define PYNQKEM_HLS_FOLDED_NTT_HPP

#include "kernels/ntt_stage.hpp"

namespace pqk {

using FoldedCoef = CoefOf<MlKemRing>;
using PackedPair = ap_uint<2 * FoldedCoef::width>;  // the first coefficient lowest
using PackedPairs = hls::stream<PackedPair>;

// One stage's results come in while half of the last one's are still there.
using HalfPolynomial = hls::stream<PackedPair, 64 + 32 + 8>;

inline FoldedCoef half_of(const PackedPair& pair, int lane) {
#pragma HLS inline
  return bits_at<FoldedCoef::width>(pair, FoldedCoef::width * lane);
}

// Counts the 128 steps of each of the seven stages.
struct FoldedCursor {
  ap_uint<7> step = 0;
  ap_uint<3> stage = 0;

  bool is_odd() const { return step[0]; }
  bool in_high_half() const { return step[6]; }
  bool in_last_stage() const { return stage == MlKemRing::kStages - 1; }
  // Returns whether that was the last step of all.
  bool advance() {
#pragma HLS inline
    const bool ends_stage = step == 127, ends = ends_stage && in_last_stage();
    step++;
    if (ends_stage) stage = ends ? 0 : stage.to_int() + 1;
    return ends;
  }
};

// Entry 2^s + i is for the butterflies j = i mod 2^s of forward stage s.
template <class Butterfly>
struct FoldedTwiddles {
  uint16_t entry[128] = {};

  constexpr FoldedTwiddles() {
    for (int s = 0; s < MlKemRing::kStages; s++) {
      for (int i = 0; i < 1 << s; i++) {
        entry[(1 << s) + i] =
            Butterfly::table_entry(MlKemRing::twiddle(false, MlKemRing::log_distance(s), i));
      }
    }
  }
};

template <class Butterfly>
void folded_butterfly(FoldedCoef (&x)[2], const FoldedCursor& at) {
#pragma HLS inline
  static constexpr FoldedTwiddles<Butterfly> kTwiddles;
  const ap_uint<7> lead = Butterfly::kInverse ? 64 >> at.stage.to_uint() : 1 << at.stage.to_uint();
  const ap_uint<7> below =
      Butterfly::kInverse ? 63 >> at.stage.to_uint() : ~(~0U << at.stage.to_uint());
  Butterfly::apply(x, kTwiddles.entry[ap_uint<7>(lead | (below & at.step >> 1)).to_uint()]);
}

// Turns (a0, b0), (a1, b1) into (a0, a1), (b0, b1), a step later.
class Transposer {
  FoldedCoef last_a_ = 0, last_b_ = 0, earlier_b_ = 0;

 public:
  PackedPair next(const FoldedCoef& a, const FoldedCoef& b, bool is_odd) {
#pragma HLS inline
    const PackedPair result = is_odd ? join(a, last_a_) : join(last_b_, earlier_b_);
    earlier_b_ = last_b_;
    last_a_ = a;
    last_b_ = b;
    return result;
  }
};

// Gives each stage its operands: a new polynomial, and then the results of the stage before.
template <class Tag>
void fill_halves(PackedPairs& in, PackedPairs& again, PackedPairs& low, PackedPairs& high) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local FoldedCursor at;
#pragma HLS reset variable = at
  const PackedPair pair = at.stage == 0 ? in.read() : again.read();
  if (at.in_high_half()) {
    high.write(pair);
  } else {
    low.write(pair);
  }
  at.advance();
}

// Results are written a step late, so a polynomial ends with a step that only writes.
template <class Tag>
void forward_butterflies(PackedPairs& low, PackedPairs& high, PackedPairs& again,
                         PackedPairs& out) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local FoldedCursor at;
#pragma HLS reset variable = at
  static hls_thread_local Transposer results;
#pragma HLS reset variable = results
  static hls_thread_local FoldedCoef second_a = 0, second_b = 0;
  static hls_thread_local Flag flushing = 0, writes = 0, writes_out = 0;

  FoldedCoef x[2] = {second_a, second_b};
  if (!at.is_odd() && !flushing) {
    const PackedPair a = low.read(), b = high.read();
    x[0] = half_of(a, 0);
    x[1] = half_of(b, 0);
    second_a = half_of(a, 1);
    second_b = half_of(b, 1);
  }
  folded_butterfly<CooleyTukey<MlKemRing::kModulus>>(x, at);
  const PackedPair pair = results.next(x[0], x[1], at.is_odd());
  if (writes && writes_out) out.write(pair);
  if (writes && !writes_out) again.write(pair);
  writes = !flushing;
  writes_out = at.in_last_stage();
  flushing = !flushing && at.advance();
}

// The forward one in reverse. Operands are used a step late, so a polynomial ends with a step that
// reads nothing.
template <class Tag>
void inverse_butterflies(PackedPairs& in, PackedPairs& again, PackedPairs& low, PackedPairs& high) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local FoldedCursor at, before;
#pragma HLS reset variable = at
#pragma HLS reset variable = before
  static hls_thread_local Transposer operands;
#pragma HLS reset variable = operands
  static hls_thread_local FoldedCoef first_a = 0, first_b = 0;
  static hls_thread_local Flag flushing = 0;

  PackedPair pair = 0;
  if (!flushing) pair = at.stage == 0 ? in.read() : again.read();
  const PackedPair both = operands.next(half_of(pair, 0), half_of(pair, 1), at.is_odd());
  FoldedCoef x[2] = {half_of(both, 0), half_of(both, 1)};
  folded_butterfly<GentlemanSande<MlKemRing::kModulus>>(x, before);
  if (before.is_odd()) {
    low.write(join(x[0], first_a));
    high.write(join(x[1], first_b));
  }
  first_a = x[0];
  first_b = x[1];
  before = at;
  flushing = !flushing && at.advance();
}

// Takes each stage's results to the next stage, and the last one's out.
template <class Tag>
void drain_halves(PackedPairs& low, PackedPairs& high, PackedPairs& again, PackedPairs& out) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local FoldedCursor at;
#pragma HLS reset variable = at
  const PackedPair pair = at.in_high_half() ? high.read() : low.read();
  if (at.in_last_stage()) {
    out.write(pair);
  } else {
    again.write(pair);
  }
  at.advance();
}

// @kernel NTT
template <class Tag>
void folded_ntt(PackedPairs& in, PackedPairs& out) {
#pragma HLS dataflow
  hls_thread_local HalfPolynomial low("low"), high("high");
  hls_thread_local hls::stream<PackedPair, 4> again("again");
  hls_thread_local hls::task fill(fill_halves<Tag>, in, again, low, high);
  hls_thread_local hls::task butterflies(forward_butterflies<Tag>, low, high, again, out);
}

// @kernel Inverse NTT
template <class Tag>
void folded_inverse_ntt(PackedPairs& in, PackedPairs& out) {
#pragma HLS dataflow
  hls_thread_local HalfPolynomial low("low"), high("high");
  hls_thread_local hls::stream<PackedPair, 4> again("again");
  hls_thread_local hls::task butterflies(inverse_butterflies<Tag>, in, again, low, high);
  hls_thread_local hls::task drain(drain_halves<Tag>, low, high, again, out);
}

}  // namespace pqk

#endif
