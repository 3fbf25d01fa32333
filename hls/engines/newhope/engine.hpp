// The NewHope engine: request packets in, response packets out.
//
//   in -> parser -> scheduler -> mover -> out
//                                 |  ^
//                                 v  |
//                              sponge, pke
#ifndef PYNQKEM_HLS_NEWHOPE_ENGINE_HPP
#define PYNQKEM_HLS_NEWHOPE_ENGINE_HPP

#include "engines/newhope/pke.hpp"
#include "engines/newhope/programs.hpp"

namespace pqk {
namespace newhope {

// Carries out the moves, a word a step.
template <class Config>
void move_words(hls::stream<Move>& moves, Words& input, Words& receipts, Words& digest,
                Words& polynomials, Words& compressed, Words& plain, hls::stream<Beat>& out,
                Words& to_hash, Words& noise_seed, Words& public_seed, Words& message, Words& key,
                Words& u, Words& v) {
#pragma HLS pipeline II = 1 style = flp
  // A note is moved whole, so the word after a write's last is never the same one.
  static hls_thread_local Word notes[kNoteWords];
#pragma HLS reset variable = notes off
#pragma HLS dependence variable = notes type = inter direction = RAW distance = 2 dependent = true
  static hls_thread_local Move move = {0, 0, 0, 0};
  constexpr bool kWhole = !Config::kEncryptOnly;

  if (move.beats == 0) move = moves.read();
  const unsigned source = move.source.to_uint(), sinks = move.sinks.to_uint();
  Word from[8];
#pragma HLS array_partition variable = from complete
  for (Word& word : from) word = 0;
  if (source == kFromInput) from[kFromInput] = input.read();
  if (source == kFromReceipts) from[kFromReceipts] = receipts.read();
  if (source == kFromPolynomials) from[kFromPolynomials] = polynomials.read();
  if (source == kFromCompressed) from[kFromCompressed] = compressed.read();
  if (kWhole && source == kFromDigest) from[kFromDigest] = digest.read();
  if (kWhole && source == kFromPlain) from[kFromPlain] = plain.read();
  if (kWhole && source == kFromNote) from[kFromNote] = notes[move.note.to_uint()];
  Word word = 0;
  for (const Word& one : from) word |= one;

  if ((sinks & kToOutput) != 0) out.write(make_beat(word, (sinks & kToTlast) != 0));
  if ((sinks & kToNoiseSeed) != 0) noise_seed.write(word);
  if ((sinks & kToPublicSeed) != 0) public_seed.write(word);
  if ((sinks & kToMessage) != 0) message.write(word);
  if ((sinks & kToKey) != 0) key.write(word);
  if (kWhole && (sinks & kToU) != 0) u.write(word);
  if (kWhole && (sinks & kToV) != 0) v.write(word);
  if (kWhole && (sinks & kToHash) != 0) to_hash.write(word);
  if (kWhole && (sinks & kToNote) != 0) notes[move.note.to_uint()] = word;
  move.note++;
  move.beats--;
}

// Deadlock is ruled out by depth. The pipeline's outputs hold a whole job, so the oldest job always
// gets through; and its inputs hold the kLag jobs that are started before that one is collected.
template <class Config>
void engine(hls::stream<Beat>& in, hls::stream<Beat>& out) {
#pragma HLS dataflow
  constexpr int kPacked = polynomial_beats(Config::kMaxN),
                kRounded = compressed_beats(Config::kMaxN);
  constexpr int kSeeds = kJobSlots * kSeedWords;
  static_assert(kLag + 2 <= kJobSlots, "commands run one job ahead of the moves");

  hls_thread_local hls::stream<Order, 2> orders("orders");
  hls_thread_local hls::stream<Move, 16> moves("moves");
  hls_thread_local hls::stream<Command, 2> commands("commands");
  hls_thread_local hls::stream<HashRequest, 8> hashes("hashes");
  hls_thread_local hls::stream<Word, 32> input("input"), receipts("receipts");
  hls_thread_local hls::stream<Word, 2 * kPacked> to_hash("to_hash"), polynomials("polynomials");
  hls_thread_local hls::stream<Word, (kHashLag + 1) * kShortDigestBeats> digest("digest");
  hls_thread_local hls::stream<Word, kSeeds> noise_seed("noise_seed"), public_seed("public_seed"),
      message("message"), plain("plain");
  hls_thread_local hls::stream<Word, kLag * kPacked> key("key"), u("u");
  hls_thread_local hls::stream<Word, kLag * kRounded> v("v"), compressed("compressed");

  hls_thread_local hls::task parse(parse_jobs<Jobs<Config>>, in, orders, input, receipts);
  hls_thread_local hls::task schedule(schedule_jobs<Jobs<Config>>, orders, moves, hashes, commands);
  hls_thread_local hls::task mover(move_words<Config>, moves, input, receipts, digest, polynomials,
                                   compressed, plain, out, to_hash, noise_seed, public_seed,
                                   message, key, u, v);
  if (!Config::kEncryptOnly) sponge<Config>(hashes, to_hash, digest);
  pke<Config>(commands, noise_seed, public_seed, message, key, u, v, polynomials, compressed,
              plain);
}

}  // namespace newhope
}  // namespace pqk

#endif
