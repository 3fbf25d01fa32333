// The smallest sponge: it has no buffer, and shifts lanes in and out through the state itself. A
// block takes 21 cycles for that and 24 for the rounds.
#ifndef PYNQKEM_HLS_SERIAL_SPONGE_HPP
#define PYNQKEM_HLS_SERIAL_SPONGE_HPP

#include "kernels/sponge.hpp"

namespace pqk {

struct DigestWord {
  Word word;
  Flag last;
};

// The first 21 lanes are a ring. One turn of it writes the last result and absorbs the next block.
// A digest's last words come out in a turn of their own, which stops when they are out.
template <class Tag>
void serial_sponge_core(hls::stream<PaddedLane>& padded, hls::stream<DigestWord>& digest) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local KeccakState state;
#pragma HLS array_partition variable = state complete
  static hls_thread_local ap_uint<5> round = 0;
  static hls_thread_local LaneCount to_write = 0;
  static hls_thread_local Flag permuting = 0, last_turn = 0;

  if (permuting) {
    KeccakState permuted;
    KeccakTerm kept, nothing;
#pragma HLS array_partition variable = permuted complete
    kept.set(state);
    nothing.clear();
    keccak_round(kept, nothing, round, permuted);
    for (int i = 0; i < kKeccakLanes; i++) state[i] = permuted[i];
    permuting = round != kKeccakRounds - 1;
    round = permuting ? round.to_int() + 1 : 0;
    return;
  }

  PaddedLane lane = {0, 0, 0, 0, 0};
  if (!last_turn) lane = padded.read();
  const Word first = state[0];
  for (int i = 0; i < kKeccakLanes; i++) {
    if (i < kShake128Rate - 1) state[i] = state[i + 1];
    if (i == kShake128Rate - 1) state[i] = lane.fresh ? lane.word : Word(first ^ lane.word);
    if (i >= kShake128Rate && lane.fresh) state[i] = 0;
  }
  if (to_write != 0) {
    digest.write({first, last_turn && to_write == 1});
    if (to_write == 1) last_turn = 0;
    to_write--;
  }
  if (lane.ends_block) {
    permuting = 1;
    to_write = lane.words;
    last_turn = lane.ends_digest;
  }
}

// @kernel Keccak, shared
template <class Tag>
void serial_sponge(hls::stream<HashRequest>& requests, Words& message,
                   hls::stream<DigestWord>& digest) {
#pragma HLS dataflow
  hls_thread_local hls::stream<PaddedLane, 16> padded("padded");
  hls_thread_local hls::task pad(sponge_pad<Tag>, requests, message, padded);
  hls_thread_local hls::task core(serial_sponge_core<Tag>, padded, digest);
}

}  // namespace pqk

#endif
