// The pipeline of engines/mlkem/pke.hpp at two coefficients a cycle, with folded NTTs. Its noise
// and its matrix come from a shared sponge.
#ifndef PYNQKEM_HLS_MLKEM_FOLDED_PKE_HPP
#define PYNQKEM_HLS_MLKEM_FOLDED_PKE_HPP

#include "engines/job_scheduler.hpp"
#include "engines/mlkem/arithmetic.hpp"
#include "engines/mlkem/shared_sponge.hpp"
#include "kernels/folded_ntt.hpp"

namespace pqk {
namespace mlkem {

// Gives each command to the tasks that take part in it.
// @kernel Control
template <class Tag>
void dispatch_folded(hls::stream<Command>& commands, hls::stream<Command>& to_expand,
                     hls::stream<Command>& to_read, hls::stream<Command>& to_multiply,
                     hls::stream<Command>& to_round) {
#pragma HLS pipeline II = 1 style = flp
  const Command command = commands.read();
  if (!command.decrypt) to_expand.write(command);
  to_read.write(command);
  to_multiply.write(command);
  to_round.write(command);
}

// All of a job's noise comes before its matrix. So `addends` holds e1 and e2, and `to_transform`
// holds y or e but for the polynomial that is in the NTT.
template <class Tag>
void folded_pke(hls::stream<Command>& commands, hls::stream<Command>& to_expand, Words& noise_words,
                hls::stream<Group<2>>& a, Words& message, Words& key, Words& ciphertext,
                Words& results) {
#pragma HLS dataflow
  constexpr int kAlmostAVector = kLargestRank * kPolynomialPairs - 32;
  hls_thread_local hls::stream<Command, kJobSlots> to_read("to_read"), to_multiply("to_multiply"),
      to_round("to_round");
  hls_thread_local hls::stream<Group<2>, kAlmostAVector> to_transform("to_transform"),
      to_invert("to_invert");
  hls_thread_local hls::stream<Group<2>, 2 * kAlmostAVector> addends("addends");
  hls_thread_local hls::stream<Group<2>, 2> transformed("transformed"), key_pairs("key_pairs"),
      key_parts("key_parts"), products("products");
  hls_thread_local hls::stream<ap_uint<2>, 2> message_pairs("message_pairs");
  hls_thread_local hls::stream<RoundedPair, 2> rounded("rounded");

  hls_thread_local hls::task send(dispatch_folded<Tag>, commands, to_expand, to_read, to_multiply,
                                  to_round);
  hls_thread_local hls::task read(read_operands<2, Tag>, to_read, noise_words, ciphertext,
                                  to_transform, addends);
  folded_ntt<Tag>(to_transform, transformed);
  hls_thread_local hls::task split_key(unpack<64, Group<2>::width, Tag>, key, key_pairs);
  hls_thread_local hls::task multiply(multiply_rows<2, Tag>, to_multiply, transformed, a, key_pairs,
                                      key_parts, to_invert);
  folded_inverse_ntt<Tag>(to_invert, products);
  hls_thread_local hls::task split_message(unpack<64, 2, Tag>, message, message_pairs);
  hls_thread_local hls::task round(round_results<2, Group<2>, Tag>, to_round, key_parts, products,
                                   addends, message_pairs, rounded);
  hls_thread_local hls::task to_words(pack_sized<2 * Field::kBits, Tag>, rounded, results);
}

}  // namespace mlkem
}  // namespace pqk

#endif
