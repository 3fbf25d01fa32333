// Keccak-f[1600] at a round a cycle, and the buffer that turns its blocks into words (FIPS 202).
#ifndef PYNQKEM_HLS_KECCAK_HPP
#define PYNQKEM_HLS_KECCAK_HPP

#include "common/types.hpp"

namespace pqk {

constexpr int kKeccakLanes = 25;
constexpr int kKeccakRounds = 24;

// Rates, in lanes.
constexpr int kShake128Rate = 21;
constexpr int kShake256Rate = 17;
constexpr int kSha3_512Rate = 9;

// The byte that follows a message, and the bit that ends its last block (appendix B.2).
constexpr int kShakeSuffix = 0x1F;
constexpr int kSha3Suffix = 0x06;
constexpr uint64_t kLastPadBit = uint64_t{1} << 63;

using LaneCount = ap_uint<5>;

struct KeccakTables {
  uint64_t round_constant[kKeccakRounds] = {};
  int rotation[kKeccakLanes] = {};

  constexpr KeccakTables() {
    int lfsr = 1;  // algorithms 5 and 6
    for (uint64_t& constant : round_constant) {
      for (int j = 0; j < 7; j++) {
        constant |= static_cast<uint64_t>(lfsr & 1) << ((1 << j) - 1);
        lfsr = (lfsr << 1) ^ ((lfsr & 0x80) != 0 ? 0x171 : 0);
      }
    }
    int x = 1, y = 0;  // algorithm 2
    for (int t = 0; t < kKeccakLanes - 1; t++) {
      rotation[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
      const int next_y = (2 * x + 3 * y) % 5;
      x = y;
      y = next_y;
    }
  }
};

inline Word rotate_left(const Word& x, int places) {
#pragma HLS inline
  return x << places | x >> (64 - places);
}

// Section 3.3. Lane (x, y) is at x + 5 y.
inline void keccak_round(const Word (&in)[kKeccakLanes], const ap_uint<5>& round,
                         Word (&out)[kKeccakLanes]) {
#pragma HLS inline
  static constexpr KeccakTables kTables;
  Word parity[5], moved[kKeccakLanes];
#pragma HLS array_partition variable = parity complete
#pragma HLS array_partition variable = moved complete
  for (int x = 0; x < 5; x++) parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
  for (int x = 0; x < 5; x++) {
    const Word theta = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
    for (int y = 0; y < 5; y++) {
      moved[y + 5 * ((2 * x + 3 * y) % 5)] =
          rotate_left(in[x + 5 * y] ^ theta, kTables.rotation[x + 5 * y]);
    }
  }
  for (int row = 0; row < kKeccakLanes; row += 5) {
    for (int x = 0; x < 5; x++) {
      out[row + x] = moved[row + x] ^ (~moved[row + (x + 1) % 5] & moved[row + (x + 2) % 5]);
    }
  }
  out[0] ^= Word(kTables.round_constant[round.to_uint()]);
}

// The first lanes of a permuted state. `words` of them, at least one, are wanted.
template <int Lanes>
struct Squeezed {
  Word lanes[Lanes];
  LaneCount words;
};

// Permutes once for each Format::Block that it reads. A block has
//   fresh                    whether to clear the state first
//   Format::lane(block, i)   what to xor into lane i
//   words                    how many lanes of the result to write; 0 while absorbing
//
// A block is loaded in the same step as the last round of the one before, so each takes 24 cycles.
// If none is waiting, the result is written and that round is held back until one comes: the state
// then needs no path around the round, which would cost a LUT a bit.
template <class Format, int OutLanes, class Tag>
void keccak_core(hls::stream<typename Format::Block>& in, hls::stream<Squeezed<OutLanes>>& out) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Word state[kKeccakLanes];
#pragma HLS array_partition variable = state complete
  static hls_thread_local ap_uint<5> round = kKeccakRounds - 1;
  static hls_thread_local LaneCount owed = 0;

  Word permuted[kKeccakLanes], incoming[kKeccakLanes];
#pragma HLS array_partition variable = permuted complete
#pragma HLS array_partition variable = incoming complete
  keccak_round(state, round, permuted);
  for (Word& lane : incoming) lane = 0;

  const bool last_round = round == kKeccakRounds - 1;
  const bool load = last_round && (owed == 0 || !in.empty());
  bool fresh = false;
  LaneCount wanted = 0;
  if (load) {
    const typename Format::Block block = in.read();
    for (int i = 0; i < kKeccakLanes; i++) incoming[i] = Format::lane(block, i);
    fresh = block.fresh;
    wanted = block.words;
  }
  if (last_round && owed != 0) {
    Squeezed<OutLanes> result;
    for (int i = 0; i < OutLanes; i++) result.lanes[i] = permuted[i];
    result.words = owed;
    out.write(result);
  }
  if (last_round) owed = wanted;
  if (load || !last_round) {
    for (int i = 0; i < kKeccakLanes; i++) state[i] = (fresh ? Word(0) : permuted[i]) ^ incoming[i];
    round = load ? 0 : round.to_int() + 1;
  }
}

// A step to take a block, then a step for each word: at most 22, so it keeps up with the core.
template <int Lanes, class Tag>
void keccak_squeeze(hls::stream<Squeezed<Lanes>>& in, hls::stream<Word>& out) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Word lanes[Lanes];
#pragma HLS array_partition variable = lanes complete
  static hls_thread_local LaneCount next = 0, end = 0;

  if (next == end) {
    const Squeezed<Lanes> block = in.read();
    for (int i = 0; i < Lanes; i++) lanes[i] = block.lanes[i];
    next = 0;
    end = block.words;
  } else {
    out.write(lanes[next.to_uint()]);
    next++;
  }
}

template <class Format, int OutLanes, class Tag>
void keccak(hls::stream<typename Format::Block>& blocks, hls::stream<Word>& words) {
#pragma HLS dataflow
  hls_thread_local hls::stream<Squeezed<OutLanes>, 1> squeezed("squeezed");
  hls_thread_local hls::task core(keccak_core<Format, OutLanes, Tag>, blocks, squeezed);
  hls_thread_local hls::task squeeze(keccak_squeeze<OutLanes, Tag>, squeezed, words);
}

}  // namespace pqk

#endif
