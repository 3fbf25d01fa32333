// K-PKE (FIPS 203, section 5) as one pipeline, which successive jobs follow each other through.
//
//   noise seed, ciphertext -> operands -+-> NTT -+
//   matrix seed -> A -------------------|--------+-> multiply -+-> inverse NTT -+
//   key -> unpack ----------------------|--------+             +----------------+-> round -> pack
//                                       +---------------------------------------+
#ifndef PYNQKEM_HLS_MLKEM_PKE_HPP
#define PYNQKEM_HLS_MLKEM_PKE_HPP

#include "engines/job_scheduler.hpp"
#include "engines/mlkem/arithmetic.hpp"
#include "engines/mlkem/matrix.hpp"
#include "kernels/ntt.hpp"

namespace pqk {
namespace mlkem {

// Gives each command to the tasks that take part in it.
// @kernel Control
template <class Tag>
void dispatch(hls::stream<Command>& commands, hls::stream<Command>& to_noise,
              hls::stream<Command>& to_matrix, hls::stream<Command>& to_read,
              hls::stream<Command>& to_multiply, hls::stream<Command>& to_round) {
#pragma HLS pipeline II = 1 style = flp
  const Command command = commands.read();
  if (!command.decrypt) {
    to_noise.write(command);
    to_matrix.write(command);
  }
  to_read.write(command);
  to_multiply.write(command);
  to_round.write(command);
}

// For each command it reads and writes, in whole words:
//
//             reads                                    results
//   keygen    noise_seed, matrix_seed                  s, then t
//   encrypt   noise_seed, matrix_seed, message, key    u, then v
//   decrypt   ciphertext, key                          m
//
// The NTTs take two coefficients a cycle and the rest four, so deep streams join them.
template <class Tag>
void pke(hls::stream<Command>& commands, Words& noise_seed, Words& matrix_seed, Words& message,
         Words& key, Words& ciphertext, Words& results) {
#pragma HLS dataflow
  constexpr int kTwoVectors = 2 * kLargestRank * kPolynomialQuads;
  hls_thread_local hls::stream<Command, kJobSlots> to_noise("to_noise"), to_matrix("to_matrix"),
      to_read("to_read"), to_multiply("to_multiply"), to_round("to_round");
  hls_thread_local hls::stream<ExpandRequest, 1> noise_requests("noise_requests");
  hls_thread_local hls::stream<Word, 32> noise_words("noise_words");
  hls_thread_local MatrixStream a("a");
  hls_thread_local hls::stream<Quad, kTwoVectors> to_transform("to_transform"),
      transformed("transformed"), key_parts("key_parts"), to_invert("to_invert");
  hls_thread_local hls::stream<Quad, 2 * kTwoVectors> addends("addends");
  hls_thread_local hls::stream<Quad, 2> key_quads("key_quads");
  hls_thread_local hls::stream<Pair<Ring>, 2> ntt_in("ntt_in"), ntt_out("ntt_out"),
      inverse_in("inverse_in"), inverse_out("inverse_out");
  hls_thread_local hls::stream<ap_uint<2>, 2> message_pairs("message_pairs");
  hls_thread_local hls::stream<RoundedPair, 2> rounded("rounded");

  hls_thread_local hls::task send(dispatch<Tag>, commands, to_noise, to_matrix, to_read,
                                  to_multiply, to_round);
  hls_thread_local hls::task request(request_noise<Tag>, to_noise, noise_seed, noise_requests);
  // @kernel ..., noise
  Expander<SeededShake<kShake256Rate, 1>, false, Part<Tag, 0>>::network(noise_requests,
                                                                        noise_words);
  matrix_source<Part<Tag, 1>>(to_matrix, matrix_seed, a);
  hls_thread_local hls::task read(read_operands<kQuadCoefs, Tag>, to_read, noise_words, ciphertext,
                                  to_transform, addends);
  hls_thread_local hls::task split(split_quads<Part<Tag, 0>>, to_transform, ntt_in);
  ntt<Ring, Tag>(ntt_in, ntt_out);
  hls_thread_local hls::task gather(join_pairs<Tag>, ntt_out, transformed);
  hls_thread_local hls::task split_key(unpack<64, Quad::width, Tag>, key, key_quads);
  hls_thread_local hls::task multiply(multiply_rows<kQuadCoefs, Tag>, to_multiply, transformed, a,
                                      key_quads, key_parts, to_invert);
  hls_thread_local hls::task split_sums(split_quads<Part<Tag, 1>>, to_invert, inverse_in);
  inverse_ntt<Ring, Tag>(inverse_in, inverse_out);
  hls_thread_local hls::task split_message(unpack<64, 2, Tag>, message, message_pairs);
  hls_thread_local hls::task round(round_results<kQuadCoefs, Pair<Ring>, Tag>, to_round, key_parts,
                                   inverse_out, addends, message_pairs, rounded);
  hls_thread_local hls::task to_words(pack_sized<2 * Field::kBits, Tag>, rounded, results);
}

}  // namespace mlkem
}  // namespace pqk

#endif
