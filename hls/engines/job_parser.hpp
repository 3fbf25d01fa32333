// Reads request packets (common/job_format.h), checks them, and passes on only whole jobs.
#ifndef PYNQKEM_HLS_JOB_PARSER_HPP
#define PYNQKEM_HLS_JOB_PARSER_HPP

#include "engines/program.hpp"

namespace pqk {

inline Word marked_beat(int mark, const ap_uint<16>& sequence, const ap_uint<16>& index) {
#pragma HLS inline
  return Word(mark) | Word(sequence) << PQK_SEQUENCE_AT | Word(index) << PQK_INDEX_AT;
}

template <class Engine>
struct Transfer {
  Order order = {0, 0, 0, 0, 0};
  ap_uint<16> sequence = 0, jobs = 0;
  BeatCount job_beats = 0;

  pqk_job_status read_head(const Word& head) {
#pragma HLS inline
    const auto kind = bits_at<8>(head, PQK_HEAD_KIND_AT);
    const auto params = bits_at<8>(head, PQK_HEAD_PARAMS_AT);
    order.kind = kind;
    order.params = params;
    jobs = head >> PQK_HEAD_JOBS_AT;
    sequence = 0;
    if (ap_uint<16>(head) != PQK_MARK_HEAD) return PQK_JOB_BAD_HEAD;
    if (bits_at<8>(head, PQK_HEAD_VERSION_AT) != PQK_JOB_VERSION) return PQK_JOB_BAD_HEAD;
    const bool ours = bits_at<8>(head, PQK_HEAD_FAMILY_AT) == Engine::kFamily;
    const bool fits = order.kind == kind && order.params == params;
    const bool known = order.kind == PQK_KIND_HASH ? Engine::kHashes && params <= PQK_SHA3_512
                                                   : Engine::has(order);
    return ours && fits && known ? PQK_JOB_OK : PQK_JOB_UNSUPPORTED;
  }

  bool read_shape(const Word& shape) {
#pragma HLS inline
    const auto message_bytes = bits_at<32>(shape, PQK_SHAPE_MESSAGE_BYTES_AT);
    sequence = shape;
    order.message_bytes = message_bytes;
    order.digest_beats = shape >> PQK_SHAPE_DIGEST_BEATS_AT;
    if (!Engine::kHashes || order.kind != PQK_KIND_HASH) {
      job_beats = Tables<Engine>::input_beats(order);
      return message_bytes == 0 && order.digest_beats == 0;
    }
    job_beats = message_beats(order);
    return message_bytes <= PQK_HASH_MAX_MESSAGE_BYTES && (order.digest_beats != 0 || jobs == 0);
  }
};

// For each job it writes an order, the input, and the receipt that will follow the output. A job
// cut short is filled up with zeros, so that nothing behind the parser ever sees a malformed one.
// After the last job come an end order and the trailer.
template <class Engine>
void parse_jobs(hls::stream<Beat>& in, hls::stream<Order>& orders, hls::stream<Word>& input,
                hls::stream<Word>& receipts) {
#pragma HLS pipeline II = 1 style = flp
  enum Phase : uint8_t { kHead, kShape, kTag, kInput, kDrain, kEnd };
  static hls_thread_local ap_uint<3> phase = kHead, status = PQK_JOB_OK;
  static hls_thread_local Transfer<Engine> transfer;
  static hls_thread_local ap_uint<16> started = 0;
  static hls_thread_local BeatCount beats_left = 0;
  static hls_thread_local Flag seen_last = 0;

  const bool wanted = phase != kEnd && !(phase == kTag && started == transfer.jobs);
  const bool got = wanted && !seen_last;
  Word data = 0;
  if (got) {
    const Beat beat = in.read();
    data = beat.data;
    seen_last = beat.last;
  }
  if (status == PQK_JOB_OK && phase != kDrain) {
    if (wanted && !got) status = PQK_JOB_TOO_SHORT;
    if (!wanted && !seen_last) status = PQK_JOB_TOO_LONG;
  }

  switch (phase.to_uint()) {
    case kHead:
      status = transfer.read_head(data);
      phase = kShape;
      break;
    case kShape:
      if (!transfer.read_shape(data) && status == PQK_JOB_OK) status = PQK_JOB_UNSUPPORTED;
      phase = status == PQK_JOB_OK ? kTag : kDrain;
      break;
    case kTag:
      if (got && data == marked_beat(PQK_MARK_TAG, transfer.sequence, started)) {
        orders.write(transfer.order);
        receipts.write(marked_beat(PQK_MARK_RECEIPT, transfer.sequence, started));
        started++;
        beats_left = transfer.job_beats;
        if (beats_left != 0) phase = kInput;
      } else {
        if (got) status = PQK_JOB_BAD_TAG;
        phase = kDrain;
      }
      break;
    case kInput:
      input.write(data);
      if (beats_left == 1) phase = kTag;
      beats_left--;
      break;
    case kDrain:
      if (seen_last) phase = kEnd;
      break;
    default: {
      Order end = transfer.order;
      end.is_end = 1;
      orders.write(end);
      receipts.write(marked_beat(PQK_MARK_TRAILER, transfer.sequence, started) |
                     Word(status) << PQK_STATUS_AT |
                     Word(Engine::kFamily) << PQK_TRAILER_FAMILY_AT);
      started = 0;
      seen_last = 0;
      phase = kHead;
    }
  }
}

}  // namespace pqk

#endif
