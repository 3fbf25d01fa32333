// One sponge for the programs' hashes, the noise and the matrix. They take turns in the order of
// the programs, so there is no arbiter.
#ifndef PYNQKEM_HLS_MLKEM_SHARED_SPONGE_HPP
#define PYNQKEM_HLS_MLKEM_SHARED_SPONGE_HPP

#include "engines/mlkem/matrix.hpp"
#include "kernels/serial_sponge.hpp"

namespace pqk {
namespace mlkem {

enum Customer { kProgram, kNoise, kMatrix };
using Turn = ap_uint<2>;  // a Customer

// Passes on the programs' hashes. One with no digest stands for the next job's noise, and then its
// matrix. An entry that falls short keeps the sponge for as many chunks as it needs.
class SpongeTurns {
 public:
  void step(hls::stream<HashRequest>& hashes, Words& to_hash, hls::stream<Command>& commands,
            Words& noise_seed, Words& matrix_seed, hls::stream<Flag>& verdicts,
            hls::stream<HashRequest>& requests, Words& message, hls::stream<Turn>& turns) {
#pragma HLS inline
    HashRequest request = own_request();
    Turn turn = in_matrix_ ? kMatrix : kNoise;
    bool asks = phase_ == kAsk;
    const bool sends = phase_ == kPassOn || phase_ == kSeed || phase_ == kDomain;
    Word word = 0;
    switch (phase_.to_uint()) {
      case kNextHash:
        request = hashes.read();
        turn = kProgram;
        asks = take_hash(request);
        break;
      case kPassOn:
        word = pass_on(to_hash);
        break;
      case kNextJob:
        start_job(commands.read());
        break;
      case kAsk:
        phase_ = resumes_ ? kVerdict : kSeed;
        break;
      case kSeed:
        word = next_seed_word(noise_seed, matrix_seed);
        break;
      case kDomain:
        word = next_domain();
        break;
      case kVerdict:
        resumes_ = verdicts.read();
        if (!resumes_) entry_ = entry_.next(command_);
        phase_ = kNextEntry;
        break;
      default:
        phase_ = entry_.is_past_end(command_) ? kNextHash : kAsk;
    }
    if (asks) {
      requests.write(request);
      turns.write(turn);
    }
    if (sends) message.write(word);
  }

 private:
  enum Phase { kNextHash, kPassOn, kNextJob, kAsk, kSeed, kDomain, kVerdict, kNextEntry };

  // Returns whether it is a hash to pass on.
  bool take_hash(const HashRequest& request) {
#pragma HLS inline
    const bool is_hash = request.digest_words != 0;
    bytes_left_ = request.message_bytes;
    if (bytes_left_ != 0) phase_ = kPassOn;
    if (!is_hash) phase_ = kNextJob;
    return is_hash;
  }

  Word pass_on(Words& to_hash) {
#pragma HLS inline
    // At most 8 bytes, tested with no long carry chain.
    if ((bytes_left_ >> 4) == 0 && ap_uint<4>(bytes_left_) <= 8) phase_ = kNextHash;
    bytes_left_ -= 8;
    return to_hash.read();
  }

  void start_job(const Command& command) {
#pragma HLS inline
    command_ = command;
    nonce_ = 0;
    entry_ = MatrixEntry();
    in_matrix_ = has_seed_ = 0;
    phase_ = kAsk;
  }

  // A chunk of SHAKE128(rho || j || i), or the 8 eta words of SHAKE256(seed || nonce).
  HashRequest own_request() const {
#pragma HLS inline
    if (in_matrix_) return {PQK_SHAKE128, 0, 0, 34, kChunkBlocks * kShake128Rate, resumes_};
    return {PQK_SHAKE256, 0, 0, 33, command_.has_eta_3(nonce_) ? 24 : 16, 0};
  }

  Word next_seed_word(Words& noise_seed, Words& matrix_seed) {
#pragma HLS inline
#pragma HLS array_partition variable = seed_ complete
    Word word = seed_[0];
    if (!has_seed_) word = in_matrix_ ? matrix_seed.read() : noise_seed.read();
    shift_in(seed_, word);
    if (seed_word_ == kSeedWords - 1) phase_ = kDomain;
    seed_word_++;
    return word;
  }

