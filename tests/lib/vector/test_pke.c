/* The vector code of ML-KEM and NewHope gives the portable code's bytes. Every field is a heap
 * block of its own at an odd address, so that a sanitizer sees any access past its end. */
#include "check.h"
#include "common/bytes.h"
#include "common/mlkem_sizes.h"
#include "common/newhope_sizes.h"
#include "cpu/portable/mlkem_pke.h"
#include "cpu/portable/newhope_pke.h"
#include "cpu/vector/mlkem_pke.h"
#include "cpu/vector/newhope_pke.h"

enum { SEED = 32, INPUTS = 3, OUTPUTS = 2 };

/* As little-endian numbers: seeds of which some matrix entries need a fourth block (the first, a
 * middle one, the last, or two in a row), and one of which NewHope's first run needs a second. */
static const uint32_t rare_seeds[] = {7,     16,    52,    108,   111,   236,   2762,
                                      10710, 15165, 15751, 18356, 26826, 874363};

struct code {
  const struct pqk_pke* pke;
  void *tables, *work;
};

struct scheme {
  unsigned params, key_bits, q;
  size_t sk0, c;
  struct code portable, vector;
};

static uint64_t random_state = 1;

static void fill_randomly(uint8_t* bytes, size_t count) {
  for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)next_random(&random_state);
}

static void* aligned_garbage(size_t bytes) {
  void* memory = NULL;
  CHECK(posix_memalign(&memory, PQK_WORK_ALIGNMENT, bytes) == 0);
  return memset(memory, 0xA5, bytes);
}

static struct code open_code(const struct pqk_pke* pke, unsigned params) {
  const struct code code = {pke, aligned_garbage(pke->table_bytes),
                            aligned_garbage(pke->work_bytes(params))};
  pke->prepare(code.tables, params);
  return code;
}

static uint8_t* odd_block(size_t bytes) { return (uint8_t*)aligned_garbage(bytes + 1) + 1; }

/* Random inputs. Bit i of `shared` gives input i a stride of 0. */
static struct pqk_jobs new_jobs(const struct scheme* s, unsigned kind, size_t count,
                                unsigned shared) {
  const size_t pk = s->sk0 + SEED;
  const size_t fields[][INPUTS + OUTPUTS] = {[PQK_KIND_KEYGEN] = {SEED, SEED, 0, s->sk0, pk},
                                             [PQK_KIND_ENCRYPT] = {SEED, SEED, pk, s->c, 0},
                                             [PQK_KIND_DECRYPT] = {s->c, s->sk0, 0, SEED, 0}};
  struct pqk_jobs jobs = {.kind = (uint8_t)kind, .params = (uint8_t)s->params, .count = count};
  for (size_t i = 0; i < INPUTS; i++) {
    const size_t bytes = fields[kind][i];
    const size_t stride = (shared >> i) & 1 ? 0 : bytes + 1;
    const size_t all = ((count - 1) * stride) + bytes;
    uint8_t* base = odd_block(all);
    fill_randomly(base, all);
    jobs.in[i] = (struct pqk_input){base, stride, bytes};
  }
  for (size_t i = 0; i < OUTPUTS; i++) {
    const size_t bytes = fields[kind][INPUTS + i];
    jobs.out[i] = (struct pqk_output){NULL, bytes + 1, bytes};
  }
  return jobs;
}

static uint8_t* input(const struct pqk_jobs* jobs, size_t field, size_t job) {
  return (uint8_t*)pqk_input_at(jobs->in[field], job);
}

/* The bytes between jobs' outputs are compared too. */
static void compare_and_free(const struct scheme* s, struct pqk_jobs jobs) {
  struct pqk_jobs expected = jobs;
  size_t all[OUTPUTS];
  for (size_t i = 0; i < OUTPUTS; i++) {
    all[i] = (jobs.count * jobs.out[i].stride) - 1;
    jobs.out[i].base = odd_block(all[i]);
    expected.out[i].base = odd_block(all[i]);
  }
  s->portable.pke->run(s->portable.tables, s->portable.work, &expected, NULL);
  s->vector.pke->run(s->vector.tables, s->vector.work, &jobs, NULL);
  CHECK(!all_bytes_are(0xA5, jobs.out[0].base, all[0]));
  for (size_t i = 0; i < OUTPUTS; i++) {
    CHECK(memcmp(jobs.out[i].base, expected.out[i].base, all[i]) == 0);
    free(jobs.out[i].base - 1);
    free(expected.out[i].base - 1);
  }
  for (size_t i = 0; i < INPUTS; i++) free((uint8_t*)jobs.in[i].base - 1);
}

