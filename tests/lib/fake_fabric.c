#include "fake_fabric.h"

#include "check.h"
#include "common/declassify.h"
#include "common/frodo_sizes.h"
#include "common/mlkem_sizes.h"
#include "common/newhope_sizes.h"
#include "cpu/cpu.h"

enum { MAX_BEATS = 1 << 17 };

struct fake_quirks fake_quirks;

struct fake {
  struct pqk_backend* cpu;
  size_t received, answered, sent;
  uint64_t request[MAX_BEATS], response[MAX_BEATS];
  bool had_last[MAX_BEATS];
};

uint64_t plain_checksum(const uint64_t* beats, size_t count) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; i++) {
    sum ^= beats[i];
    for (int bit = 0; bit < 7; bit++) sum = (sum << 1) ^ ((sum >> 63) * 0x1B);
  }
  return sum;
}

/* Whether the beat after these is their checksum, which it is for any data on a sound link. */
static bool is_checksum(const uint64_t* beats, size_t count) {
  uint64_t difference = plain_checksum(beats, count) ^ beats[count];
  PQK_DECLASSIFY(&difference, sizeof difference);
  return difference == 0;
}

struct field_bytes {
  size_t in[PQK_MAX_FIELDS], out[PQK_MAX_FIELDS];
};

/* The tables in job_format.h, written out apart from the KEM layer's. */
static struct field_bytes newhope_fields(unsigned kind, unsigned params) {
  const size_t n = pqk_newhope_n(params);
  const size_t sk0 = PQK_NEWHOPE_POLY(n), pk = PQK_NEWHOPE_PK(n), c = PQK_NEWHOPE_C(n);
  const size_t cca = (params & PQK_NEWHOPE_CCA) ? 32 : 0;
  switch (kind) {
    case PQK_KIND_KEYGEN:
      return (struct field_bytes){{32}, {sk0, pk, cca}};
    case PQK_KIND_ENCRYPT:
      return (struct field_bytes){{32, 32, pk}, {c}};
    case PQK_KIND_DECRYPT:
      return (struct field_bytes){{c, sk0}, {32}};
    case PQK_KIND_ENCAPS:
      return (struct field_bytes){{32, pk}, {c, 32, cca}};
    default:
      return cca ? (struct field_bytes){{c, 32, sk0, 32}, {32, 32, 32, 32, 32}}
                 : (struct field_bytes){{c, sk0}, {32}};
  }
}

static struct field_bytes frodo_fields(unsigned kind, unsigned params) {
  const struct pqk_frodo_sizes s = pqk_frodo_sizes_of(params);
  switch (kind) {
    case PQK_KIND_KEYGEN:
      return (struct field_bytes){{16, s.seed_se}, {s.st, s.pk, s.secret}};
    case PQK_KIND_ENCRYPT:
      return (struct field_bytes){{s.pk, s.secret, s.seed_se}, {s.c}};
    case PQK_KIND_DECRYPT:
      return (struct field_bytes){{s.st, s.c}, {s.secret}};
    case PQK_KIND_ENCAPS:
      return (struct field_bytes){{s.pk, s.secret, s.salt}, {s.c, s.salt, s.secret}};
    default:
      return (struct field_bytes){{s.st, s.c, s.salt, s.secret}, {s.secret, s.seed_se, s.secret}};
  }
}

static struct field_bytes mlkem_fields(unsigned kind, unsigned params) {
  const unsigned k = pqk_mlkem_rank(params);
  const size_t sk0 = PQK_MLKEM_VECTOR(k), pk = PQK_MLKEM_PK(k), c = PQK_MLKEM_C(k);
  const size_t standard = (params & PQK_MLKEM_KYBER) ? 0 : 1;
  switch (kind) {
    case PQK_KIND_KEYGEN:
      return (struct field_bytes){{32, standard}, {sk0, pk, 32}};
    case PQK_KIND_ENCRYPT:
      return (struct field_bytes){{32, 32, pk}, {c, 32 * standard}};
    case PQK_KIND_DECRYPT:
      return (struct field_bytes){{c, sk0}, {32}};
    case PQK_KIND_ENCAPS:
      return (struct field_bytes){{32, pk}, {c, 32}};
    default:
      return (struct field_bytes){{32 * standard, c, sk0, 32}, {32, 32, 32, 32}};
  }
}

