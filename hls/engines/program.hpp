// A job as a program: a short list of moves of words between an engine's streams.
//
// A program's early steps start a job and its late steps finish one. engines/job_scheduler.hpp runs
// the early steps of one job together with the late steps of an older one. A job that passes
// through the arithmetic twice has middle steps too, which run half way between.
//
// An Engine describes its jobs to the parser, the scheduler and the mover:
//   kFamily, kHashes, has(order)   what it can do; has() is not asked about HASH
//   Programs, variant(params)      its ProgramTable, and which of a kind's programs a job takes
//   beats(length, params)          its own lengths, at compile time
//   kSizeParams                    the bits of params that those two depend on
//   hash_function(step, order)     the hash that a step opens
//   Command, command(order)        what its arithmetic is told for each job but a HASH
//   kNoteBeats                     the size of a note; a power of two
//   kLag                           how many jobs start before the first one is finished. The
//                                  streams that early steps write must hold that many
//   kReencryptionLag               the same for REENCRYPT; even if that has middle steps
#ifndef PYNQKEM_HLS_PROGRAM_HPP
#define PYNQKEM_HLS_PROGRAM_HPP

#include "common/job_format.h"
#include "kernels/sponge.hpp"

namespace pqk {

using BeatCount = ap_uint<16>;
constexpr int kKinds = 8, kParamBits = 5, kMostLengths = 16;

// One job, or the end of a transfer.
struct Order {
  Flag is_end;
  ap_uint<3> kind;
  ap_uint<kParamBits> params;
  MessageBytes message_bytes;
  BeatCount digest_beats;
  Flag has_checksums;

  bool reencrypts() const { return kind == PQK_KIND_REENCRYPT; }
  bool has_arithmetic() const {
    return kind >= PQK_KIND_KEYGEN && (has_checksums || !reencrypts());
  }
  bool decrypts() const { return kind == PQK_KIND_DECRYPT || kind >= PQK_KIND_DECAPS; }
};

inline BeatCount message_beats(const Order& order) {
#pragma HLS inline
  return (order.message_bytes + (PQK_BEAT_BYTES - 1)) >> 3;
}

// What every engine has. An engine numbers its own from kOwnSources, kOwnSinks and kOwnLengths.
// A job has notes, which carry values from its early steps to later ones.
constexpr int kNotes = 4;
enum Source { kFromInput, kFromReceipts, kFromDigest, kFromNote, kOwnSources };
constexpr uint16_t kToOutput = 1, kToTlast = 2, kToHash = 4, kToNote = 8, kOwnSinks = 16;
enum Length { kOneBeat, kJobMessage, kJobDigest, kOwnLengths };

enum Stage { kEarly, kMiddle, kLate };

struct ProgramStep {
  uint8_t stage = kEarly;
  uint8_t length = 0;
  uint8_t source = 0;
  uint16_t sinks = 0;
  uint8_t note = 0;
  // A step may also open a hash, whose message is what this step and later ones send to it.
  bool opens_hash = false;
  uint8_t prefix = 0;  // a byte in front of the message, unless 0
  uint8_t message_length = 0;
  uint8_t digest_length = 0;
  uint8_t function = 0;            // for an engine that has several
  bool ends_in_a_byte = false;     // the message has one byte past its length
  bool starts_encryption = false;  // it gives the arithmetic a second command

  constexpr ProgramStep using_note(uint8_t number) const {
    ProgramStep step = *this;
    step.note = number;
    return step;
  }
  constexpr ProgramStep starting_encryption() const {
    ProgramStep step = *this;
    step.starts_encryption = true;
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
  constexpr ProgramStep with_function(pqk_hash_function chosen, bool extra_byte = false) const {
    ProgramStep step = *this;
    step.function = chosen;
    step.ends_in_a_byte = extra_byte;
    return step;
  }
};

constexpr ProgramStep early(uint8_t length, uint8_t source, uint16_t sinks) {
  return {kEarly, length, source, sinks};
}
constexpr ProgramStep middle(uint8_t length, uint8_t source, uint16_t sinks) {
  return {kMiddle, length, source, sinks};
}
constexpr ProgramStep late(uint8_t length, uint8_t source, uint16_t sinks) {
  return {kLate, length, source, sinks};
}

constexpr int kMostProgramSteps = 128;
using StepNumber = ap_uint<bits_for(kMostProgramSteps - 1)>;

// An engine's programs, written at compile time. A kind may have a second program, its variant.
struct ProgramTable {
  ProgramStep steps[kMostProgramSteps] = {};
  uint8_t first[kKinds][2] = {};  // by kind and variant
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

// An engine's programs and lengths as ROMs. A job's input is as long as its program reads.
template <class Engine>
class Tables {
 public:
  static StepNumber first_step(const Order& order) {
#pragma HLS inline
    return rom().programs.first[order.kind.to_uint()][Engine::variant(order.params) ? 1 : 0];
  }
  static ProgramStep step(const StepNumber& number) {
#pragma HLS inline
    constexpr int kBits = bits_for(typename Engine::Programs().used - 1);
    return rom().programs.steps[ap_uint<kBits>(number).to_uint()];
  }
  static BeatCount beats(unsigned length, const Order& order) {
#pragma HLS inline
    return rom().beats[size_of(order.params) * kMostLengths | (length % kMostLengths)];
  }
  static BeatCount input_beats(const Order& order) {
#pragma HLS inline
    return rom().input_beats[size_of(order.params) * kKinds | order.kind.to_uint()];
  }

 private:
  // The bits of params that matter, side by side.
  static constexpr unsigned size_of(unsigned params) {
    unsigned size = 0;
    for (int bit = kParamBits - 1; bit >= 0; bit--) {
      if ((Engine::kSizeParams >> bit & 1) != 0) size = size << 1 | (params >> bit & 1);
    }
    return size;
  }

  struct Rom {
    static constexpr int kSizes = size_of(Engine::kSizeParams) + 1;
    typename Engine::Programs programs;
    uint16_t beats[kSizes * kMostLengths] = {};
    uint16_t input_beats[kSizes * kKinds] = {};

    constexpr Rom() {
      for (int params = 0; params <= Engine::kSizeParams; params++) {
        if ((params & ~Engine::kSizeParams) != 0) continue;
        for (int length = 0; length < kMostLengths; length++) {
          beats[size_of(params) * kMostLengths + length] = Engine::beats(length, params);
        }
        for (int kind = 0; kind < kKinds; kind++) {
          int at = programs.first[kind][Engine::variant(params) ? 1 : 0];
          for (; programs.steps[at].source != kFromReceipts; at++) {
            if (programs.steps[at].source != kFromInput) continue;
            input_beats[size_of(params) * kKinds + kind] +=
                Engine::beats(programs.steps[at].length, params);
          }
        }
      }
    }
  };

  static const Rom& rom() {
#pragma HLS inline
    static constexpr Rom kRom;
    // Logic, since the next step depends on these, and a ROM would answer a cycle late.
#pragma HLS array_partition variable = kRom.programs.steps complete
#pragma HLS array_partition variable = kRom.programs.first complete dim = 0
#pragma HLS array_partition variable = kRom.beats complete
#pragma HLS array_partition variable = kRom.input_beats complete
    return kRom;
  }
};

}  // namespace pqk

#endif
