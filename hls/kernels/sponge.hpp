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

inline LaneCount rate_of(const ap_uint<2>& function) {
#pragma HLS inline
  if (function == PQK_SHAKE128) return kShake128Rate;
  return function == PQK_SHA3_512 ? kSha3_512Rate : kShake256Rate;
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

// Shifts in a lane a step, 21 for every block whatever the rate, so that the buffer needs no
// multiplexer. Once the message has ended, blocks of zeros squeeze the rest of the digest.
template <class Tag>
void sponge_pad(hls::stream<HashRequest>& requests, hls::stream<Word>& message,
                hls::stream<PaddedBlocks::Block>& blocks) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Word lanes[kShake128Rate - 1];
#pragma HLS array_partition variable = lanes complete
  static hls_thread_local LaneCount lane = 0, rate = 0;
  static hls_thread_local MessageBytes bytes_left = 0;  // with the carried byte
  static hls_thread_local ap_uint<16> digest_left = 0;
  static hls_thread_local ap_uint<8> carried = 0;
  static hls_thread_local Flag busy = 0, prefixed = 0, sha3 = 0, fresh = 0, ended = 0, closed = 0;

  if (!busy) {
    const HashRequest request = requests.read();
    rate = rate_of(request.function);
    sha3 = request.function >= PQK_SHA3_256;
    prefixed = request.prefixed;
    carried = request.prefix;
    bytes_left = request.message_bytes + request.prefixed;
    digest_left = request.digest_words;
    busy = fresh = 1;
    ended = closed = 0;
    return;
  }

  Word word = 0;
  if (lane < rate && !ended) {
    if (bytes_left > prefixed) word = message.read();
    const ap_uint<8> top = word >> 56;
    if (prefixed) word = join(ap_uint<56>(word), carried);
    carried = top;
    ended = bytes_left < 8;
    if (ended) word = end_message(word, bytes_left, sha3 ? kSha3Suffix : kShakeSuffix);
    bytes_left -= 8;
  }
  if (ended && !closed && lane + 1 == rate) {
    word |= Word(kLastPadBit);
    closed = 1;
  }

  PaddedBlocks::Block block;
  for (int i = 0; i < kShake128Rate - 1; i++) block.lanes[i] = lanes[i];
  block.lanes[kShake128Rate - 1] = word;
  for (int i = 0; i < kShake128Rate - 1; i++) lanes[i] = block.lanes[i + 1];
  if (lane != kShake128Rate - 1) {
    lane++;
    return;
  }

  const bool finished = digest_left <= rate;
  block.fresh = fresh;
  block.words = 0;
  if (ended) {
    block.words = finished ? LaneCount(digest_left) : rate;
    digest_left -= rate;
    busy = !finished;
  }
  blocks.write(block);
  lane = 0;
  fresh = 0;
}

template <class Tag>
void sponge(hls::stream<HashRequest>& requests, hls::stream<Word>& message,
            hls::stream<Word>& digest) {
#pragma HLS dataflow
  hls_thread_local hls::stream<PaddedBlocks::Block, 1> padded("padded");
  hls_thread_local hls::task pad(sponge_pad<Tag>, requests, message, padded);
  keccak<PaddedBlocks, kShake128Rate, Tag>(padded, digest);
}

}  // namespace pqk

#endif