  // The bytes after the seed. The matrix follows the last nonce.
  ap_uint<16> next_domain() {
#pragma HLS inline
    const ap_uint<16> domain = in_matrix_ ? entry_.domain(command_) : ap_uint<16>(nonce_);
    const bool ends_noise = !in_matrix_ && nonce_ == command_.last_nonce();
    phase_ = in_matrix_ ? kVerdict : kAsk;
    has_seed_ = !ends_noise;
    if (ends_noise) in_matrix_ = 1;
    nonce_++;
    return domain;
  }

  ap_uint<3> phase_ = kNextHash;
  MessageBytes bytes_left_ = 0;
  Command command_ = {0, 0, 0};
  Word seed_[kSeedWords] = {};  // a ring, which turns once for each use
  ap_uint<2> seed_word_ = 0;
  Count nonce_ = 0;
  MatrixEntry entry_;
  Flag in_matrix_ = 0, has_seed_ = 0, resumes_ = 0;
};

// @kernel Control
template <class Tag>
void take_turns(hls::stream<HashRequest>& hashes, Words& to_hash, hls::stream<Command>& commands,
                Words& noise_seed, Words& matrix_seed, hls::stream<Flag>& verdicts,
                hls::stream<HashRequest>& requests, Words& message, hls::stream<Turn>& turns) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local SpongeTurns order;
#pragma HLS reset variable = order
  order.step(hashes, to_hash, commands, noise_seed, matrix_seed, verdicts, requests, message,
             turns);
}

// @kernel Packing
template <class Tag>
void deal_digests(hls::stream<Turn>& turns, hls::stream<DigestWord>& squeezed, Words& digest,
                  Words& noise_words, Words& matrix_words) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Turn turn = kProgram;
  static hls_thread_local Flag busy = 0;

  if (!busy) turn = turns.read();
  const DigestWord item = squeezed.read();
  if (turn == kProgram) digest.write(item.word);
  if (turn == kNoise) noise_words.write(item.word);
  if (turn == kMatrix) matrix_words.write(item.word);
  busy = !item.last;
}

// The matrix is made while the noise passes the NTT. A block RAM's last places are for the steps
// in flight.
using PairMatrixStream = hls::stream<Group<2>, kLargestRank * kLargestRank * kPolynomialPairs - 16>;

template <class Tag>
void shared_sponge(hls::stream<HashRequest>& hashes, Words& to_hash, Words& digest,
                   hls::stream<Command>& commands, Words& noise_seed, Words& matrix_seed,
                   Words& noise_words, hls::stream<Group<2>>& a) {
#pragma HLS dataflow
  hls_thread_local hls::stream<HashRequest, 1> sponge_requests("sponge_requests");
  hls_thread_local hls::stream<Word, 1> sponge_message("sponge_message"),
      matrix_words("matrix_words");
  hls_thread_local hls::stream<Turn, 4> turns("turns");
  hls_thread_local hls::stream<DigestWord, kSqueezedDepth> squeezed("squeezed");
  hls_thread_local hls::stream<Group<2>, 2> candidates("candidates");
  hls_thread_local hls::stream<Flag, 1> verdicts("verdicts");

  hls_thread_local hls::task order(take_turns<Tag>, hashes, to_hash, commands, noise_seed,
                                   matrix_seed, verdicts, sponge_requests, sponge_message, turns);
  serial_sponge<Tag>(sponge_requests, sponge_message, squeezed);
  hls_thread_local hls::task deal(deal_digests<Tag>, turns, squeezed, digest, noise_words,
                                  matrix_words);
  hls_thread_local hls::task split(unpack<64, Group<2>::width, Part<Tag, 1>>, matrix_words,
                                   candidates);
  hls_thread_local hls::task sample(
      uniform_sample_pairs<kQ, GroupNumber<2>::width, 2 * kChunkQuads, Tag>, candidates, a,
      verdicts);
}

}  // namespace mlkem
}  // namespace pqk

#endif
