#include "cpu/frodo_pke.h"

#include <string.h>

#include "common/step_marks.h"
#include "cpu/frodo_codec.h"

#define NBAR PQK_FRODO_NBAR
#define SMALL PQK_FRODO_SMALL
#define SEED_A PQK_FRODO_SEED_A

/* The byte in front of seedSE. */
enum domain { KEY_NOISE = 0x5F, ENCRYPTION_NOISE = 0x96 };

/* One job, and its part of the work. */
struct item {
  const struct pqk_frodo_pke* pke;
  struct pqk_job job;
  unsigned generator;
  size_t n;
  uint16_t *secret, *large, *small;
};

/* The noise of every job in the run, with which their matrices start. */
static void draw_noise(const struct pqk_frodo_pke* pke, const struct pqk_jobs* jobs, size_t n) {
  PQK_STEP(NOISE_BYTES);
  const bool keygen = jobs->kind == PQK_KIND_KEYGEN;
  const uint8_t domain = keygen ? KEY_NOISE : ENCRYPTION_NOISE;
  const size_t stride = PQK_FRODO_WORK_ENTRIES(n);
  const size_t entries = keygen ? stride - SMALL : stride;
  pke->code->hash(&(struct pqk_jobs){
      .params = PQK_FRODO_XOF(n),
      .count = jobs->count,
      .in = {{&domain, 0, 1}, jobs->in[keygen ? 1 : 0]},
      .out = {{(uint8_t*)pke->work, stride * sizeof *pke->work, entries * sizeof *pke->work}},
  });
  for (size_t i = 0; i < jobs->count; i++) {
    PQK_STEP(SAMPLING);
    pke->code->frodo->sample(n, pke->work + (i * stride), entries);
  }
}

/* large += A * S or, on the left, S1 * A. */
static void add_product(const struct item* item, unsigned side, const uint8_t* seed) {
  item->pke->add_product(item->pke->multiplier, item->generator | side, item->n, item->large, seed,
                         item->secret);
}

/* B = A * S + E. */
static void make_keys(const struct item* item) {
  const uint8_t* seed_a = item->job.in[0];
  uint8_t* pk = item->job.out[1];
  add_product(item, 0, seed_a);
  memcpy(item->job.out[0], item->secret, PQK_FRODO_ST(item->n));
  memcpy(pk, seed_a, SEED_A);
  pqk_frodo_pack(item->n, pk + SEED_A, item->large, item->n * NBAR);
}

/* B1 = S1 * A + E1, and C = S1 * B + E2 + Encode(mu). */
static void encrypt(const struct item* item) {
  const size_t n = item->n;
  const uint8_t* pk = item->job.in[2];
  uint8_t* c = item->job.out[0];
  add_product(item, PQK_PRODUCT_LEFT, pk);
  pqk_frodo_pack(n, c, item->large, NBAR * n);

  pqk_frodo_unpack(n, item->large, n * NBAR, pk + SEED_A);
  for (size_t row = 0; row < n; row += PQK_FRODO_STRIP) {
    PQK_STEP(PRODUCTS);
    item->pke->code->frodo->add_s_times_strip(n, item->small, item->secret + row,
                                              item->large + (row * NBAR), NBAR);
  }
  pqk_frodo_add_message(n, item->small, item->job.in[1]);
  pqk_frodo_pack(n, c + PQK_FRODO_PACKED(n), item->small, SMALL);
}

/* mu = Decode(C - B1 * S). All 16 bits of each entry of St count. */
static void decrypt(const struct item* item) {
  const size_t n = item->n;
  const uint8_t* c = item->job.in[0];
  memcpy(item->secret, item->job.in[1], PQK_FRODO_ST(n));
  pqk_frodo_unpack(n, item->large, NBAR * n, c);
  pqk_frodo_unpack(n, item->small, SMALL, c + PQK_FRODO_PACKED(n));
  for (size_t i = 0; i < SMALL; i++) item->small[i] = (uint16_t)-item->small[i];
  {
    PQK_STEP(PRODUCTS);
    item->pke->code->frodo->add_rows_times_s(n, item->small, item->large, NBAR, item->secret);
  }
  for (size_t i = 0; i < SMALL; i++) item->small[i] = (uint16_t)-item->small[i];
  pqk_frodo_decode_message(n, item->job.out[0], item->small);
}

void pqk_frodo_pke_run(const struct pqk_frodo_pke* pke, const struct pqk_jobs* jobs) {
  static void (*const by_kind[])(const struct item*) = {
      [PQK_KIND_KEYGEN] = make_keys, [PQK_KIND_ENCRYPT] = encrypt, [PQK_KIND_DECRYPT] = decrypt};
  const size_t n = pqk_frodo_sizes_of(jobs->params).n;
  struct item item = {.pke = pke, .generator = jobs->params & PQK_FRODO_GENERATOR_MASK, .n = n};
  if (jobs->kind != PQK_KIND_DECRYPT) draw_noise(pke, jobs, n);
  for (size_t i = 0; i < jobs->count; i++) {
    item.job = pqk_job_at(jobs, i);
    item.secret = item.pke->work + (i * PQK_FRODO_WORK_ENTRIES(n));
    item.large = item.secret + (NBAR * n);
    item.small = item.large + (NBAR * n);
    by_kind[jobs->kind](&item);
  }
}
