#include "cpu/vector/ring_kernels.h"

#include "common/bytes.h"
#include "common/kernel_sizes.h"
#include "cpu/vector/mlkem_ring.h"
#include "cpu/vector/newhope_ring.h"
#include "cpu/vector/newhope_sample.h"

enum {
  PIECE = PQK_MLKEM_N, /* the samples of a BINOMIAL that are made at one time */
  INVERSE_OF_128 = -26 /* mod 3329 */
};

struct tables {
  struct pqk_vector_newhope_ring newhope512, newhope1024;
  struct pqk_vector_mlkem_ring mlkem;
  struct pqk_sieve sieve;
  pqk_i16s ones[PQK_NEWHOPE_MAX_VECTORS]; /* NewHope's inverse transform takes a product */
};

/* Fields are not aligned to vectors, so they are copied to `operand` and from `result`. */
struct work {
  const struct tables* tables;
  pqk_i16s result[PQK_NEWHOPE_MAX_VECTORS], operand[PQK_NEWHOPE_MAX_VECTORS];
  struct pqk_newhope_sampler sampler;
};

static void transform_mlkem(struct work* w, bool inverse, const uint8_t* in) {
  memcpy(w->result, in, PQK_MLKEM_N * sizeof(int16_t));
  if (inverse) {
    const struct pqk_factor scale = pqk_factor_of(pqk_mlkem_modulus, INVERSE_OF_128);
    for (size_t i = 0; i < PQK_MLKEM_VECTORS; i++) {
      w->result[i] = pqk_times(pqk_mlkem_modulus, w->result[i], &scale);
    }
    pqk_vector_mlkem_inverse_ntt(&w->tables->mlkem, w->result);
  } else {
    pqk_vector_mlkem_ntt(&w->tables->mlkem, w->result);
  }
  pqk_make_residues(pqk_mlkem_modulus, w->result, PQK_MLKEM_N);
}

static void transform_newhope(struct work* w, size_t n, bool inverse, const uint8_t* in) {
  const struct pqk_vector_newhope_ring* ring =
      n == 1024 ? &w->tables->newhope1024 : &w->tables->newhope512;
  memcpy(inverse ? w->operand : w->result, in, n * sizeof(int16_t));
  if (inverse) {
    pqk_vector_newhope_inverse_of_product(ring, w->result, w->tables->ones, w->operand);
  } else {
    pqk_vector_newhope_ntt(ring, w->result);
  }
  pqk_make_residues(pqk_newhope_modulus, w->result, n);
}

static void transform(struct work* w, const struct pqk_jobs* jobs, const struct pqk_job* job) {
  const bool inverse = jobs->params & PQK_TRANSFORM_INVERSE;
  const size_t n = pqk_transform_n(jobs->params);
  if (n == PQK_MLKEM_N) {
    transform_mlkem(w, inverse, job->in[0]);
  } else {
    transform_newhope(w, n, inverse, job->in[0]);
  }
  memcpy(job->out[0], w->result, n * sizeof(int16_t));
}

/* The last piece may be short, and is then filled up with zeros. */
static void binomial(struct work* w, const struct pqk_jobs* jobs, const struct pqk_job* job) {
  const unsigned eta = jobs->params;
  uint8_t* bits = (uint8_t*)w->operand;
  for (size_t done = 0; done < jobs->columns; done += PIECE) {
    const size_t count = pqk_min(jobs->columns - done, PIECE);
    if (count < PIECE) memset(bits, 0, pqk_binomial_bytes(PIECE, eta));
    memcpy(bits, job->in[0] + pqk_binomial_bytes(done, eta), pqk_binomial_bytes(count, eta));
    if (eta == 8) {
      pqk_vector_newhope_binomial(PIECE, w->result, w->operand);
    } else {
      pqk_vector_mlkem_binomial(w->result, bits, eta);
    }
    memcpy(job->out[0] + (done * sizeof(int16_t)), w->result, count * sizeof(int16_t));
  }
}

static void sample(struct work* w, const struct pqk_jobs* jobs, const struct pqk_job* job) {
  const size_t n = pqk_newhope_n(jobs->params);
  pqk_newhope_sampler_init(&w->sampler, &w->tables->sieve, jobs->params);
  if (jobs->params & PQK_SAMPLE_UNIFORM) {
    pqk_vector_newhope_begin_uniform(&w->sampler, w->result, job->in[0]);
    pqk_streams_finish(&w->sampler.streams, 0);
    for (size_t i = 0; i < n / PQK_LANES16; i++) {
      w->result[i] = pqk_as_signed(pqk_newhope_modulus, w->result[i]);
    }
    pqk_make_residues(pqk_newhope_modulus, w->result, n);
  } else {
    pqk_vector_newhope_noise(&w->sampler, w->result, job->in[0], job->in[1][0]);
  }
  memcpy(job->out[0], w->result, n * sizeof(int16_t));
}

static void prepare(void* memory, unsigned params) {
  (void)params;
  struct tables* tables = memory;
  pqk_vector_newhope_ring_init(&tables->newhope512, 512);
  pqk_vector_newhope_ring_init(&tables->newhope1024, 1024);
  pqk_vector_mlkem_ring_init(&tables->mlkem);
  pqk_sieve_init(&tables->sieve);
  for (size_t i = 0; i < PQK_NEWHOPE_MAX_VECTORS; i++) tables->ones[i] = pqk_in_all_lanes(1);
}

static size_t work_bytes(unsigned params) {
  (void)params;
  return sizeof(struct work);
}

static void run(const void* tables, void* work, const struct pqk_jobs* jobs,
                struct pqk_offload* offload) {
  static void (*const by_kind[])(struct work*, const struct pqk_jobs*, const struct pqk_job*) = {
      [PQK_KIND_TRANSFORM] = transform, [PQK_KIND_BINOMIAL] = binomial, [PQK_KIND_SAMPLE] = sample};
  (void)offload;
  struct work* w = work;
  w->tables = tables;
  for (size_t i = 0; i < jobs->count; i++) {
    const struct pqk_job job = pqk_job_at(jobs, i);
    by_kind[jobs->kind](w, jobs, &job);
  }
}

const struct pqk_pke pqk_vector_ring_kernels = {sizeof(struct tables), prepare, work_bytes, run};