static struct field_bytes fields_of(const struct pqk_jobs* job, uint64_t shape) {
  if (job->kind == PQK_KIND_HASH) {
    return (struct field_bytes){{shape >> PQK_SHAPE_MESSAGE_BYTES_AT},
                                {(size_t)8 * (uint16_t)(shape >> PQK_SHAPE_DIGEST_BEATS_AT)}};
  }
  if (job->family == PQK_FAMILY_MLKEM) return mlkem_fields(job->kind, job->params);
  if (job->family == PQK_FAMILY_FRODO) return frodo_fields(job->kind, job->params);
  CHECK(job->family == PQK_FAMILY_NEWHOPE);
  return newhope_fields(job->kind, job->params);
}

static uint8_t family_asked_for(const struct fake* fake) {
  return (uint8_t)(fake->request[0] >> PQK_HEAD_FAMILY_AT);
}

static uint64_t marker(uint64_t mark, uint16_t sequence, uint64_t index) {
  return mark | ((uint64_t)sequence << PQK_SEQUENCE_AT) | (index << PQK_INDEX_AT);
}

/* Points one job at the request from beat *at on and at the response's end, and moves both on. */
static struct pqk_jobs next_job(struct fake* fake, unsigned kind, uint8_t params, size_t* at) {
  struct pqk_jobs job = {
      .kind = (uint8_t)kind, .family = family_asked_for(fake), .params = params, .count = 1};
  const struct field_bytes fields = fields_of(&job, fake->request[1]);
  for (size_t i = 0; i < PQK_MAX_FIELDS; i++) {
    job.in[i] = (struct pqk_input){(uint8_t*)&fake->request[*at], 0, fields.in[i]};
    job.out[i] = (struct pqk_output){(uint8_t*)&fake->response[fake->answered], 0, fields.out[i]};
    *at += (fields.in[i] + 7) / 8;
    fake->answered += fields.out[i] / 8;
  }
  return job;
}

static bool has_checksums(const struct fake* fake) {
  return (uint8_t)(fake->request[0] >> PQK_HEAD_VERSION_AT) == PQK_JOB_VERSION;
}

/* It has no REENCRYPT, so the driver takes the way that an engine of version 1 needs too. */
static enum pqk_job_status judge_head(const struct fake* fake) {
  const uint64_t head = fake->request[0];
  const unsigned kind = (uint8_t)(head >> PQK_HEAD_KIND_AT);
  const unsigned version = (uint8_t)(head >> PQK_HEAD_VERSION_AT);
  const unsigned newest = fake_quirks.knows_only_version_1 ? 1 : 2;
  if ((uint16_t)head != PQK_MARK_HEAD || version < 1 || version > newest) return PQK_JOB_BAD_HEAD;
  if (fake->received < 2) return PQK_JOB_TOO_SHORT;
  if (kind == fake_quirks.missing_kind || kind == PQK_KIND_REENCRYPT) return PQK_JOB_UNSUPPORTED;
  const bool is_foreign = fake_quirks.other_family || family_asked_for(fake) == PQK_FAMILY_KERNELS;
  return is_foreign ? PQK_JOB_UNSUPPORTED : PQK_JOB_OK;
}

