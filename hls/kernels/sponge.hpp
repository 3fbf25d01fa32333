// SHAKE and SHA-3 of messages of any length, at 24 cycles a block.
#ifndef PYNQKEM_HLS_SPONGE_HPP
#define PYNQKEM_HLS_SPONGE_HPP

#include "common/job_format.h"
#include "kernels/keccak.hpp"

namespace pqk {

using MessageBytes = ap_uint<bits_for(PQK_HASH_MAX_MESSAGE_BYTES + 1)>;

// The message follows on its own stream, in whole words. Bytes past its end are ignored.
struct HashRequest {
  ap_uint<2> function;  // a pqk_hash_function
  Flag prefixed;        // whether `prefix` goes in front of the message
  ap_uint<8> prefix;
  MessageBytes message_bytes;
  ap_uint<16> digest_words;  // at least 1
  // Goes on with the last digest, which was whole blocks of SHAKE128. There is no message.
  Flag resumes = 0;
};

// A lane of a padded block. Every block has kShake128Rate of them, whatever its rate.
struct PaddedLane {
  Word word;
  Flag fresh;  // the block is the first of its message
  Flag ends_block;
  // At the end of a block: the lanes of its result to write, and whether those are the last.
  LaneCount words;
  Flag ends_digest;
};

struct PaddedBlocks {
  struct Block {
    Word lanes[kShake128Rate];
    Flag fresh;
    LaneCount words;
  };
  static bool absorbs(const Block& /*block*/) { return true; }
  static Word lane(const Block& block, int i) {
#pragma HLS inline
    return i < kShake128Rate ? block.lanes[i] : Word(0);
  }
};

// The offset goes into the table, and so costs no adder.
inline LaneCount rate_of(const ap_uint<2>& function, int offset = 0) {
#pragma HLS inline
  if (function == PQK_SHAKE128) return kShake128Rate + offset;
  return function == PQK_SHA3_512 ? kSha3_512Rate + offset : kShake256Rate + offset;
}

// The first `bytes` bytes of a word, then the suffix, then zeros.
inline Word end_message(const Word& word, const ap_uint<3>& bytes, const ap_uint<8>& suffix) {
#pragma HLS inline
  Word result = 0;
  for (int i = 0; i < 8; i++) {
    if (i <= bytes) result.range(8 * i + 7, 8 * i) = i == bytes ? suffix : bits_at<8>(word, 8 * i);
  }
  return result;
}

// A message as words, with its prefix and its suffix.
class MessageReader {
 public:
  bool has_ended() const { return ended_; }

  void start(const HashRequest& request) {
#pragma HLS inline
    bytes_past_ = request.message_bytes + ap_int<4>(request.prefixed ? -7 : -8);
    carried_ = request.prefix;
    prefixed_ = request.prefixed;
    ended_ = request.resumes;
  }

  Word next(Words& message, const ap_uint<8>& suffix) {
#pragma HLS inline
    const ap_uint<3> tail = bytes_past_;
    ended_ = bytes_past_[MessageBytes::width];
    Word word = 0;
    if (!ended_ || tail > prefixed_) word = message.read();
    const ap_uint<8> top = word >> 56;
    if (prefixed_) word = join(ap_uint<56>(word), carried_);
    carried_ = top;
    bytes_past_ -= 8;
    return ended_ ? end_message(word, tail, suffix) : word;
  }

 private:
  // The bytes that are left, with the carried one, less 8: negative at the word with the suffix.
  ap_int<MessageBytes::width + 1> bytes_past_ = 0;
  ap_uint<8> carried_ = 0;
  Flag prefixed_ = 0, ended_ = 0;
};

// Writes a lane a step. Once the message has ended, blocks of zeros squeeze the rest of the digest.
template <class Tag>
void sponge_pad(hls::stream<HashRequest>& requests, hls::stream<Word>& message,
                hls::stream<PaddedLane>& padded) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local MessageReader reader;
#pragma HLS reset variable = reader
  static hls_thread_local ap_uint<16> digest_left = 0;
  static hls_thread_local ap_uint<2> function = 0;
  static hls_thread_local LaneCount lane = 0;
  static hls_thread_local Flag busy = 0, fresh = 0, in_rate = 0, closed = 0, last_block = 0;

  if (!busy) {
    const HashRequest request = requests.read();
    reader.start(request);
    function = request.function;
    digest_left = request.digest_words;
    busy = in_rate = 1;
    fresh = !request.resumes;
    closed = request.resumes;
    return;
  }

  const int suffix = function >= PQK_SHA3_256 ? kSha3Suffix : kShakeSuffix;
  Word word = 0;
  if (in_rate && !reader.has_ended()) word = reader.next(message, suffix);
  const bool ended = reader.has_ended(), ends_digest = ended && last_block;
  const bool ends_rate = lane == rate_of(function, -1), ends_block = lane == kShake128Rate - 1;
  if (ends_rate && ended && !closed) {
    word |= Word(kLastPadBit);
    closed = 1;
  }

  const LaneCount rate = rate_of(function), words = last_block ? LaneCount(digest_left) : rate;
  padded.write({word, fresh, ends_block, ended ? words : LaneCount(0), ends_digest});
  last_block = digest_left <= rate;  // a step late, which is soon enough
  in_rate = ends_block || (in_rate && !ends_rate);
  lane++;
  if (!ends_block) return;
  if (ended) digest_left -= rate;
  busy = !ends_digest;
  fresh = 0;
  lane = 0;
}

// Shifts in the next block while it permutes. It waits for a lane only when it has nothing else to
// do.
template <class Tag>
void sponge_core(hls::stream<PaddedLane>& padded, Words& digest) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local KeccakCore<PaddedBlocks, kShake128Rate> core;
#pragma HLS reset variable = core
  static hls_thread_local PaddedBlocks::Block block = {};
#pragma HLS reset variable = block
#pragma HLS array_partition variable = block.lanes complete
  static hls_thread_local Flag whole = 0;

  const bool takes_lane = !whole && (!padded.empty() || !core.has_work());
  PaddedLane lane = {0, 0, 0, 0, 0};
  if (takes_lane) lane = padded.read();
  if (core.takes_block()) whole = 0;
  core.step(block, digest);
  if (takes_lane) {
    shift_in(block.lanes, lane.word);
    block.fresh = lane.fresh;
    block.words = lane.words;
    whole = lane.ends_block;
  }
  if (whole) core.start_when_free();
}

// @kernel Keccak, hashes
template <class Tag>
void sponge(hls::stream<HashRequest>& requests, hls::stream<Word>& message,
            hls::stream<Word>& digest) {
#pragma HLS dataflow
  hls_thread_local hls::stream<PaddedLane, 16> padded("padded");
  hls_thread_local hls::task pad(sponge_pad<Tag>, requests, message, padded);
  hls_thread_local hls::task core(sponge_core<Tag>, padded, digest);
}

}  // namespace pqk

#endif
