/* The single kernels' C interface, and the KEMs that are split over them. */
#include "cpu/cpu.h"
#include "exchange.h"
#include "fake_fabric.h"
#include "kernels/kernels.h"
#include "open/open.h"

/* An engine of single kernels, without a driver: the cpu backend, with these departures. */
static struct {
  struct pqk_backend backend, *cpu;
  unsigned missing_kind, wrong_kind;
  uint64_t failing_run;
} engine;

static pqk_status engine_run(struct pqk_backend* backend, const struct pqk_jobs* jobs) {
  if (jobs->family != PQK_FAMILY_KERNELS || jobs->kind == engine.missing_kind) {
    return PQK_ERROR_UNSUPPORTED;
  }
  CHECK(jobs->rows <= PQK_MATMUL_MAX_ROWS && jobs->columns % 4 == 0);
  CHECK(engine.cpu->run(engine.cpu, jobs) == PQK_OK);
  if (jobs->count && jobs->kind == engine.wrong_kind) jobs->out[0].base[0] ^= 1;
  return ++backend->traffic.round_trips == engine.failing_run ? PQK_ERROR_DEVICE : PQK_OK;
}

static void engine_close(struct pqk_backend* backend) {
  CHECK(backend == &engine.backend);
  engine.cpu->close(engine.cpu);
}

static pqk_status engine_open(struct pqk_backend** backend, const void* unused) {
  (void)unused;
  engine.backend = (struct pqk_backend){.run = engine_run, .close = engine_close};
  engine.failing_run = 0;
  *backend = &engine.backend;
  return pqk_cpu_open(&engine.cpu);
}

static void fail_run(uint64_t from_now) {
  engine.failing_run = engine.backend.traffic.round_trips + from_now;
}

/* ---- The split ---- */

static pqk_status operate(pqk_kem* kem, int operation, struct exchange* to,
                          const struct exchange* from) {
  if (operation == 0) return pqk_keygen(kem, to->pks, to->sks, from->keygen_coins);
  if (operation == 1) return pqk_encaps(kem, to->cts, to->sent, from->pks, from->encaps_coins);
  return pqk_decaps(kem, to->received, from->sks, from->cts);
}

static void a_split_fails_with_any_of_its_runs(const pqk_scheme* scheme) {
  struct exchange expected = exchange_in_software(scheme, 1);
  struct exchange got = exchange_new(scheme, 1);
  const uint8_t* secrets[] = {got.sks, got.sent, got.received};
  pqk_kem* kem = NULL;
  CHECK(pqk_open_with(&kem, scheme, engine_open, NULL) == PQK_OK);
  for (int operation = 0; operation < 3; operation++) {
    uint64_t run = 1;
    for (fail_run(run); operate(kem, operation, &got, &expected) != PQK_OK; fail_run(++run)) {
      CHECK(pqk_traffic_so_far(kem).round_trips == engine.failing_run);
      CHECK(all_bytes_are(0, secrets[operation], scheme->shared_secret_bytes));
    }
    /* It succeeded only because it had no more runs to fail. */
    CHECK(run > 1 && pqk_traffic_so_far(kem).round_trips == engine.failing_run - 1);
  }
  CHECK(exchanges_equal(&got, &expected));
  pqk_close(kem);
  exchange_free(&got);
  exchange_free(&expected);
}

static void a_split_needs_its_kernels(void) {
  pqk_kem* kem = NULL;
  engine.missing_kind = PQK_KIND_TRANSFORM;
  CHECK(pqk_open_with(&kem, pqk_scheme_find("Kyber512"), engine_open, NULL) ==
        PQK_ERROR_UNSUPPORTED);
  CHECK(pqk_open_with(&kem, pqk_scheme_find("FrodoKEM-640-AES"), engine_open, NULL) == PQK_OK);
  pqk_close(kem);
  engine.missing_kind = 0;
}

/* ---- The interface ---- */

static bool staging_is_wiped(const pqk_kernels* k) {
  return all_bytes_are(0, (const uint8_t*)k->st, sizeof k->st) &&
         all_bytes_are(0, (const uint8_t*)k->operands, sizeof k->operands) &&
         all_bytes_are(0, (const uint8_t*)k->results, sizeof k->results);
}

static void matmul_is_cut_and_padded(pqk_kernels* k, size_t rows, size_t n) {
  uint16_t* m = malloc(rows * n * sizeof *m);
  int16_t* s = malloc(n * 8 * sizeof *s);
  uint16_t* product = malloc(rows * 8 * sizeof *product);
  CHECK(m && s && product);
  uint64_t state = n;
  for (size_t i = 0; i < rows * n; i++) m[i] = (uint16_t)next_random(&state);
  for (size_t i = 0; i < n * 8; i++) s[i] = (int16_t)((int)(next_random(&state) % 31) - 15);

  CHECK(pqk_kernels_matmul(k, product, m, s, rows, n) == PQK_OK && staging_is_wiped(k));
  for (size_t i = 0; i < rows * 8; i++) {
    int64_t sum = 0;
    for (size_t j = 0; j < n; j++) sum += (int64_t)m[(i / 8 * n) + j] * s[(j * 8) + (i % 8)];
    CHECK(product[i] == (uint16_t)sum);
  }
  fail_run(1 + (rows > 1));
  CHECK(pqk_kernels_matmul(k, product, m, s, rows, n) == PQK_ERROR_DEVICE && staging_is_wiped(k));
  CHECK(all_bytes_are(0, (const uint8_t*)product, rows * 8 * sizeof *product));
  free(m);
  free(s);
  free(product);
}

