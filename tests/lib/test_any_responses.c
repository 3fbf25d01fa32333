/* The driver's checker on seeded random responses. In version 1 it must accept exactly those whose
 * length, receipts and trailer are right, and in version 2 only those that are right throughout.
 * It must read nothing outside them. */
#include "check.h"
#include "common/bytes.h"
#include "fake_fabric.h"
#include "fpga/checksum.h"
#include "fpga/packet.h"

enum { TRIALS = 20000, MOST_JOBS = 5, MOST_OUTPUT_BEATS = 6, BEAT = PQK_BEAT_BYTES };
enum { MOST_BEATS = (MOST_JOBS * (MOST_OUTPUT_BEATS + 2)) + 1 };

static uint64_t seed = 2020;

static size_t below(size_t limit) { return next_random(&seed) % limit; }

static uint64_t any_beat(void) {
  const uint64_t high = next_random(&seed);
  return (high << 32) | next_random(&seed);
}

struct response {
  uint64_t beats[MOST_BEATS + 1];
  size_t bytes;
};

/* From the table in job_format.h. */
static struct response good_response(const struct pqk_transfer* transfer, size_t output_beats) {
  struct response response = {.bytes = 0};
  const uint64_t sequence = (uint64_t)transfer->sequence << 16;
  size_t at = 0;
  for (uint64_t job = 0; job < transfer->count; job++) {
    for (size_t i = 0; i < output_beats; i++) response.beats[at++] = any_beat();
    const uint64_t receipt = PQK_MARK_RECEIPT | sequence | (job << 32);
    const uint64_t sum = plain_checksum(response.beats + at - output_beats, output_beats);
    if (transfer->version == 2) response.beats[at++] = sum ^ receipt;
    response.beats[at++] = receipt;
  }
  response.beats[at++] = PQK_MARK_TRAILER | sequence | ((uint64_t)transfer->count << 32) |
                         ((uint64_t)transfer->jobs->family << 56);
  response.bytes = at * BEAT;
  return response;
}

static void damage(struct response* response, size_t room) {
  const size_t beats = room / BEAT;
  uint64_t* beat = response->beats + below(beats);
  const size_t later_bytes = room - ((size_t)(beat - response->beats) * BEAT);
  switch (below(7)) {
    case 0:
      *beat ^= (uint64_t)1 << below(64);
      break;
    case 1:
      *beat = response->beats[below(beats)];
      break;
    case 2: /* a beat is lost */
      memmove(beat, beat + 1, later_bytes);
      if (response->bytes >= BEAT) response->bytes -= BEAT;
      break;
    case 3: /* or comes twice */
      memmove(beat + 1, beat, later_bytes);
      break;
    case 4:
      response->bytes = below(room + 1);
      break;
    case 5: /* a status */
      response->beats[beats - 1] |= (uint64_t)below(8) << 48;
      break;
    default:
      *beat = any_beat();
  }
}

static bool framing_is_equal(const struct response* a, const struct response* b, size_t stride) {
  const size_t last = (a->bytes / BEAT) - 1;
  for (size_t i = stride - 1; i < last; i += stride) {
    if (a->beats[i] != b->beats[i]) return false;
  }
  return a->bytes == b->bytes && a->beats[last] == b->beats[last];
}

static bool trial_is_accepted(int version) {
  const size_t count = below(MOST_JOBS + 1);
  const size_t bytes = 1 + below((size_t)MOST_OUTPUT_BEATS * BEAT);
  const size_t output_beats = (bytes + BEAT - 1) / BEAT;
  uint8_t* outputs = malloc(1 + (count * bytes));
  CHECK(outputs);
  const struct pqk_jobs jobs = {.kind = (uint8_t)(1 + below(PQK_KIND_DECAPS)),
                                .family = (uint8_t)(1 + below(PQK_FAMILY_KERNELS)),
                                .count = count,
                                .out = {{outputs + 1, bytes, bytes}}};
  struct pqk_transfer transfer = pqk_transfer_of(&jobs, version);
  transfer.count = count;
  transfer.sequence = (uint16_t)below(1 << 16);
  const size_t stride = output_beats + (size_t)version;
  const struct response good = good_response(&transfer, output_beats);
  CHECK(good.bytes == pqk_response_bytes(&transfer));
  struct response sent = good;
  for (size_t faults = below(4); faults > 0; faults--) damage(&sent, good.bytes);

  uint8_t* memory = malloc(BEAT + sent.bytes);
  CHECK(memory);
  const uint8_t* response = memcpy(memory + BEAT, sent.beats, sent.bytes);
  const pqk_status status = pqk_response_check(&transfer, response, sent.bytes, 0);
  CHECK((status == PQK_OK) == framing_is_equal(&good, &sent, version == 1 ? stride : 1));
  CHECK(status == PQK_OK || status == PQK_ERROR_DEVICE ||
        (status == PQK_ERROR_UNSUPPORTED && count == 0));
  if (status == PQK_OK) pqk_response_read(&transfer, response, 0, count);
  for (size_t i = 0; i < count && status == PQK_OK; i++) {
    CHECK(memcmp(outputs + 1 + (i * bytes), sent.beats + (i * stride), bytes) == 0);
  }
  free(memory);
  free(outputs);
  return status == PQK_OK;
}

static void the_checksum_is_as_defined_at_any_length(void) {
  uint64_t beats[200];
  for (size_t i = 0; i < COUNT_OF(beats); i++) beats[i] = any_beat();
  for (size_t count = 0; count < COUNT_OF(beats); count++) {
    CHECK(pqk_checksum((const uint8_t*)(beats + 1), count) == plain_checksum(beats + 1, count));
  }
}

int main(void) {
  the_checksum_is_as_defined_at_any_length();
  for (int version = 1; version <= 2; version++) {
    size_t accepted = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) accepted += trial_is_accepted(version);
    CHECK(accepted > TRIALS / 4 && accepted < TRIALS / 2);
  }
}
