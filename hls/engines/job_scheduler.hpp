// Turns jobs into moves of words between the input, the hash, the arithmetic and the output.
//
// Each kind of job is a short program. Its early steps start a job and its late steps finish one. A
// pass through the program runs the early steps of the newest job and the late steps of the job
// that is `lag` behind it, so jobs overlap in a fixed order, with no arbiter. At the end of a
// transfer the late steps run alone until every job is out.
//
// An Engine gives
//   step(number), first_step(order)   its programs
//   beats(length, order)              what a step's lengths stand for
//   lag(order)                        below kJobSlots. The streams that early steps write must hold
//                                     the input of that many jobs
//   Command, command(order)           what its arithmetic is told for each job but a hash
#ifndef PYNQKEM_HLS_JOB_SCHEDULER_HPP
#define PYNQKEM_HLS_JOB_SCHEDULER_HPP

#include "engines/job_parser.hpp"

namespace pqk {

constexpr int kJobSlots = 8;
using JobSlot = ap_uint<bits_for(kJobSlots - 1)>;

// What every engine has. An engine numbers its own from kOwnSources and kOwnSinks.
enum Source : uint8_t { kFromInput, kFromReceipts, kFromDigest, kFromNote, kOwnSources };
enum Sink : uint16_t { kToOutput = 1, kToTlast = 2, kToHash = 4, kToNote = 8, kOwnSinks = 16 };

// A job has two notes of 32 bytes, which carry values from its early steps to its late ones.
constexpr int kNoteBeats = 4;
constexpr int kNoteWords = kJobSlots * 2 * kNoteBeats;
using NoteAddress = ap_uint<bits_for(kNoteWords - 1)>;

constexpr int kMostProgramSteps = 128;
using StepNumber = ap_uint<bits_for(kMostProgramSteps - 1)>;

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

  constexpr ProgramStep using_note(int number) const {
    ProgramStep step = *this;
    step.note = number;
    return step;
  }
  constexpr ProgramStep opening_hash(int prefix_byte, int message, int digest) const {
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

struct Move {
  ap_uint<3> source;
  ap_uint<10> sinks;
  NoteAddress note;
  BeatCount beats;  // at least 1
};

template <class Engine>
HashRequest hash_request(const ProgramStep& step, const Order& order) {
#pragma HLS inline
  const BeatCount digest = Engine::beats(step.digest_length, order);
  if (order.kind == PQK_KIND_HASH) return {order.params, 0, 0, order.message_bytes, digest};
  const MessageBytes message = join(Engine::beats(step.message_length, order), ap_uint<3>(0));
  return {PQK_SHAKE256, step.prefix != 0, step.prefix, message, digest};
}

// A program ends with the step that moves the receipt.
template <class Engine>
void schedule_jobs(hls::stream<Order>& orders, hls::stream<Move>& moves,
                   hls::stream<HashRequest>& hashes,
                   hls::stream<typename Engine::Command>& commands) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Order order = {0, 0, 0, 0, 0};
  static hls_thread_local StepNumber next_step = 0;
  static hls_thread_local JobSlot newest = 0, oldest = 0;
  static hls_thread_local Flag in_pass = 0, run_late = 0, ending = 0;

  if (!in_pass) {
    if (!ending) order = orders.read();
    const JobSlot in_flight = newest - oldest;
    if (order.is_end && in_flight == 0) {
      moves.write({kFromReceipts, kToOutput | kToTlast, 0, 1});
      ending = 0;
      return;
    }
    if (!order.is_end && order.kind != PQK_KIND_HASH) commands.write(Engine::command(order));
    ending = order.is_end;
    run_late = order.is_end || in_flight == Engine::lag(order);
    next_step = Engine::first_step(order);
    in_pass = 1;
    return;
  }

  const ProgramStep step = Engine::step(next_step);
  if (step.late ? run_late == 1 : ending == 0) {
    const BeatCount beats = Engine::beats(step.length, order);
    const auto note = join(step.late ? oldest : newest, Flag(step.note));
    if (beats != 0) moves.write({step.source, step.sinks, join(note, ap_uint<2>(0)), beats});
    if (Engine::kHashes && step.opens_hash) hashes.write(hash_request<Engine>(step, order));
  }
  next_step++;
  if (step.source == kFromReceipts) {
    in_pass = 0;
    newest += Flag(!ending);
    oldest += run_late;
  }
}

}  // namespace pqk

#endif
