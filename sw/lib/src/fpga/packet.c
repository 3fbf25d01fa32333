#include "fpga/packet.h"

#include "common/bytes.h"
#include "common/declassify.h"
#include "common/error.h"
#include "fpga/checksum.h"

#define BEAT ((size_t)PQK_BEAT_BYTES)
#define HEAD_BYTES (2 * BEAT) /* the head and the shape */
#define TRAILER_BYTES BEAT

enum { MAX_JOBS = 0xFFFF };

/* ---- Sizes ---- */

static size_t whole_beats(size_t bytes) { return (bytes + BEAT - 1) / BEAT * BEAT; }

static size_t input_bytes(const struct pqk_jobs* jobs) {
  size_t bytes = 0;
  for (size_t field = 0; field < PQK_MAX_FIELDS; field++) bytes += jobs->in[field].bytes;
  return bytes;
}

static size_t output_bytes(const struct pqk_jobs* jobs) {
  size_t bytes = 0;
  for (size_t field = 0; field < PQK_MAX_FIELDS; field++) bytes += jobs->out[field].bytes;
  return bytes;
}

static bool has_checksums(const struct pqk_transfer* transfer) {
  return transfer->version != PQK_FIRST_JOB_VERSION;
}

struct pqk_transfer pqk_transfer_of(const struct pqk_jobs* jobs, int version) {
  const size_t framing = version == PQK_FIRST_JOB_VERSION ? BEAT : 2 * BEAT;
  return (struct pqk_transfer){.jobs = jobs,
                               .job_bytes = whole_beats(input_bytes(jobs)) + framing,
                               .result_bytes = whole_beats(output_bytes(jobs)) + framing,
                               .version = (uint8_t)version};
}

size_t pqk_piece_capacity(const struct pqk_transfer* transfer, size_t bytes) {
  return bytes < HEAD_BYTES ? 0 : (bytes - HEAD_BYTES) / transfer->job_bytes;
}

size_t pqk_response_capacity(const struct pqk_transfer* transfer, size_t bytes) {
  if (bytes < TRAILER_BYTES) return 0;
  return pqk_min(MAX_JOBS, (bytes - TRAILER_BYTES) / transfer->result_bytes);
}

size_t pqk_response_bytes(const struct pqk_transfer* transfer) {
  return (transfer->count * transfer->result_bytes) + TRAILER_BYTES;
}

/* ---- Requests ---- */

static uint64_t bits_at(uint64_t value, unsigned at) { return value << at; }

/* A tag; or a receipt or trailer whose status is OK, the trailer without its family. */
static uint64_t marker(enum pqk_job_mark mark, const struct pqk_transfer* transfer, size_t index) {
  return mark | bits_at(transfer->sequence, PQK_SEQUENCE_AT) | bits_at(index, PQK_INDEX_AT);
}

static uint64_t head(const struct pqk_transfer* transfer) {
  const struct pqk_jobs* jobs = transfer->jobs;
  return PQK_MARK_HEAD | bits_at(transfer->version, PQK_HEAD_VERSION_AT) |
         bits_at(jobs->family, PQK_HEAD_FAMILY_AT) | bits_at(jobs->kind, PQK_HEAD_KIND_AT) |
         bits_at(jobs->params, PQK_HEAD_PARAMS_AT) | bits_at(transfer->count, PQK_HEAD_JOBS_AT);
}

static uint64_t shape(const struct pqk_transfer* transfer) {
  const struct pqk_jobs* jobs = transfer->jobs;
  if (jobs->kind != PQK_KIND_HASH) {
    return transfer->sequence | bits_at(jobs->rows, PQK_SHAPE_ROWS_AT) |
           bits_at(jobs->columns, PQK_SHAPE_COLUMNS_AT);
  }
  return transfer->sequence |
         bits_at(whole_beats(output_bytes(jobs)) / BEAT, PQK_SHAPE_DIGEST_BEATS_AT) |
         bits_at(input_bytes(jobs), PQK_SHAPE_MESSAGE_BYTES_AT);
}

