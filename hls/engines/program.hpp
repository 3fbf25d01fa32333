// A job as a program: a short list of moves of words between an engine's streams.
//
// A program's early steps start a job and its late steps finish one. engines/job_scheduler.hpp runs
// the early steps of one job together with the late steps of an older one.
#ifndef PYNQKEM_HLS_PROGRAM_HPP
#define PYNQKEM_HLS_PROGRAM_HPP

#include "engines/job_parser.hpp"

namespace pqk {

// What every engine has. An engine numbers its own from kOwnSources, kOwnSinks and kOwnLengths.
// A job has two notes, which carry values from its early steps to its late ones.
enum Source : uint8_t { kFromInput, kFromReceipts, kFromDigest, kFromNote, kOwnSources };
enum Sink : uint16_t { kToOutput = 1, kToTlast = 2, kToHash = 4, kToNote = 8, kOwnSinks = 16 };
enum Length : uint8_t { kOneBeat, kJobMessage, kJobDigest, kOwnLengths };

struct ProgramStep {
  bool late = false;
  uint8_t length = 0;
  uint8_t source = 0;
  uint16_t sinks = 0;
  uint8_t note = 0;
  // A step may also open a hash, whose message is what this step and later ones send to it.
  bool opens_hash = false;
  uint8_t prefix = 0;  // a byte in front of the message, unless 0
  uint8_t message_length = 0;
  uint8_t digest_length = 0;

  constexpr ProgramStep using_note(uint8_t number) const {
    ProgramStep step = *this;
    step.note = number;
    return step;
  }
  constexpr ProgramStep opening_hash(uint8_t message, uint8_t digest,
                                     uint8_t prefix_byte = 0) const {
    ProgramStep step = *this;
    step.opens_hash = true;
    step.prefix = prefix_byte;
    step.message_length = message;
    step.digest_length = digest;
    return step;
  }
};

constexpr ProgramStep early(uint8_t length, uint8_t source, uint16_t sinks) {
  return {false, length, source, sinks};
}
constexpr ProgramStep late(uint8_t length, uint8_t source, uint16_t sinks) {
  return {true, length, source, sinks};
}

constexpr int kMostProgramSteps = 128;
using StepNumber = ap_uint<bits_for(kMostProgramSteps - 1)>;

// An engine's programs, written at compile time. A kind may have a second program, its variant.
struct ProgramTable {
  ProgramStep steps[kMostProgramSteps] = {};
  uint8_t first[8][2] = {};  // by kind and variant
  uint8_t used = 0;

  constexpr void begin(int kind) { first[kind][0] = first[kind][1] = used; }
  constexpr void begin_variant(int kind) { first[kind][1] = used; }
  constexpr void add(const ProgramStep& step) { steps[used++] = step; }
  constexpr void end() { add(late(kOneBeat, kFromReceipts, kToOutput)); }

  constexpr void add_hash_program() {
    begin(PQK_KIND_HASH);
    add(early(kJobMessage, kFromInput, kToHash).opening_hash(kJobMessage, kJobDigest));
    add(late(kJobDigest, kFromDigest, kToOutput));
    end();
  }
};

}  // namespace pqk

#endif
