/* The cpu backend: its two codes agree, threads change nothing, and its work is wiped. */
#include "check.h"
#include "common/frodo_sizes.h"
#include "common/mlkem_sizes.h"
#include "cpu/frodo_product.h"
#include "cpu/worker.h"
#include "exchange.h"
#include "pynqkem_kernels.h"

static void threads_change_nothing(const char* name, size_t count, size_t threads) {
  const pqk_scheme* scheme = pqk_scheme_find(name);
  CHECK(setenv("PYNQKEM_CPU", "Portable", 1) == 0 && strcmp(pqk_cpu_code(), "portable") == 0);
  struct exchange expected = exchange_in_software(scheme, count);
  CHECK(unsetenv("PYNQKEM_CPU") == 0);

  pqk_kem* kem = NULL;
  CHECK(pqk_open_cpu(&kem, scheme) == PQK_OK);
  CHECK(pqk_set_threads(kem, 0) == PQK_ERROR_ARGUMENT && error_says("threads"));
  CHECK(pqk_set_threads(kem, PQK_MAX_THREADS + 1) == PQK_ERROR_ARGUMENT);
  CHECK(pqk_set_threads(kem, threads) == PQK_OK);
  struct exchange got = exchange_new(scheme, count);
  exchange_run(&got, kem);
  CHECK(exchanges_equal(&got, &expected));
  pqk_close(kem);
  exchange_free(&got);
  exchange_free(&expected);
}

/* Past `public_bytes`, nothing is left in the work. */
static void wipes_its_work(uint8_t family, size_t c_bytes, size_t sk_bytes, size_t public_bytes) {
  static uint8_t input[PQK_FRODO_ST(640)];
  uint8_t message[32];
  memset(input, 1, sizeof input);
  struct pqk_plan plan;
  CHECK(pqk_plan_init(&plan, pqk_best_code(), family, 0) == PQK_OK);
  uint8_t* work = aligned_alloc(PQK_WORK_ALIGNMENT, plan.work_bytes);
  CHECK(work);
  memset(work, 0, plan.work_bytes);
  const struct pqk_jobs jobs = {.kind = PQK_KIND_DECRYPT,
                                .family = family,
                                .count = 3,
                                .in = {{input, 0, c_bytes}, {input, 0, sk_bytes}},
                                .out = {{message, 0, sizeof message}}};
  pqk_plan_run(&plan, work, &jobs, NULL);
  CHECK(all_bytes_are(0, work + public_bytes, plan.work_bytes - public_bytes));
  free(work);
  free(plan.tables);
}

enum { MOST_SAMPLES = 2048 };

struct ring_results {
  uint16_t forward[3][MOST_SAMPLES], inverse[3][MOST_SAMPLES], uniform[2][2][1024];
  int16_t binomial[3][MOST_SAMPLES], noise[2][2][1024];
};

/* Round 0 has the largest coefficients and bytes, and the others random ones. */
static void run_ring_kernels(struct ring_results* results, const char* code, uint64_t round) {
  static const unsigned etas[] = {2, 3, 8};
  static const pqk_generator generators[] = {PQK_GENERATOR_SHAKE, PQK_GENERATOR_TRIVIUM};
  uint16_t polys[MOST_SAMPLES];
  uint8_t bytes[2 * MOST_SAMPLES];
  uint64_t state = round;
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = round ? (uint8_t)next_random(&state) : 0xFF;
  pqk_kernels* k = NULL;
  CHECK(setenv("PYNQKEM_CPU", code, 1) == 0 && pqk_kernels_open_cpu(&k) == PQK_OK);
  memset(results, 0, sizeof *results);
  for (pqk_ring ring = 0; ring < 3; ring++) {
    const uint32_t q = ring == PQK_RING_MLKEM ? 3329 : 12289;
    for (size_t i = 0; i < MOST_SAMPLES; i++)
      polys[i] = (uint16_t)(round ? next_random(&state) % q : q - 1);
    CHECK(pqk_kernels_ntt(k, results->forward[ring], polys, 2, ring) == PQK_OK);
    CHECK(pqk_kernels_intt(k, results->inverse[ring], polys, 2, ring) == PQK_OK);
    for (size_t g = 0; g < 2 && ring != PQK_RING_MLKEM; g++) {
      CHECK(pqk_kernels_newhope_a(k, results->uniform[ring][g], bytes, ring, generators[g]) ==
            PQK_OK);
      CHECK(pqk_kernels_newhope_noise(k, results->noise[ring][g], bytes, 254 - (unsigned)round,
                                      ring, generators[g]) == PQK_OK);
    }
  }
  for (size_t i = 0; i < COUNT_OF(etas); i++) {
    const size_t samples = MOST_SAMPLES - (100 * round);
    CHECK(pqk_kernels_cbd(k, results->binomial[i], bytes, samples / 4 * etas[i], etas[i]) ==
          PQK_OK);
  }
  pqk_kernels_close(k);
}

static void both_codes_have_the_same_ring_kernels(void) {
  static struct ring_results portable, best;
  for (uint64_t round = 0; round <= 20; round++) {
    run_ring_kernels(&portable, "portable", round);
    run_ring_kernels(&best, "", round);
    CHECK(memcmp(&portable, &best, sizeof best) == 0);
  }
}

int main(void) {
  both_codes_have_the_same_ring_kernels();
  wipes_its_work(PQK_FAMILY_FRODO, PQK_FRODO_ST(640), PQK_FRODO_C(640),
                 sizeof(struct pqk_frodo_strip));
  wipes_its_work(PQK_FAMILY_MLKEM, PQK_MLKEM_C(2), PQK_MLKEM_VECTOR(2), 0);
  threads_change_nothing("ML-KEM-512", 53, 3);
  threads_change_nothing("Kyber768", 5, PQK_MAX_THREADS);
  threads_change_nothing("NewHope512-CCA", 39, 2);
  threads_change_nothing("eFrodoKEM-640-AES", 3, 2);
}
