// Keccak-f[1600] at a round a cycle, with a buffer that turns its blocks into words (FIPS 202).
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

using KeccakState = Word[kKeccakLanes];  // lane (x, y) is at x + 5 y

// Lanes with the parities of their columns.
struct KeccakTerm {
  KeccakState lanes;
  Word parity[5];

  void clear() {
#pragma HLS inline
    for (Word& lane : lanes) lane = 0;
    for (Word& column : parity) column = 0;
  }
  void set(const KeccakState& from) {
#pragma HLS inline
    for (int i = 0; i < kKeccakLanes; i++) lanes[i] = from[i];
    for (int x = 0; x < 5; x++) {
      parity[x] = from[x] ^ from[x + 5] ^ from[x + 10] ^ from[x + 15] ^ from[x + 20];
    }
  }
};

// A round (section 3.3) of the state a ^ b. Theta is linear, so the sum can wait for theta's own
// LUTs, which have inputs to spare. Forming it first would cost a LUT a bit.
inline void keccak_round(const KeccakTerm& a, const KeccakTerm& b, const ap_uint<5>& round,
                         KeccakState& out) {
#pragma HLS inline
  static constexpr KeccakTables kTables;
#pragma HLS array_partition variable = kTables.round_constant complete
#pragma HLS array_partition variable = kTables.rotation complete
  Word parity[5], moved[kKeccakLanes];
#pragma HLS array_partition variable = parity complete
#pragma HLS array_partition variable = moved complete
  for (int x = 0; x < 5; x++) parity[x] = a.parity[x] ^ b.parity[x];
  for (int x = 0; x < 5; x++) {
    const Word theta = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
    for (int y = 0; y < 5; y++) {
      const int at = x + 5 * y;
      moved[y + 5 * ((2 * x + 3 * y) % 5)] =
          rotate_left(a.lanes[at] ^ b.lanes[at] ^ theta, kTables.rotation[at]);
    }
  }
  for (int row = 0; row < kKeccakLanes; row += 5) {
    for (int x = 0; x < 5; x++) {
      out[row + x] = moved[row + x] ^ (~moved[row + (x + 1) % 5] & moved[row + (x + 2) % 5]);
    }
  }
  out[0] ^= Word(kTables.round_constant[round.to_uint()]);
}

// Holds the first lanes of a permuted state, and writes them in at most Lanes + 1 steps.
template <int Lanes>
class Squeezer {
 public:
  bool is_busy() const { return busy_; }

  // `words` is at least 1.
  void load(const KeccakState& state, const LaneCount& words) {
#pragma HLS inline
    for (int i = 0; i < Lanes; i++) lanes_[i] = state[i];
    next_ = 0;
    end_ = words;
    busy_ = 1;
  }

  // Choosing in two steps, first within groups of four, takes half the LUTs.
  void step(Words& out) {
#pragma HLS inline
#pragma HLS array_partition variable = lanes_ complete
#pragma HLS array_partition variable = chosen_ complete
    if (busy_ && next_ != 0) out.write(chosen_[group_.to_uint()]);
    for (int g = 0; g < kGroups; g++) {
      Word four[4];
      for (int i = 0; i < 4; i++) four[i] = lanes_[smaller(4 * g + i, Lanes - 1)];
      chosen_[g] = four[next_.to_uint() % 4];
    }
    if (!busy_) return;
    group_ = next_ >> 2;
    busy_ = next_ != end_;
    next_++;
  }

 private:
  static constexpr int kGroups = (Lanes + 3) / 4;
  Word lanes_[Lanes] = {}, chosen_[kGroups] = {};
  LaneCount next_ = 0, end_ = 0;
  ap_uint<3> group_ = 0;
  Flag busy_ = 0;
};

// Permutes once for each Format::Block, and meanwhile writes the result of the one before. A block
// has
//   fresh                    whether to clear the state first
//   Format::absorbs(block)   whether to xor in Format::lane(block, i)
//   words                    how many lanes of the result to write; 0 while absorbing
template <class Format, int OutLanes>
class KeccakCore {
 public:
  // Whether this step is a first round, and so uses its block.
  bool takes_block() const { return starting_; }
  bool has_work() const { return running_ || finished_ || squeezer_.is_busy(); }

  void step(const typename Format::Block& block, Words& out) {
#pragma HLS inline
#pragma HLS array_partition variable = state_ complete
    squeezer_.step(out);
    if (finished_) squeezer_.load(state_, wanted_);
    if (starting_) wanted_ = block.words;

    KeccakState lanes, permuted;
    KeccakTerm kept, absorbed;
#pragma HLS array_partition variable = lanes complete
#pragma HLS array_partition variable = permuted complete
    for (int i = 0; i < kKeccakLanes; i++) lanes[i] = Format::lane(block, i);
    absorbed.clear();
    if (starting_ && Format::absorbs(block)) absorbed.set(lanes);
    kept.set(state_);
    if (starting_ && block.fresh) kept.clear();
    keccak_round(kept, absorbed, round_, permuted);

    const bool last_round = round_ == kKeccakRounds - 1;
    finished_ = last_round && wanted_ != 0;
    starting_ = 0;
    if (!running_) return;
    for (int i = 0; i < kKeccakLanes; i++) state_[i] = permuted[i];
    round_ = last_round ? 0 : round_.to_int() + 1;
    running_ = !last_round;
  }

  // Makes the next step a first round, unless a permutation is under way. Deciding a step ahead
  // lets flip-flops drive the wide selects.
  void start_when_free() {
#pragma HLS inline
    starting_ = !running_;
    running_ = 1;
  }

 private:
  KeccakState state_ = {};
  Squeezer<OutLanes> squeezer_;
  ap_uint<5> round_ = 0;
  LaneCount wanted_ = 0;
  Flag starting_ = 0, running_ = 0, finished_ = 0;
};

// It waits for a block only when it has nothing left to write, so a lone block comes out.
// @kernel Keccak, ...
template <class Format, int OutLanes, class Tag>
void keccak_core(hls::stream<typename Format::Block>& blocks, Words& out) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local KeccakCore<Format, OutLanes> core;
#pragma HLS reset variable = core

  const bool block_waits = !blocks.empty();
  typename Format::Block block = {};
  if (core.takes_block()) block = blocks.read();
  core.step(block, out);
  if (block_waits || !core.has_work()) core.start_when_free();
}

// A core's rounds wait while its output is full. A stream of this depth takes a block at once.
constexpr int kSqueezedDepth = kShake128Rate;

template <class Format, int OutLanes, class Tag>
void keccak(hls::stream<typename Format::Block>& blocks, hls::stream<Word>& words) {
#pragma HLS dataflow
  hls_thread_local hls::task core(keccak_core<Format, OutLanes, Tag>, blocks, words);
}

}  // namespace pqk

#endif
