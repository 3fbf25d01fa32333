#include "cpu/vector/mlkem_pke.h"

#include <stdbool.h>

#include "common/step_marks.h"
#include "cpu/vector/mlkem_ring.h"
#include "cpu/vector/ring_streams.h"

#define MODULUS pqk_mlkem_modulus
#define KEY_POLY PQK_MLKEM_POLY(PQK_MLKEM_KEY_BITS)

enum {
  N = PQK_MLKEM_N,
  VECTORS = PQK_MLKEM_VECTORS,
  NOISE_VECTORS = 192 / PQK_VECTOR_BYTES, /* the bits of a polynomial with eta = 3 */
  /* A job's streams start before the job before it is computed, to fill the last ways of that. */
  SLOTS = 2
};

struct tables {
  struct pqk_vector_mlkem_ring ring;
  struct pqk_sieve sieve;
};

/* What a job draws from its seeds. */
struct slot {
  pqk_i16s* matrix; /* k by k polynomials in 0..q-1; transposed for encryption */
  pqk_i16s* noise;  /* the bits of 2k + 1 polynomials */
};

struct work {
  const struct pqk_vector_mlkem_ring* ring;
  struct pqk_offload* offload;
  size_t k;
  struct slot slots[SLOTS];
  pqk_i16s* key;                            /* t or s, as packed: below 2^12 */
  struct pqk_mlkem_multiplier* multipliers; /* s, y or u */
  struct pqk_streams streams;
  /* 2k + 2, so that an offloaded step takes all its own at once. The rest of the work follows. */
  pqk_i16s polys[];
};

/* ---- Memory ---- */

static void prepare(void* memory, unsigned params) {
  (void)params;
  struct tables* tables = memory;
  pqk_vector_mlkem_ring_init(&tables->ring);
  pqk_sieve_init(&tables->sieve);
}

static size_t slot_vectors(size_t k) { return (k * k * VECTORS) + (((2 * k) + 1) * NOISE_VECTORS); }

static size_t poly_vectors(size_t k) { return ((2 * k) + 2) * VECTORS; }

static pqk_i16s* poly(struct work* w, size_t i) { return w->polys + (i * VECTORS); }

static size_t work_bytes(unsigned params) {
  const size_t k = pqk_mlkem_rank(params);
  return sizeof(struct work) + (k * sizeof(struct pqk_mlkem_multiplier)) +
         ((poly_vectors(k) + (k * VECTORS) + (SLOTS * slot_vectors(k))) * PQK_VECTOR_BYTES);
}

static void lay_out(struct work* w, const struct tables* tables, size_t k) {
  w->ring = &tables->ring;
  w->k = k;
  w->key = w->polys + poly_vectors(k);
  pqk_i16s* next = w->key + (k * VECTORS);
  for (size_t i = 0; i < SLOTS; i++, next += slot_vectors(k)) {
    w->slots[i] = (struct slot){next, next + (k * k * VECTORS)};
  }
  w->multipliers = (struct pqk_mlkem_multiplier*)next;
  pqk_streams_init(&w->streams, &tables->sieve);
}

/* ---- Sampling ---- */

static uint8_t* sift(const struct pqk_sieve* sieve, uint8_t* out, uint8_t* end, uint8_t* block) {
  PQK_STEP(MATRIX_A);
  return pqk_sift(sieve, out, end, block, PQK_UNIFORM_BLOCK, PQK_MLKEM_KEY_BITS, PQK_MLKEM_Q);
}

static void draw_matrix(struct work* w, size_t job, const uint8_t* seed, bool transposed) {
  PQK_STEP(MATRIX_A);
  pqk_i16s* entry = w->slots[job % SLOTS].matrix;
  for (size_t row = 0; row < w->k; row++) {
    for (size_t column = 0; column < w->k; column++, entry += VECTORS) {
      const struct pqk_stream stream = {(uint8_t*)entry, (uint8_t*)(entry + VECTORS), sift, job};
      pqk_streams_add(&w->streams, &stream, seed,
                      transposed ? row | (column << 8) : column | (row << 8), 2);
    }
  }
}

static uint8_t* noise_bits(const struct work* w, size_t job, size_t nonce) {
  return (uint8_t*)(w->slots[job % SLOTS].noise + (nonce * NOISE_VECTORS));
}

/* The first `wide` of the polynomials have eta1, and the rest eta2. */
static void draw_noise(struct work* w, size_t job, const uint8_t* seed, size_t count, size_t wide) {
  PQK_STEP(NOISE_BYTES);
  for (size_t nonce = 0; nonce < count; nonce++) {
    const unsigned eta = nonce < wide ? PQK_MLKEM_ETA1(w->k) : PQK_MLKEM_ETA2;
    uint8_t* bits = noise_bits(w, job, nonce);
    const struct pqk_stream stream = {bits, bits + PQK_MLKEM_POLY(2 * eta), NULL, job};
    pqk_streams_add(&w->streams, &stream, seed, nonce, 1);
  }
}

