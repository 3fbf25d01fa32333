/* Each kernel runs one small job in each of its forms, and software runs the same. */
#include <string.h>

#include "common/error.h"
#include "common/mlkem_sizes.h"
#include "common/newhope_sizes.h"
#include "kernels/kernels.h"

enum { ENTRIES = PQK_NEWHOPE_MAX_N, SIDE = 32, DATA_BYTES = 192 };

_Static_assert(ENTRIES >= SIDE * SIDE, "a matrix must fit where a polynomial does");

struct operands {
  uint16_t entries[ENTRIES]; /* reduced in every ring; also read as seeds and data */
  int16_t s[8 * SIDE];
};

enum trial { HASH, MATRIX, MATMUL, A_TIMES_S, S_TIMES_A, NTT, INTT, CBD, GEN_A, NOISE, TRIALS };

static const struct {
  const char* name;
  unsigned forms;
} trials[TRIALS] = {
    [HASH] = {"hash", 4},           [MATRIX] = {"matrix_a", 3},
    [MATMUL] = {"matmul", 1},       [A_TIMES_S] = {"a_times_s", 3},
    [S_TIMES_A] = {"s_times_a", 3}, [NTT] = {"ntt", 3},
    [INTT] = {"intt", 3},           [CBD] = {"cbd", 3},
    [GEN_A] = {"newhope_a", 2},     [NOISE] = {"newhope_noise", 2},
};

static pqk_status run(pqk_kernels* kernels, enum trial trial, unsigned form, uint16_t* out,
                      const struct operands* in) {
  static const unsigned etas[] = {2, 3, 8};
  const uint8_t* data = (const uint8_t*)in->entries;
  const pqk_ring newhope_ring = form ? PQK_RING_NEWHOPE512 : PQK_RING_NEWHOPE1024;
  const pqk_generator newhope_generator = form ? PQK_GENERATOR_TRIVIUM : PQK_GENERATOR_SHAKE;
  switch (trial) {
    case HASH:
      return pqk_kernels_hash(kernels, (uint8_t*)out, form == PQK_KECCAK_SHA3_256 ? 32 : 64, data,
                              DATA_BYTES, 2, (pqk_keccak)form);
    case MATRIX:
      return pqk_kernels_matrix_a(kernels, out, data, SIDE, (pqk_generator)form);
    case MATMUL:
      return pqk_kernels_matmul(kernels, out, in->entries, in->s, SIDE, SIDE);
    case A_TIMES_S:
      return pqk_kernels_a_times_s(kernels, out, data, in->s, SIDE, (pqk_generator)form);
    case S_TIMES_A:
      return pqk_kernels_s_times_a(kernels, out, data, in->s, SIDE, (pqk_generator)form);
    case NTT:
      return pqk_kernels_ntt(kernels, out, in->entries, 1, (pqk_ring)form);
    case INTT:
      return pqk_kernels_intt(kernels, out, in->entries, 1, (pqk_ring)form);
    case CBD:
      return pqk_kernels_cbd(kernels, (int16_t*)out, data, DATA_BYTES, etas[form]);
    case GEN_A:
      return pqk_kernels_newhope_a(kernels, out, data, newhope_ring, newhope_generator);
    default:
      return pqk_kernels_newhope_noise(kernels, (int16_t*)out, data, 1, newhope_ring,
                                       newhope_generator);
  }
}

static pqk_status compare(pqk_kernels* kernels, pqk_kernels* software, enum trial trial,
                          unsigned form, const struct operands* in) {
  uint16_t got[ENTRIES] = {0};
  uint16_t expected[ENTRIES] = {0};
  pqk_status status = run(software, trial, form, expected, in);
  if (status == PQK_OK) status = run(kernels, trial, form, got, in);
  if (status != PQK_OK || memcmp(got, expected, sizeof got) == 0) return status;
  return pqk_fail(PQK_ERROR_DEVICE, "the engine failed its self-test: %s gave a wrong answer",
                  trials[trial].name);
}

static pqk_status try_each_kernel(pqk_kernels* kernels) {
  pqk_kernels* software = NULL;
  pqk_status status = pqk_kernels_check(kernels, 0, 0, false);
  if (status == PQK_OK) status = pqk_kernels_open_cpu(&software);

  struct operands in;
  for (size_t i = 0; i < ENTRIES; i++)
    in.entries[i] = (uint16_t)(((i * i * 31) + i + 7) % PQK_MLKEM_Q);
  for (size_t i = 0; i < sizeof in.s / sizeof in.s[0]; i++) {
    in.s[i] = (int16_t)((in.entries[i] % (2 * PQK_KERNELS_MAX_S + 1)) - PQK_KERNELS_MAX_S);
  }
  for (enum trial trial = HASH; trial < TRIALS; trial++) {
    for (unsigned form = 0; form < trials[trial].forms && status == PQK_OK; form++) {
      status = compare(kernels, software, trial, form, &in);
    }
  }
  pqk_kernels_close(software);
  return status;
}

pqk_status pqk_kernels_self_test(pqk_kernels* kernels) {
  const pqk_status status = try_each_kernel(kernels);
  const bool retries = status == PQK_ERROR_DEVICE && pqk_distrust_coherence(kernels->backend);
  return retries ? try_each_kernel(kernels) : status;
}