size_t pqk_piece_write(const struct pqk_transfer* transfer, size_t index, size_t count,
                       uint8_t* piece) {
  const struct pqk_jobs* jobs = transfer->jobs;
  const size_t stride = transfer->job_bytes;
  const size_t input_end = has_checksums(transfer) ? stride - BEAT : stride;
  uint8_t* first = index == 0 ? piece + HEAD_BYTES : piece;
  uint8_t* end = first + (count * stride);
  if (index == 0) {
    pqk_store64(piece, head(transfer));
    pqk_store64(piece + BEAT, shape(transfer));
  }
  if (count == 0) return HEAD_BYTES;
  for (size_t i = 0; i < count; i++) {
    uint8_t* job = first + (i * stride);
    const bool pauses = i + 1 == count && index + count < transfer->count;
    pqk_store64(job + input_end - BEAT, 0); /* for the padding of a last beat that is not full */
    pqk_store64(job, marker(PQK_MARK_TAG, transfer, index + i) | bits_at(pauses, PQK_TAG_PAUSE_AT));
  }
  /* Field by field, which leaves little but the copy in the inner loop. */
  uint8_t* to = first + BEAT;
  for (const struct pqk_input* in = jobs->in; in < jobs->in + PQK_MAX_FIELDS; in++) {
    if (in->bytes == 0) continue;
    pqk_copy_rows(to, stride, pqk_input_at(*in, transfer->first + index), in->stride, in->bytes,
                  count);
    to += in->bytes;
  }
  const uint8_t* unchecked = piece;
  for (uint8_t* job = first; job < end && has_checksums(transfer); job += stride) {
    uint8_t* sum = job + input_end;
    pqk_store64(sum, pqk_checksum(unchecked, (size_t)(sum - unchecked) / BEAT));
    unchecked = sum + BEAT;
  }
  return (size_t)(end - piece);
}

/* ---- Responses. No message quotes one: a beat out of place may be part of a secret. ---- */

static const char* kind_name(const struct pqk_jobs* jobs) {
  static const char* const kernels[] = {
      [PQK_KIND_HASH] = "hashing",           [PQK_KIND_MATRIX] = "matrix generator",
      [PQK_KIND_MATMUL] = "multiplier",      [PQK_KIND_PRODUCT] = "product with A",
      [PQK_KIND_TRANSFORM] = "NTT",          [PQK_KIND_BINOMIAL] = "binomial sampler",
      [PQK_KIND_SAMPLE] = "NewHope sampler",
  };
  static const char* const names[] = {
      [PQK_KIND_HASH] = "hashing",
      [PQK_KIND_KEYGEN] = "key generation",
      [PQK_KIND_ENCRYPT] = "encryption",
      [PQK_KIND_DECRYPT] = "decryption",
      [PQK_KIND_ENCAPS] = "encapsulation",
      [PQK_KIND_DECAPS] = "decapsulation",
      [PQK_KIND_REENCRYPT] = "re-encryption",
  };
  return (jobs->family == PQK_FAMILY_KERNELS ? kernels : names)[jobs->kind];
}

static const char* refusal_reason(uint8_t status) {
  switch (status) {
    case PQK_JOB_BAD_HEAD:
      return "its head was damaged, or the engine has another version of the job format";
    case PQK_JOB_UNSUPPORTED:
      return "it asked for jobs that the engine does not have";
    case PQK_JOB_BAD_TAG:
      return "a beat was lost or added";
    case PQK_JOB_TOO_SHORT:
      return "it ended early";
    case PQK_JOB_TOO_LONG:
      return "it ended late";
    case PQK_JOB_BAD_CHECKSUM:
      return "it was damaged on its way, and failed a checksum";
    default:
      return "the reason is unknown";
  }
}