/* ---- The steps that can be offloaded. Each works on the first `count` polynomials. ---- */

static void offload_noise(struct work* w, pqk_i16s* p, size_t count, const uint8_t* bits,
                          unsigned eta) {
  const struct pqk_input bytes = {bits, NOISE_VECTORS * PQK_VECTOR_BYTES, PQK_MLKEM_POLY(2 * eta)};
  w->offload->binomial(w->offload, eta, count, (int16_t*)p, bytes);
}

static void offload_transform(struct work* w, size_t count, unsigned direction) {
  pqk_make_residues(MODULUS, w->polys, count * N);
  w->offload->transform(w->offload, PQK_TRANSFORM_MLKEM | direction, count, (int16_t*)w->polys);
}

/* They become the job's first noise, with eta1. */
static void sample(struct work* w, size_t count, size_t job) {
  const unsigned eta = PQK_MLKEM_ETA1(w->k);
  if (w->offload) {
    offload_noise(w, w->polys, count, noise_bits(w, job, 0), eta);
    return;
  }
  for (size_t i = 0; i < count; i++)
    pqk_vector_mlkem_binomial(poly(w, i), noise_bits(w, job, i), eta);
}

/* Adds the noise that follows the job's first k, with eta2. */
static void add_errors(struct work* w, size_t count, size_t job) {
  PQK_STEP(SAMPLING);
  if (w->offload) {
    pqk_i16s* errors = poly(w, count);
    offload_noise(w, errors, count, noise_bits(w, job, w->k), PQK_MLKEM_ETA2);
    PQK_UNROLLED for (size_t i = 0; i < count * VECTORS; i++) w->polys[i] += errors[i];
    return;
  }
  for (size_t i = 0; i < count; i++) {
    pqk_read_poly(MODULUS, poly(w, i), N, PQK_ADD, noise_bits(w, job, w->k + i), 2 * PQK_MLKEM_ETA2,
                  PQK_BINOMIAL);
  }
}

static void transform(struct work* w, size_t count) {
  if (w->offload) {
    offload_transform(w, count, 0);
    return;
  }
  for (size_t i = 0; i < count; i++) pqk_vector_mlkem_ntt(w->ring, poly(w, i));
}

/* To at most 6000 in size, from products whose multipliers had the scale_before_inverse. */
static void invert(struct work* w, size_t count) {
  if (w->offload) {
    offload_transform(w, count, PQK_TRANSFORM_INVERSE);
    return;
  }
  for (size_t i = 0; i < count; i++) pqk_vector_mlkem_inverse_ntt(w->ring, poly(w, i));
}

/* The kernel's inverse divides by 128 itself. */
static const struct pqk_mlkem_scale* scale_before_inverse(const struct work* w) {
  return w->offload ? &w->ring->plain : &w->ring->before_inverse;
}

/* ---- Bytes ---- */

static void read_key(struct work* w, const uint8_t* key) {
  pqk_read_poly(MODULUS, w->key, w->k * N, PQK_SET, key, PQK_MLKEM_KEY_BITS, PQK_RESIDUE);
}

static void write_key_poly(uint8_t* out, const pqk_i16s* p) {
  pqk_write_poly(MODULUS, out, p, N, PQK_MLKEM_KEY_BITS, PQK_RESIDUE);
}

/* Calls a function of ring_codec.h with a width that depends on the rank, as a constant. */
#define COMPRESSED(function, k, width, ...)                     \
  do {                                                          \
    if ((k) == 4) {                                             \
      function(MODULUS, __VA_ARGS__, width(4), PQK_COMPRESSED); \
    } else {                                                    \
      function(MODULUS, __VA_ARGS__, width(3), PQK_COMPRESSED); \
    }                                                           \
  } while (0)

/* ---- The three operations, once their streams are done ---- */

/* From the first k polynomials, whose places are then free. */
static void make_multipliers(struct work* w, const struct pqk_mlkem_scale* scale) {
  for (size_t i = 0; i < w->k; i++)
    pqk_vector_mlkem_multiplier(&w->multipliers[i], poly(w, i), scale);
}

static void make_keys(struct work* w, size_t job, const pqk_i16s* matrix, uint8_t* sk0,
                      uint8_t* pk) {
  const size_t k = w->k;
  sample(w, 2 * k, job);
  transform(w, 2 * k);
  for (size_t i = 0; i < k; i++) write_key_poly(sk0 + (i * KEY_POLY), poly(w, i));
  make_multipliers(w, &w->ring->plain);
  for (size_t row = 0; row < k; row++) {
    pqk_i16s* sum = poly(w, row);
    const pqk_i16s* error = poly(w, k + row);
    pqk_vector_mlkem_dot(sum, matrix + (row * k * VECTORS), w->multipliers, k);
    PQK_UNROLLED for (size_t i = 0; i < VECTORS; i++) sum[i] += error[i];
    write_key_poly(pk + (row * KEY_POLY), sum);
  }
}

