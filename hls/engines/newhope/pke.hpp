// NewHope's public-key encryption as one pipeline, which successive jobs follow each other through.
//
//   noise seed  -> noise -> NTT -+                +-> pack ---------------------------> polynomials
//   public seed -> a ------------+-> multiply ----+
//   key, u -----> unpack --------+                +-> inverse NTT -+-> encode (message) ->
//   compressed
//                                                                  +-> decode (v) -------> plain
#ifndef PYNQKEM_HLS_NEWHOPE_PKE_HPP
#define PYNQKEM_HLS_NEWHOPE_PKE_HPP

#include "engines/job_scheduler.hpp"
#include "engines/newhope/arithmetic.hpp"
#include "engines/newhope/sampling.hpp"
#include "kernels/ntt.hpp"

namespace pqk {
namespace newhope {

// Gives each command to the tasks that take part in it.
// @kernel Control
template <class Config>
void dispatch(hls::stream<Command>& commands, hls::stream<Command>& noise_request,
              hls::stream<Command>& noise_sample, hls::stream<Command>& public_request,
              hls::stream<Command>& product, hls::stream<Flag>& decrypts) {
#pragma HLS pipeline II = 1 style = flp
  const Command command = read_command<Config>(commands);
  if (!command.decrypt) {
    noise_request.write(command);
    noise_sample.write(command);
    public_request.write(command);
  }
  product.write(command);
  if (!Config::kEncryptOnly && !command.keygen) decrypts.write(command.decrypt);
}

// @kernel Packing
template <class Config, class Ring = typename Config::Ring>
void route_products(hls::stream<Flag>& decrypts, hls::stream<Pair<Ring>>& in,
                    hls::stream<Pair<Ring>>& to_encode, hls::stream<Pair<Ring>>& to_decode) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Position<Ring> position;
#pragma HLS reset variable = position
  static hls_thread_local Flag decrypt = 0;

  if (position.step == 0) decrypt = decrypts.read();
  const Pair<Ring> pair = in.read();
  if (decrypt) {
    to_decode.write(pair);
  } else {
    to_encode.write(pair);
  }
  position.advance(pair.half_size);
}

template <class Config, class Ring = typename Config::Ring>
void finish_encryption(hls::stream<Pair<Ring>>& products, hls::stream<NoisePair>& noise,
                       Words& message, Words& compressed) {
#pragma HLS dataflow
  hls_thread_local hls::stream<MessagePair, 2> message_pairs("message_pairs");
  hls_thread_local hls::stream<CompressedPair, 2> rounded("rounded");
  hls_thread_local hls::task split(unpack<64, MessagePair::width, Config>, message, message_pairs);
  hls_thread_local hls::task add(encode<Config>, products, noise, message_pairs, rounded);
  hls_thread_local hls::task gather(pack<CompressedPair::width, 64, Config>, rounded, compressed);
}

// Unpacks u for the multipliers, and takes the decryptions out of the inverse NTT's output.
template <class Config, class Ring = typename Config::Ring>
void decryption(hls::stream<Flag>& decrypts, Words& u, Words& v, hls::stream<Pair<Ring>>& products,
                hls::stream<PackedPair>& u_pairs, hls::stream<Pair<Ring>>& to_encode,
                Words& plain) {
#pragma HLS dataflow
  hls_thread_local hls::stream<Pair<Ring>, 2> to_decode("to_decode");
  hls_thread_local hls::stream<CompressedPair, 2> v_pairs("v_pairs");
  hls_thread_local hls::stream<MessagePair, 2> decoded("decoded");
  hls_thread_local hls::task split_u(unpack<64, PackedPair::width, Part<Config, 2>>, u, u_pairs);
  hls_thread_local hls::task split_v(unpack<64, CompressedPair::width, Config>, v, v_pairs);
  hls_thread_local hls::task route(route_products<Config>, decrypts, products, to_encode,
                                   to_decode);
  hls_thread_local hls::task compare(decode<Config>, to_decode, v_pairs, decoded);
  hls_thread_local hls::task gather(pack<MessagePair::width, 64, Config>, decoded, plain);
}

// A dataflow region may have no `if`, so a specialisation leaves decryption out.
template <class Config, bool EncryptOnly = Config::kEncryptOnly>
struct AfterInverse {
  using Pairs = hls::stream<Pair<typename Config::Ring>>;
  static void network(Pairs& products, hls::stream<NoisePair>& noise, Words& message,
                      Words& compressed, hls::stream<Flag>& decrypts, Words& u, Words& v,
                      hls::stream<PackedPair>& u_pairs, Pairs& to_encode, Words& plain) {
#pragma HLS inline
    decryption<Config>(decrypts, u, v, products, u_pairs, to_encode, plain);
    finish_encryption<Config>(to_encode, noise, message, compressed);
  }
};

template <class Config>
struct AfterInverse<Config, true> {
  template <class... ForDecryption>
  static void network(hls::stream<Pair<typename Config::Ring>>& products,
                      hls::stream<NoisePair>& noise, Words& message, Words& compressed,
                      ForDecryption&... /*unused*/) {
#pragma HLS inline
    finish_encryption<Config>(products, noise, message, compressed);
  }
};

// For each command it reads and writes, in whole words:
//
//             reads                                     writes
//   keygen    noise_seed, public_seed                   polynomials (s, then b)
//   encrypt   noise_seed, public_seed, message, key     polynomials (u), compressed (v)
//   decrypt   key, u, v                                 plain
template <class Config>
void pke(hls::stream<Command>& commands, Words& noise_seed, Words& public_seed, Words& message,
         Words& key, Words& u, Words& v, Words& polynomials, Words& compressed, Words& plain) {
#pragma HLS dataflow
  using Ring = typename Config::Ring;
  hls_thread_local hls::stream<Command, kJobSlots> noise_request("noise_request"),
      noise_sample("noise_sample"), public_request("public_request"), product("product");
  hls_thread_local hls::stream<Flag, kJobSlots> decrypts("decrypts");
  hls_thread_local hls::stream<Pair<Ring>, 2> noise("noise"), noise_ntt("noise_ntt"),
      to_invert("to_invert"), inverted("inverted"), to_encode("to_encode");
  hls_thread_local hls::stream<NoisePair, 2> last_noise("last_noise");
  hls_thread_local hls::stream<PackedPair, 2> a("a"), key_pairs("key_pairs"), u_pairs("u_pairs"),
      to_pack("to_pack");

  hls_thread_local hls::task send(dispatch<Config>, commands, noise_request, noise_sample,
                                  public_request, product, decrypts);
  noise_source<Config>(noise_request, noise_sample, noise_seed, noise, last_noise);
  public_source<Config>(public_request, public_seed, a);
  ntt<Ring, Config>(noise, noise_ntt);
  hls_thread_local hls::task split(unpack<64, PackedPair::width, Config>, key, key_pairs);
  hls_thread_local hls::task products(multiply<Config>, product, noise_ntt, a, key_pairs, u_pairs,
                                      to_invert, to_pack);
  hls_thread_local hls::task gather(pack<PackedPair::width, 64, Config>, to_pack, polynomials);
  inverse_ntt<Ring, Config>(to_invert, inverted);
  AfterInverse<Config>::network(inverted, last_noise, message, compressed, decrypts, u, v, u_pairs,
                                to_encode, plain);
}

}  // namespace newhope
}  // namespace pqk

#endif
