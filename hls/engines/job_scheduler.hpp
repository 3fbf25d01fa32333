// Turns jobs into moves, so that successive jobs overlap in a fixed order, with no arbiter.
//
// A pass through a program runs the early steps of the newest job and the late steps of the job
// that is kLag passes behind it. At the end of a transfer, passes go on until every job is out.
#ifndef PYNQKEM_HLS_JOB_SCHEDULER_HPP
#define PYNQKEM_HLS_JOB_SCHEDULER_HPP

#include "engines/program.hpp"

namespace pqk {

constexpr int kJobSlots = 8;
using JobSlot = ap_uint<bits_for(kJobSlots - 1)>;

// HASH jobs overlap only if the digests in flight fit a stream of kDigestDepth.
constexpr int kHashLag = 3;
constexpr int kShortDigestBeats = 8;
constexpr int kDigestDepth = (kHashLag + 1) * kShortDigestBeats;

template <class Engine>
struct Move {
  using NoteSlot = ap_uint<bits_for(Engine::kLag)>;
  static constexpr int kNoteWords = (kNotes * Engine::kNoteBeats) << NoteSlot::width;
  ap_uint<4> source;
  ap_uint<11> sinks;
  ap_uint<bits_for(kNoteWords - 1)> note;
  BeatCount beats;  // at least 1
};

template <class Engine>
struct Schedule {
  static_assert(Engine::kLag + 2 <= kJobSlots, "commands run one job ahead of the moves");

  static bool is_hash(const Order& order) { return Engine::kHashes && order.kind == PQK_KIND_HASH; }

  static BeatCount beats(unsigned length, const Order& order) {
#pragma HLS inline
    if (length == kOneBeat) return 1;
    if (Engine::kHashes && length == kJobMessage) return message_beats(order);
    if (Engine::kHashes && length == kJobDigest) return order.digest_beats;
    return Tables<Engine>::beats(length, order);
  }

  static JobSlot lag(const Order& order) {
#pragma HLS inline
    if (order.reencrypts()) return int{Engine::kReencryptionLag};
    if (!is_hash(order)) return int{Engine::kLag};
    return order.digest_beats <= kShortDigestBeats ? kHashLag : 0;
  }

  // How many passes ago the job began to which a step of this stage belongs.
  static JobSlot age(unsigned stage, const JobSlot& lag) {
#pragma HLS inline
    if (stage == kLate) return lag;
    return stage == kMiddle ? Engine::kReencryptionLag / 2 : 0;
  }

  static typename Engine::Command encryption(Order order) {
#pragma HLS inline
    order.kind = PQK_KIND_ENCRYPT;
    return Engine::command(order);
  }

  static HashRequest hash_request(const ProgramStep& step, const Order& order) {
#pragma HLS inline
    const BeatCount digest = beats(step.digest_length, order);
    if (is_hash(order)) return {order.params, 0, 0, order.message_bytes, digest};
    const MessageBytes message =
        join(Tables<Engine>::beats(step.message_length, order), ap_uint<3>(step.ends_in_a_byte));
    return {Engine::hash_function(step, order), step.prefix != 0, step.prefix, message, digest};
  }
};

// @kernel Control
template <class Engine>
void schedule_jobs(hls::stream<Order>& orders, hls::stream<Move<Engine>>& moves,
                   hls::stream<HashRequest>& hashes,
                   hls::stream<typename Engine::Command>& commands) {
#pragma HLS pipeline II = 1 style = flp
  using Plan = Schedule<Engine>;
  static hls_thread_local Order order = {0, 0, 0, 0, 0, 0};
#pragma HLS reset variable = order
  static hls_thread_local StepNumber next_step = 0;
  static hls_thread_local typename Move<Engine>::NoteSlot pass = 0;
  static hls_thread_local JobSlot lag = 0;
  static hls_thread_local ap_uint<kJobSlots> in_flight = 0;  // bit i: a job began i passes ago
  static hls_thread_local ap_uint<kLate + 1> stages = 0;     // those that have a job in this pass
  static hls_thread_local Flag has_order = 0, in_pass = 0;

  if (!has_order) {
    order = orders.read();
    lag = Plan::lag(order);
    has_order = 1;
    return;
  }
  if (!in_pass) {
    if (order.is_end && in_flight == 0) {
      moves.write({kFromReceipts, kToOutput | kToTlast, 0, 1});
      has_order = 0;
      return;
    }
    if (!order.is_end && !Plan::is_hash(order)) commands.write(Engine::command(order));
    in_flight = join(in_flight, Flag(!order.is_end));
    for (int stage = kEarly; stage <= kLate; stage++) {
      stages[stage] = Flag(in_flight >> Plan::age(stage, lag));
    }
    in_flight &= ~(ap_uint<kJobSlots>(1) << lag);
    next_step = Tables<Engine>::first_step(order);
    in_pass = 1;
    return;
  }

  const ProgramStep step = Tables<Engine>::step(next_step);
  const bool ends_pass = step.source == kFromReceipts;
  if (Flag(stages >> step.stage)) {
    const BeatCount beats =
        ends_pass && order.has_checksums ? BeatCount(2) : Plan::beats(step.length, order);
    const typename Move<Engine>::NoteSlot slot = pass - Plan::age(step.stage, lag);
    const auto note = join(slot, ap_uint<bits_for(kNotes - 1)>(step.note));
    if (beats != 0) moves.write({step.source, step.sinks, note * int{Engine::kNoteBeats}, beats});
    if (Engine::kHashes && step.opens_hash) hashes.write(Plan::hash_request(step, order));
    if (step.starts_encryption) commands.write(Plan::encryption(order));
  }
  next_step++;
  if (ends_pass) {
    in_pass = 0;
    has_order = order.is_end;
    pass++;
  }
}

}  // namespace pqk

#endif
