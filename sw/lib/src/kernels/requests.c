#include "kernels/requests.h"

#include "common/frodo_sizes.h"
#include "common/kernel_sizes.h"

#define ENTRY sizeof(uint16_t)

/* A job's deadline: a fixed part, and so much for each byte or entry that it works through. Both
 * are over ten times what the built-in overlay takes. */
enum { BASE_CYCLE_LIMIT = 100000, CYCLE_LIMIT_PER_STEP = 16 };

static struct pqk_input each_in(const void* base, size_t bytes) {
  return (struct pqk_input){base, bytes, bytes};
}

static struct pqk_input shared(const void* base, size_t bytes) {
  return (struct pqk_input){base, 0, bytes};
}

static struct pqk_output each_out(void* base, size_t bytes) {
  return (struct pqk_output){base, bytes, bytes};
}

static pqk_status run(struct pqk_backend* backend, struct pqk_jobs* jobs, unsigned params,
                      size_t count, size_t steps) {
  jobs->family = PQK_FAMILY_KERNELS;
  jobs->params = (uint8_t)params;
  jobs->count = count;
  jobs->cycle_limit = (uint32_t)(BASE_CYCLE_LIMIT + (CYCLE_LIMIT_PER_STEP * steps));
  return backend->run(backend, jobs);
}

pqk_status pqk_ask_for_kernels(struct pqk_backend* backend) {
  return pqk_request_hash(backend, PQK_SHAKE256, 0, NULL, PQK_BEAT_BYTES, NULL, PQK_BEAT_BYTES);
}

pqk_status pqk_request_hash(struct pqk_backend* backend, unsigned function, size_t count,
                            uint8_t* digests, size_t digest_bytes, const uint8_t* messages,
                            size_t message_bytes) {
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_HASH,
      .in = {each_in(messages, message_bytes)},
      .out = {each_out(digests, digest_bytes)},
  };
  return run(backend, &jobs, function, count, message_bytes + digest_bytes);
}

pqk_status pqk_request_matrix(struct pqk_backend* backend, unsigned generator, size_t n,
                              uint16_t* a, const uint8_t* seed) {
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_MATRIX,
      .columns = n,
      .in = {shared(seed, PQK_FRODO_SEED_A)},
      .out = {each_out(a, n * n * ENTRY)},
  };
  return run(backend, &jobs, generator, 1, n * n);
}

pqk_status pqk_request_matmul(struct pqk_backend* backend, size_t count, size_t rows, size_t n,
                              uint16_t* products, const uint16_t* st, const uint16_t* matrices) {
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_MATMUL,
      .rows = rows,
      .columns = n,
      .in = {shared(st, PQK_FRODO_ST(n)), each_in(matrices, rows * n * ENTRY)},
      .out = {each_out(products, rows * PQK_FRODO_NBAR * ENTRY)},
  };
  return run(backend, &jobs, 0, count, rows * n);
}

pqk_status pqk_request_product(struct pqk_backend* backend, unsigned params, size_t count, size_t n,
                               uint16_t* product, const uint8_t* seed, const uint16_t* st) {
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_PRODUCT,
      .columns = n,
      .in = {shared(seed, PQK_FRODO_SEED_A), shared(st, PQK_FRODO_ST(n))},
      .out = {each_out(product, n * PQK_FRODO_NBAR * ENTRY)},
  };
  return run(backend, &jobs, params, count, count * n * n);
}

pqk_status pqk_request_transform(struct pqk_backend* backend, unsigned params, size_t count,
                                 int16_t* out, const int16_t* in) {
  const size_t n = pqk_transform_n(params);
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_TRANSFORM,
      .in = {each_in(in, n * ENTRY)},
      .out = {each_out(out, n * ENTRY)},
  };
  return run(backend, &jobs, params, count, n);
}

pqk_status pqk_request_binomial(struct pqk_backend* backend, unsigned eta, size_t count,
                                size_t columns, int16_t* samples, const uint8_t* bytes,
                                size_t stride) {
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_BINOMIAL,
      .columns = columns,
      .in = {{bytes, stride, pqk_binomial_bytes(columns, eta)}},
      .out = {each_out(samples, columns * ENTRY)},
  };
  return run(backend, &jobs, eta, count, columns);
}

pqk_status pqk_request_sample(struct pqk_backend* backend, unsigned params, size_t count,
                              int16_t* out, const uint8_t* seed, const uint8_t* nonces) {
  const size_t n = pqk_newhope_n(params);
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_SAMPLE,
      .in = {shared(seed, PQK_NEWHOPE_SEED), each_in(nonces, 1)},
      .out = {each_out(out, n * ENTRY)},
  };
  return run(backend, &jobs, params, count, n);
}
