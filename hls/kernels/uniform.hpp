// The uniform sampler: rejection sampling modulo Q, four or two candidates a cycle.
#ifndef PYNQKEM_HLS_UNIFORM_HPP
#define PYNQKEM_HLS_UNIFORM_HPP

#include "common/modular.hpp"

namespace pqk {

constexpr int kUniformLanes = 4;

// The length of a run, in groups of four coefficients. At least 1.
using RunLength = ap_uint<9>;

struct Run {
  RunLength groups;
  // The chunk after this run's first was sent for the next run, without waiting for a verdict. It
  // is dropped if the first falls short.
  Flag overtaken;
};

// x mod Q for x below Multiple * Q, by taking off halving multiples of Q.
template <int Q, int Multiple, int Bits>
typename Modular<Q>::Coef residue(ap_uint<Bits> x) {
#pragma HLS inline
  for (int step = (1 << bits_for(Multiple - 1)) / 2 * Q; Multiple > 1 && step >= Q; step /= 2) {
    const ap_int<Bits + 1> less = x - ap_uint<Bits>(step);
    if (!less[Bits]) x = less;
  }
  return x;
}

// Keeps the Bits-bit candidates that are below the largest multiple of Q, and writes their residues
// four at a time, the first lowest.
//
// Candidates come in chunks of ChunkItems items, and each chunk gets one verdict: 1 asks for more
// of the same run; 0 says that the run is complete, and the rest of the chunk is dropped. So a run
// may take any number of chunks. The verdicts depend on the candidates, which must not be secret.
// @kernel Uniform sampler
template <int Q, int Bits, int ChunkItems, class Tag>
void uniform_sample(hls::stream<Run>& runs, hls::stream<ap_uint<kUniformLanes * Bits>>& in,
                    hls::stream<ap_uint<kUniformLanes * Modular<Q>::kBits>>& out,
                    hls::stream<Flag>& verdicts) {
#pragma HLS pipeline II = 1 style = flp
  constexpr int kMultiple = (1 << Bits) / Q, kCoefBits = Modular<Q>::kBits;
  static hls_thread_local ap_uint<Bits> held[kUniformLanes];
#pragma HLS array_partition variable = held complete
  static hls_thread_local ap_uint<2> held_count = 0;
  static hls_thread_local ap_uint<bits_for(ChunkItems - 1)> position = 0;
  static hls_thread_local Run run = {0, 0};
#pragma HLS reset variable = run
  static hls_thread_local Flag dropping = 0;

  const ap_uint<kUniformLanes * Bits> item = in.read();
  if (position == 0 && run.groups == 0) run = runs.read();
  const bool chunk_ends = position == ChunkItems - 1;
  position = chunk_ends ? 0 : position.to_int() + 1;
  if (dropping || run.groups == 0) {
    if (chunk_ends) dropping = 0;
    return;
  }

  // Kept candidates take the places after the held ones, wrapping round into the next group.
  ap_uint<Bits> candidates[kUniformLanes];
  ap_uint<2> taker[kUniformLanes] = {0, 0, 0, 0};
#pragma HLS array_partition variable = candidates complete
#pragma HLS array_partition variable = taker complete
  ap_uint<3> kept = 0;
  for (int i = 0; i < kUniformLanes; i++) {
    candidates[i] = bits_at<Bits>(item, Bits * i);
    taker[ap_uint<2>(kept).to_uint()] = i;
    kept += Flag(candidates[i] < kMultiple * Q);
  }
  ap_uint<kUniformLanes * kCoefBits> group = 0;
  const ap_uint<3> total = held_count + kept;
  const bool complete = total[2];
  for (int place = 0; place < kUniformLanes; place++) {
    const ap_uint<2> rank = place - held_count;
    const ap_uint<Bits> arriving = candidates[taker[rank.to_uint()].to_uint()];
    const bool occupied = place < held_count;
    group.range(kCoefBits * place + kCoefBits - 1, kCoefBits * place) =
        residue<Q, kMultiple, Bits>(occupied ? held[place] : arriving);
    if (complete || !occupied) held[place] = arriving;
  }

  const bool run_ends = complete && run.groups == 1;
  if (complete) {
    out.write(group);
    run.groups--;
  }
  held_count = run_ends ? ap_uint<2>(0) : ap_uint<2>(total);
  if (run_ends || chunk_ends) verdicts.write(!run_ends);
  if (chunk_ends && !run_ends) {
    dropping = run.overtaken;
    run.overtaken = 0;
  }
}

// The same for two candidates a step that are as wide as Q, and runs of 2^RunBits pairs. A verdict
// comes at the end of its chunk, and no chunk may overtake it.
// @kernel Uniform sampler
template <int Q, int RunBits, int ChunkItems, class Tag>
void uniform_sample_pairs(hls::stream<ap_uint<2 * Modular<Q>::kBits>>& in,
                          hls::stream<ap_uint<2 * Modular<Q>::kBits>>& out,
                          hls::stream<Flag>& verdicts) {
#pragma HLS pipeline II = 1 style = flp
  using Coef = typename Modular<Q>::Coef;
  static hls_thread_local Coef held = 0;
  static hls_thread_local ap_uint<RunBits> pairs = 0;
  static hls_thread_local ap_uint<bits_for(ChunkItems - 1)> position = 0;
  static hls_thread_local Flag holding = 0, dropping = 0;

  const auto item = in.read();
  const Coef first = item, second = item >> Modular<Q>::kBits;
  const bool keeps_first = first < Q, keeps_second = second < Q;
  const bool chunk_ends = position == ChunkItems - 1;
  position = chunk_ends ? 0 : position.to_int() + 1;

  const bool complete =
      !dropping && (holding ? keeps_first || keeps_second : keeps_first && keeps_second);
  const bool run_ends = complete && pairs == (1 << RunBits) - 1;
  if (complete) {
    out.write(join(holding && keeps_first ? first : second, holding ? held : first));
    pairs++;
  }
  if (chunk_ends) verdicts.write(!dropping && !run_ends);
  if (keeps_first || keeps_second) held = keeps_second ? second : first;
  holding = !dropping && !run_ends && (holding != 0) != (keeps_first != keeps_second);
  dropping = (dropping || run_ends) && !chunk_ends;
}

}  // namespace pqk

#endif