static pqk_status check_trailer(const struct pqk_transfer* transfer, uint64_t trailer) {
  const struct pqk_jobs* jobs = transfer->jobs;
  const uint8_t status = (uint8_t)(trailer >> PQK_STATUS_AT);
  if ((uint16_t)trailer != PQK_MARK_TRAILER) {
    return pqk_fail(PQK_ERROR_DEVICE, "the response ended without a trailer");
  }
  /* Only a request with no jobs is a question; later, the same status is a fault. */
  if (status == PQK_JOB_UNSUPPORTED && transfer->count == 0) {
    if (trailer >> PQK_TRAILER_FAMILY_AT != jobs->family) {
      return pqk_fail(PQK_ERROR_UNSUPPORTED, "the engine is for another family of schemes");
    }
    return pqk_fail(PQK_ERROR_UNSUPPORTED, "the engine has no %s for this scheme", kind_name(jobs));
  }
  if (status != PQK_JOB_OK) {
    return pqk_fail(PQK_ERROR_DEVICE, "the engine refused a request: %s", refusal_reason(status));
  }
  if (trailer != (marker(PQK_MARK_TRAILER, transfer, transfer->count) |
                  bits_at(jobs->family, PQK_TRAILER_FAMILY_AT))) {
    return pqk_fail(PQK_ERROR_DEVICE, "the trailer of the response does not match the request");
  }
  return PQK_OK;
}

/* The DMA may write it at any time. */
bool pqk_has_receipt(const struct pqk_transfer* transfer, const uint8_t* response, size_t index) {
  __asm__ volatile("" ::: "memory");
  const uint64_t receipt = pqk_load64(response + ((index + 1) * transfer->result_bytes) - BEAT);
  return receipt == marker(PQK_MARK_RECEIPT, transfer, index);
}

bool pqk_is_whole(const struct pqk_transfer* transfer, const uint8_t* response, size_t index) {
  if (!has_checksums(transfer)) return true;
  const uint8_t* output = response + (index * transfer->result_bytes);
  const size_t beats = (transfer->result_bytes / BEAT) - 2;
  uint64_t difference = pqk_checksum(output, beats) ^ pqk_load64(output + (beats * BEAT));
  /* On a sound link it is the receipt, whatever the output. */
  PQK_DECLASSIFY(&difference, sizeof difference);
  return difference == marker(PQK_MARK_RECEIPT, transfer, index);
}

pqk_status pqk_response_check(const struct pqk_transfer* transfer, const uint8_t* response,
                              size_t bytes, size_t index) {
  if (bytes >= TRAILER_BYTES && bytes % BEAT == 0) {
    const pqk_status status = check_trailer(transfer, pqk_load64(response + bytes - TRAILER_BYTES));
    if (status != PQK_OK) return status;
  }
  if (bytes != pqk_response_bytes(transfer)) {
    return pqk_fail(PQK_ERROR_DEVICE, "the response has %zu bytes, expected %zu", bytes,
                    pqk_response_bytes(transfer));
  }
  for (size_t i = index; i < transfer->count; i++) {
    if (!pqk_has_receipt(transfer, response, i)) {
      return pqk_fail(PQK_ERROR_DEVICE, "the receipt of job %zu of a transfer is wrong", i);
    }
    if (!pqk_is_whole(transfer, response, i)) {
      return pqk_fail(PQK_ERROR_DEVICE,
                      "the output of job %zu was damaged on its way, and failed its checksum", i);
    }
  }
  return PQK_OK;
}

int pqk_answer_of(const struct pqk_transfer* transfer, const uint8_t* response, size_t bytes) {
  const uint64_t trailer = bytes == TRAILER_BYTES ? pqk_load64(response) : 0;
  const uint64_t below_status = trailer & (bits_at(1, PQK_STATUS_AT) - 1);
  if (below_status != marker(PQK_MARK_TRAILER, transfer, 0)) return -1;
  return (uint8_t)(trailer >> PQK_STATUS_AT);
}

void pqk_response_read(const struct pqk_transfer* transfer, const uint8_t* response, size_t index,
                       size_t count) {
  const struct pqk_jobs* jobs = transfer->jobs;
  const size_t stride = transfer->result_bytes;
  const size_t first = transfer->first + index;
  const uint8_t* from = response + (index * stride);
  if (count == 0) return;
  if (jobs->take) {
    for (size_t i = 0; i < count; i++) jobs->take(jobs->context, first + i, from + (i * stride));
    return;
  }
  for (const struct pqk_output* out = jobs->out; out < jobs->out + PQK_MAX_FIELDS; out++) {
    if (out->bytes == 0) continue;
    pqk_copy_rows(pqk_output_at(*out, first), out->stride, from, stride, out->bytes, count);
    from += out->bytes;
  }
}