static void encrypt(struct work* w, size_t job, const pqk_i16s* matrix, uint8_t* c,
                    const uint8_t* message) {
  const size_t k = w->k;
  pqk_i16s* v = poly(w, k);
  sample(w, k, job);
  transform(w, k);
  make_multipliers(w, scale_before_inverse(w));
  for (size_t row = 0; row < k; row++) {
    pqk_vector_mlkem_dot(poly(w, row), matrix + (row * k * VECTORS), w->multipliers, k);
  }
  pqk_vector_mlkem_dot(v, w->key, w->multipliers, k);
  invert(w, k + 1);
  add_errors(w, k + 1, job);
  for (size_t row = 0; row < k; row++, c += PQK_MLKEM_POLY(PQK_MLKEM_DU(k))) {
    COMPRESSED(pqk_write_poly, k, PQK_MLKEM_DU, c, poly(w, row), N);
  }
  pqk_read_poly(MODULUS, v, N, PQK_ADD, message, 1, PQK_COMPRESSED);
  COMPRESSED(pqk_write_poly, k, PQK_MLKEM_DV, c, v, N);
}

static void decrypt(struct work* w, uint8_t* message, const uint8_t* c) {
  const size_t k = w->k;
  pqk_i16s* sum = poly(w, 0);
  for (size_t i = 0; i < k; i++, c += PQK_MLKEM_POLY(PQK_MLKEM_DU(k))) {
    COMPRESSED(pqk_read_poly, k, PQK_MLKEM_DU, poly(w, i), N, PQK_SET, c);
  }
  transform(w, k);
  make_multipliers(w, scale_before_inverse(w));
  pqk_vector_mlkem_dot(sum, w->key, w->multipliers, k);
  invert(w, 1);
  /* The standard subtracts the other way, but x and -x compress to the same single bit. */
  COMPRESSED(pqk_read_poly, k, PQK_MLKEM_DV, sum, N, PQK_SUBTRACT, c);
  pqk_write_poly(MODULUS, message, sum, N, 1, PQK_COMPRESSED);
}

/* ---- Runs ---- */

/* The job whose copy of a field this job can use. */
static size_t owner(struct pqk_input field, size_t job) { return field.stride == 0 ? 0 : job; }

/* The long streams go first, so that the short ones fill the gaps. */
static void start(struct work* w, const struct pqk_jobs* jobs, size_t job) {
  const struct pqk_input* in = jobs->in;
  const size_t k = w->k;
  if (jobs->kind == PQK_KIND_KEYGEN) {
    if (owner(in[0], job) == job) draw_matrix(w, job, pqk_input_at(in[0], job), false);
    draw_noise(w, job, pqk_input_at(in[1], job), 2 * k, 2 * k);
  } else {
    if (owner(in[2], job) == job) {
      draw_matrix(w, job, pqk_input_at(in[2], job) + PQK_MLKEM_VECTOR(k), true);
    }
    draw_noise(w, job, pqk_input_at(in[0], job), (2 * k) + 1, k);
  }
}

static void finish(struct work* w, const struct pqk_jobs* jobs, size_t job) {
  const struct pqk_input* in = jobs->in;
  uint8_t* first_out = pqk_output_at(jobs->out[0], job);
  pqk_streams_finish(&w->streams, job);
  if (jobs->kind == PQK_KIND_KEYGEN) {
    uint8_t* pk = pqk_output_at(jobs->out[1], job);
    make_keys(w, job, w->slots[owner(in[0], job) % SLOTS].matrix, first_out, pk);
    memmove(pk + PQK_MLKEM_VECTOR(w->k), pqk_input_at(in[0], job), PQK_MLKEM_SEED);
  } else {
    if (owner(in[2], job) == job) read_key(w, pqk_input_at(in[2], job));
    encrypt(w, job, w->slots[owner(in[2], job) % SLOTS].matrix, first_out,
            pqk_input_at(in[1], job));
  }
}

static void run(const void* tables, void* work, const struct pqk_jobs* jobs,
                struct pqk_offload* offload) {
  struct work* w = work;
  w->offload = offload;
  lay_out(w, tables, pqk_mlkem_rank(jobs->params));
  for (size_t job = 0; job < jobs->count; job++) {
    if (jobs->kind == PQK_KIND_DECRYPT) {
      if (owner(jobs->in[1], job) == job) read_key(w, pqk_input_at(jobs->in[1], job));
      decrypt(w, pqk_output_at(jobs->out[0], job), pqk_input_at(jobs->in[0], job));
    } else {
      if (job == 0) start(w, jobs, job);
      if (job + 1 < jobs->count) start(w, jobs, job + 1);
      finish(w, jobs, job);
    }
  }
}

const struct pqk_pke pqk_vector_mlkem = {sizeof(struct tables), prepare, work_bytes, run};
