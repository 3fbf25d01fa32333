// Carries out moves, a word a step. An engine's mover task adds its own sources and sinks.
#ifndef PYNQKEM_HLS_MOVER_HPP
#define PYNQKEM_HLS_MOVER_HPP

#include "engines/job_parser.hpp"
#include "engines/job_scheduler.hpp"

namespace pqk {

template <class Engine>
class Mover {
 public:
  // A note has two words or more, so the first one read is never the last one written.
  using Notes = Word[Move<Engine>::kNoteWords];

  // Starts a step. The result is 0 if the word comes from one of the engine's own sources.
  Word start(hls::stream<Move<Engine>>& moves, Words& input, Words& receipts, Words& digest,
             const Notes& notes) {
#pragma HLS inline
    if (!busy_) move_ = moves.read();
    Word word = from(kFromInput, input);
    word |= from(kFromReceipts, receipts);
    if (Engine::kHashes) word |= from(kFromDigest, digest);
    if (Engine::kHashes && move_.source == kFromNote) word |= notes[move_.note.to_uint()];
    return word;
  }

  Word from(int source, Words& stream) const {
#pragma HLS inline
    return move_.source == source ? stream.read() : Word(0);
  }

  void to(unsigned sink, Words& stream, const Word& word) const {
#pragma HLS inline
    if (goes_to(sink)) stream.write(word);
  }

  void finish(const Word& word, hls::stream<Beat>& out, Words& to_hash, Notes& notes) {
#pragma HLS inline
    const bool is_from_parser = move_.source == kFromReceipts;
    if (goes_to(kToOutput)) {
      const Word beat = checksum_.pass(word, is_from_parser, is_from_parser && move_.beats[1]);
      out.write(make_beat(beat, goes_to(kToTlast)));
    }
    if (Engine::kHashes) to(kToHash, to_hash, word);
    if (Engine::kHashes && goes_to(kToNote)) notes[move_.note.to_uint()] = word;
    busy_ = move_.beats != 1;
    move_.note++;
    move_.beats--;
  }

 private:
  bool goes_to(unsigned sink) const { return (move_.sinks.to_uint() & sink) != 0; }

  Move<Engine> move_ = {0, 0, 0, 0};
  Flag busy_ = 0;
  ResponseChecksum checksum_;
};

// A stream joins two tasks, so what the mover keeps for later passes through this one.
// @kernel Mover
template <class Tag>
void hand_back(Words& parked, Words& unparked) {
#pragma HLS pipeline II = 1 style = flp
  unparked.write(parked.read());
}

}  // namespace pqk

#endif