/* Only checks the request unless it `runs`. A piece that ends in a pause is PAUSED. */
enum { PAUSED = 0x100 };
static unsigned go_through_jobs(struct fake* fake, bool runs, uint64_t* receipts) {
  const uint64_t head = fake->request[0];
  const uint16_t sequence = (uint16_t)fake->request[1];
  size_t at = 2, unchecked = 0;
  uint64_t pause = 0;
  fake->answered = 0;
  if (judge_head(fake) != PQK_JOB_OK) return judge_head(fake);
  for (*receipts = 0; *receipts < head >> PQK_HEAD_JOBS_AT; ++*receipts) {
    if (at == fake->received) return pause ? PAUSED : PQK_JOB_TOO_SHORT;
    if (pause && !fake->had_last[at - 1]) return PQK_JOB_TOO_LONG;
    pause = fake->request[at] & ((uint64_t)has_checksums(fake) << PQK_TAG_PAUSE_AT);
    if (fake->request[at++] != (marker(PQK_MARK_TAG, sequence, *receipts) | pause)) {
      return PQK_JOB_BAD_TAG;
    }
    const size_t start = fake->answered;
    const struct pqk_jobs job = next_job(fake, (uint8_t)(head >> PQK_HEAD_KIND_AT),
                                         (uint8_t)(head >> PQK_HEAD_PARAMS_AT), &at);
    if (at + has_checksums(fake) > fake->received) return PQK_JOB_TOO_SHORT;
    if (runs) CHECK(fake->cpu->run(fake->cpu, &job) == PQK_OK);
    const uint64_t receipt = marker(PQK_MARK_RECEIPT, sequence, *receipts);
    if (has_checksums(fake)) {
      if (!is_checksum(fake->request + unchecked, at - unchecked)) return PQK_JOB_BAD_CHECKSUM;
      unchecked = ++at;
      fake->response[start] ^= (uint64_t)fake_quirks.damages_before_summing;
      const uint64_t sum = plain_checksum(fake->response + start, fake->answered - start);
      fake->response[fake->answered++] = sum ^ receipt;
    }
    fake->response[fake->answered++] = receipt;
  }
  return at == fake->received ? PQK_JOB_OK : PQK_JOB_TOO_LONG;
}

static void answer(struct fake* fake) {
  uint64_t receipts = 0;
  const bool is_paused = go_through_jobs(fake, false, &receipts) == PAUSED;
  fake->answered = fake->sent = 0;
  if (is_paused) return;
  const uint64_t status = go_through_jobs(fake, true, &receipts);
  const uint64_t family =
      fake_quirks.other_family ? fake_quirks.other_family : family_asked_for(fake);
  fake->response[fake->answered++] =
      marker(PQK_MARK_TRAILER, (uint16_t)fake->request[1], receipts) | (status << PQK_STATUS_AT) |
      (family << PQK_TRAILER_FAMILY_AT);
  fake->received = 0;

  fake->response[fake->answered - 1 - fake_quirks.flipped_beat_from_end] ^=
      fake_quirks.flipped_bits;
  fake->answered += fake_quirks.extra_beats;
  fake_quirks.flipped_bits = fake_quirks.flipped_beat_from_end = fake_quirks.extra_beats = 0;
}

static void tick(void* fabric, struct fabric_pins* pins) {
  struct fake* fake = fabric;
  pins->out_valid = fake->sent < fake->answered;
  pins->in_ready = !pins->out_valid;
  if (pins->out_valid) {
    pins->out_data = fake->response[fake->sent];
    pins->out_last = fake->sent + 1 == fake->answered;
    fake->sent += pins->out_ready;
  } else if (pins->in_valid) {
    CHECK(fake->received < MAX_BEATS);
    fake->had_last[fake->received] = pins->in_last;
    fake->request[fake->received++] = pins->in_data;
    if (pins->in_last) answer(fake);
  }
}

static void* open_fake(const char* waveform) {
  (void)waveform;
  struct fake* fake = calloc(1, sizeof *fake);
  CHECK(fake && pqk_cpu_open(&fake->cpu) == PQK_OK);
  return fake;
}

static void close_fake(void* fabric) {
  struct fake* fake = fabric;
  fake->cpu->close(fake->cpu);
  free(fake);
}

static void reset(void* fabric) {
  struct fake* fake = fabric;
  fake->received = fake->answered = fake->sent = 0;
}

static const char* diagnose(void* fabric) {
  return ((struct fake*)fabric)->received ? "the fake fabric waits for TLAST" : "";
}

const struct fabric_ops fake_fabric = {1,        open_fake, close_fake, reset, tick,
                                       diagnose, NULL,      NULL,       NULL};