static void padding_stays_within_the_callers_buffers(pqk_kernels* k) {
  const uint8_t seed[16] = {0}, data[3] = {0x07, 0x8E, 0x03};
  int16_t samples[4];
  uint16_t a[3 * 3];
  CHECK(pqk_kernels_cbd(k, samples, data, sizeof data, 3) == PQK_OK && staging_is_wiped(k));
  CHECK(samples[0] == 3 && samples[1] == -3 && samples[2] == -3 && samples[3] == 0);
  /* AES-128 of zeros under a key of zeros begins 66 e9. */
  CHECK(pqk_kernels_matrix_a(k, a, seed, 3, PQK_GENERATOR_AES) == PQK_OK && a[0] == 0xE966);
}

#define REFUSED(call, words) CHECK((call) == PQK_ERROR_ARGUMENT && error_says(words))

static void refusals_leave_the_output_alone(pqk_kernels* k) {
  static const uint16_t poly[256] = {[255] = 3329};
  static const int16_t s[16 * 8] = {[127] = -16};
  const uint8_t* bytes = (const uint8_t*)poly;
  uint16_t out[256];
  memset(out, UNWRITTEN, sizeof out);
  REFUSED(pqk_kernels_ntt(NULL, out, poly, 1, PQK_RING_MLKEM), "NULL");
  REFUSED(pqk_kernels_ntt(k, out, NULL, 1, PQK_RING_MLKEM), "NULL");
  REFUSED(pqk_kernels_ntt(k, out, poly, SIZE_MAX / 8, PQK_RING_MLKEM), "cannot fit");
  REFUSED(pqk_kernels_intt(k, out, poly, 1, PQK_RING_MLKEM), "0..3328");
  REFUSED(pqk_kernels_matmul(k, out, poly, s, 1, 16), "-15..15");
  REFUSED(pqk_kernels_s_times_a(k, out, bytes, s, 16, PQK_GENERATOR_AES), "-15..15");
  REFUSED(pqk_kernels_a_times_s(k, out, bytes, s, 8, PQK_GENERATOR_AES), "multiple of 16");
  REFUSED(pqk_kernels_matrix_a(k, out, bytes, 1345, PQK_GENERATOR_AES), "at most 1344");
  REFUSED(pqk_kernels_cbd(k, (int16_t*)out, bytes, 4, 4), "eta");
  REFUSED(pqk_kernels_cbd(k, (int16_t*)out, bytes, 4, 3), "whole samples");
  REFUSED(pqk_kernels_hash(k, (uint8_t*)out, 31, bytes, 1, 1, PQK_KECCAK_SHA3_256), "32 bytes");
  REFUSED(pqk_kernels_newhope_a(k, out, bytes, PQK_RING_MLKEM, PQK_GENERATOR_SHAKE), "rings");
  CHECK(all_bytes_are(UNWRITTEN, (const uint8_t*)out, sizeof out));
  CHECK(pqk_kernels_matmul(k, NULL, NULL, NULL, 0, 0) == PQK_OK);
  CHECK(pqk_kernels_cbd(k, NULL, NULL, 0, 2) == PQK_OK);
}

static void the_self_test_finds_each_wrong_kernel(pqk_kernels* k) {
  for (unsigned kind = PQK_KIND_HASH; kind <= PQK_KIND_SAMPLE; kind++) {
    engine.wrong_kind = kind;
    CHECK(pqk_kernels_self_test(k) == PQK_ERROR_DEVICE && error_says("wrong answer"));
  }
  engine.wrong_kind = 0;
  CHECK(pqk_kernels_self_test(k) == PQK_OK);
}

static void other_engines_are_refused(void) {
  pqk_kernels* k = NULL;
  struct sim_board* board = sim_board_open(&fake_fabric, NULL);
  CHECK(pqk_kernels_open_device(&k, sim_board_device(board, 4096)) == PQK_ERROR_UNSUPPORTED);
  CHECK(!k && error_says("no single kernels"));
  sim_board_close(board);
  REFUSED(pqk_kernels_open_device(&k, NULL), "NULL");
}

int main(void) {
  for (size_t i = 0; quick_scheme_at(i); i++)
    a_split_fails_with_any_of_its_runs(quick_scheme_at(i));
  a_split_needs_its_kernels();
  other_engines_are_refused();

  pqk_kernels* k = NULL;
  CHECK(pqk_kernels_open_with(&k, engine_open, NULL) == PQK_OK);
  memset(k->st, 0, sizeof k->st);
  memset(k->operands, 0, sizeof k->operands);
  memset(k->results, 0, sizeof k->results);
  matmul_is_cut_and_padded(k, 1, 1);
  matmul_is_cut_and_padded(k, 70001, 3);
  matmul_is_cut_and_padded(k, 400, 1349);
  padding_stays_within_the_callers_buffers(k);
  refusals_leave_the_output_alone(k);
  the_self_test_finds_each_wrong_kernel(k);
  pqk_kernels_close(k);
  return 0;
}
