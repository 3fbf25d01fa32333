// BINOMIAL, and SAMPLE: NewHope's noise and GenA from a seed, both on one generator.
#ifndef PYNQKEM_HLS_KERNELS_SAMPLERS_HPP
#define PYNQKEM_HLS_KERNELS_SAMPLERS_HPP

#include "engines/kernels/jobs.hpp"
#include "engines/newhope/sampling.hpp"

namespace pqk {
namespace kernels {

// Four samples of 16 bits each, from the low 8 Eta bits of a word.
template <int Eta>
Word binomial_word(const Word& bits) {
#pragma HLS inline
  Word word = 0;
  for (int i = 0; i < kQuad; i++) {
    const ap_int<16> sample = Binomial<Eta>::sample(bits_at<2 * Eta>(bits, 2 * Eta * i));
    word |= Word(ap_uint<16>(sample)) << (16 * i);
  }
  return word;
}

// @kernel Noise sampler
template <class Tag>
void sample_bytes(hls::stream<Job>& jobs, Words& in, Words& out) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Unpacker<64, 24, 8> unpacker;
#pragma HLS reset variable = unpacker
  static hls_thread_local ap_uint<13> quads_left = 0;
  static hls_thread_local ap_uint<4> eta = 0;  // also the bytes that four samples take

  if (quads_left == 0) {
    const Job job = jobs.read();
    quads_left = job.sample_quads();
    eta = job.order.params;
    return;
  }
  const bool whole_word = eta[3];
  Word word = 0;
  if (whole_word || unpacker.needs_item(eta)) word = in.read();
  Word samples = binomial_word<8>(word);
  if (!whole_word) {
    const Word bits = unpacker.next(word, eta);
    samples = eta[0] ? binomial_word<3>(bits) : binomial_word<2>(bits);
  }
  out.write(samples);
  quads_left--;
}

// Noise is SHAKE256 and GenA is SHAKE128, which asks for whole blocks.
struct EitherShake {
  using Block = ExpandRequest;
  static constexpr int kWords = kShake128Rate;

  static bool absorbs(const Block& request) { return request.fresh; }
  static Word lane(const Block& request, int i) {
#pragma HLS inline
    return request.words == kShake128Rate ? SeededShake<kShake128Rate, 1>::lane(request, i)
                                          : SeededShake<kShake256Rate, 2>::lane(request, i);
  }
};

using Nonces = hls::stream<ap_uint<8>>;

struct Expansion {
  ap_uint<9> words;
  Flag uniform;
};

// With SHAKE a polynomial is made of streams of 64 coefficients; with Trivium it is one stream.
// GenA asks for a block at a time, and waits for the sampler's verdict on it.
// @kernel Control
template <class Tag>
void request_samples(hls::stream<Job>& jobs, Words& seeds, Nonces& nonces,
                     hls::stream<Flag>& verdicts, hls::stream<Run>& runs,
                     hls::stream<ExpandRequest>& requests, hls::stream<Expansion>& expansions) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Job job = {{0, 0, 0, 0, 0, 0}};
#pragma HLS reset variable = job
  static hls_thread_local SeedBuffer seed;
#pragma HLS reset variable = seed
  static hls_thread_local Position<NewHopeRing<1024>, bits_for(newhope::kStreamCoefs - 1)> stream;
#pragma HLS reset variable = stream
  static hls_thread_local ap_uint<8> nonce = 0;
  static hls_thread_local Flag has_nonce = 0, asked = 0;

  if (seed.is_empty()) job = jobs.read();
  if (seed.read_more(seeds)) return;
  if (!has_nonce) {
    nonce = nonces.read();
    has_nonce = 1;
    return;
  }
  const bool uniform = job.has(PQK_SAMPLE_UNIFORM), trivium = job.has(PQK_NEWHOPE_TRIVIUM);
  const bool more = asked && uniform && verdicts.read();
  if (asked && !more && (trivium || stream.advance(!job.has(PQK_NEWHOPE_1024)))) {
    seed.clear();
    has_nonce = asked = 0;
    return;
  }

  const RunLength quads = trivium ? job.polynomial_quads() : RunLength(newhope::kStreamWords);
  const ap_uint<9> words = uniform ? RunLength(kShake128Rate) : quads;
  ap_uint<16> domain = stream.step;
  if (!uniform) domain = trivium ? ap_uint<16>(nonce + 1) : ap_uint<16>(join(stream.step, nonce));
  if (uniform && !more) runs.write({quads, 0});
  requests.write(seed.request(domain, !more, words, trivium));
  expansions.write({words, uniform});
  asked = 1;
}

// @kernel Packing
template <class Tag>
void steer_words(hls::stream<Expansion>& expansions, Words& words, Words& candidates,
                 Words& noise) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Expansion left = {0, 0};
#pragma HLS reset variable = left

  if (left.words == 0) left = expansions.read();
  const Word word = words.read();
  if (left.uniform) {
    candidates.write(word);
  } else {
    noise.write(binomial_word<8>(word));
  }
  left.words--;
}

using UniformQuad = ap_uint<kUniformLanes * newhope::Field::kBits>;

// @kernel Packing
template <class Tag>
void widen_coefs(hls::stream<UniformQuad>& in, Words& out) {
#pragma HLS pipeline II = 1 style = flp
  constexpr int kBits = newhope::Field::kBits;
  const UniformQuad quad = in.read();
  Word word = 0;
  for (int i = 0; i < kUniformLanes; i++) word |= Word(bits_at<kBits>(quad, kBits * i)) << (16 * i);
  out.write(word);
}

template <class Tag>
void sample_seeds(hls::stream<Job>& jobs, Words& seeds, Nonces& nonces, Words& noise,
                  Words& uniform) {
#pragma HLS dataflow
  hls_thread_local hls::stream<ExpandRequest, 1> sample_requests("sample_requests");
  hls_thread_local hls::stream<Expansion, 4> expansions("expansions");
  hls_thread_local hls::stream<Word, 2> expanded("expanded"), candidates("candidates");
  hls_thread_local hls::stream<Run, 2> runs("runs");
  hls_thread_local hls::stream<Flag, 1> verdicts("verdicts");
  hls_thread_local hls::stream<UniformQuad, 2> kept("kept");

  hls_thread_local hls::task request(request_samples<Tag>, jobs, seeds, nonces, verdicts, runs,
                                     sample_requests, expansions);
  // @kernel ..., samples
  Expander<EitherShake, true, Tag>::network(sample_requests, expanded);
  hls_thread_local hls::task steer(steer_words<Tag>, expansions, expanded, candidates, noise);
  hls_thread_local hls::task sample(uniform_sample<newhope::kQ, 16, kShake128Rate, Tag>, runs,
                                    candidates, kept, verdicts);
  hls_thread_local hls::task widen(widen_coefs<Tag>, kept, uniform);
}

}  // namespace kernels
}  // namespace pqk

#endif