static void test_every_count_and_sharing(const struct scheme* s) {
  for (unsigned kind = PQK_KIND_KEYGEN; kind <= PQK_KIND_DECRYPT; kind++) {
    for (size_t count = 1; count <= PQK_PKE_GROUP; count++) {
      compare_and_free(s, new_jobs(s, kind, count, 0));
    }
    for (unsigned field = 0; field < INPUTS; field++) {
      compare_and_free(s, new_jobs(s, kind, PQK_PKE_GROUP, 1U << field));
    }
  }
}

static void test_rare_seeds(const struct scheme* s) {
  for (size_t first = 0; first < COUNT_OF(rare_seeds); first += PQK_PKE_GROUP) {
    const size_t count = pqk_min(COUNT_OF(rare_seeds) - first, PQK_PKE_GROUP);
    const struct pqk_jobs keygen = new_jobs(s, PQK_KIND_KEYGEN, count, 0);
    const struct pqk_jobs encrypt = new_jobs(s, PQK_KIND_ENCRYPT, count, 0);
    for (size_t job = 0; job < count; job++) {
      uint8_t seed[SEED] = {0};
      pqk_store64(seed, rare_seeds[first + job]);
      memcpy(input(&keygen, 0, job), seed, SEED);
      memcpy(input(&encrypt, 2, job) + s->sk0, seed, SEED);
    }
    compare_and_free(s, keygen);
    compare_and_free(s, encrypt);
  }
}

static void fill_with_field(uint8_t* out, size_t bytes, unsigned value, unsigned bits) {
  memset(out, 0, bytes);
  for (size_t i = 0; i < 8 * bytes; i++) {
    out[i / 8] |= (uint8_t)(((value >> (i % bits)) & 1) << (i % 8));
  }
}

static void test_edge_coefficients(const struct scheme* s) {
  const unsigned edges[PQK_PKE_GROUP] = {0, s->q - 1, s->q, (1U << s->key_bits) - 1};
  const struct pqk_jobs encrypt = new_jobs(s, PQK_KIND_ENCRYPT, PQK_PKE_GROUP, 0);
  for (size_t job = 0; job < PQK_PKE_GROUP; job++) {
    fill_with_field(input(&encrypt, 2, job), s->sk0, edges[job], s->key_bits);
    const struct pqk_jobs decrypt = new_jobs(s, PQK_KIND_DECRYPT, PQK_PKE_GROUP, 1U << 1);
    fill_with_field(input(&decrypt, 1, 0), s->sk0, edges[job], s->key_bits);
    memset(input(&decrypt, 0, 0), 0, s->c);
    memset(input(&decrypt, 0, 1), 0xFF, s->c);
    memset(input(&decrypt, 0, 2), 0xFF, s->c / 2);
    compare_and_free(s, decrypt);
  }
  compare_and_free(s, encrypt);
}

/* Random ciphertexts put about one bit in 2,000 right on the decoder's threshold. */
static void test_decoding_thresholds(const struct scheme* s) {
  for (size_t i = 0; i < 48; i++) {
    compare_and_free(s, new_jobs(s, PQK_KIND_DECRYPT, PQK_PKE_GROUP, 0));
  }
}

static void test_scheme(struct scheme s, const struct pqk_pke* portable,
                        const struct pqk_pke* vector) {
  s.portable = open_code(portable, s.params);
  s.vector = open_code(vector, s.params);
  test_every_count_and_sharing(&s);
  test_rare_seeds(&s);
  test_edge_coefficients(&s);
  test_decoding_thresholds(&s);
  free(s.portable.tables);
  free(s.portable.work);
  free(s.vector.tables);
  free(s.vector.work);
}

int main(void) {
  for (unsigned params = PQK_MLKEM_512; params <= PQK_MLKEM_1024; params++) {
    const unsigned k = pqk_mlkem_rank(params);
    const struct scheme s = {.params = params,
                             .key_bits = PQK_MLKEM_KEY_BITS,
                             .q = PQK_MLKEM_Q,
                             .sk0 = PQK_MLKEM_VECTOR(k),
                             .c = PQK_MLKEM_C(k)};
    test_scheme(s, &pqk_portable_mlkem, &pqk_vector_mlkem);
  }
  for (unsigned params = 0; params <= (PQK_NEWHOPE_1024 | PQK_NEWHOPE_TRIVIUM); params++) {
    const size_t n = pqk_newhope_n(params);
    const struct scheme s = {.params = params,
                             .key_bits = 14,
                             .q = 12289,
                             .sk0 = PQK_NEWHOPE_POLY(n),
                             .c = PQK_NEWHOPE_C(n)};
    test_scheme(s, &pqk_portable_newhope, &pqk_vector_newhope);
  }
  return 0;
}
