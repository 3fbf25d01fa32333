#include "cpu/vector/newhope_pke.h"

#include "common/kernel_sizes.h"
#include "cpu/vector/newhope_ring.h"
#include "cpu/vector/newhope_sample.h"

#define MODULUS pqk_newhope_modulus

enum {
  KEY_BITS = 14,
  HINT_BITS = 3,
  MESSAGE_BITS = 256,
  MESSAGE_VECTORS = MESSAGE_BITS / PQK_LANES16,
  POLYS = 5
};

struct tables {
  struct pqk_vector_newhope_ring ring;
  struct pqk_sieve sieve;
};

struct work {
  const struct tables* tables;
  struct pqk_offload* offload;
  unsigned params;
  size_t n;
  pqk_i16s* uniform;              /* a: unsigned, and below 5q */
  pqk_i16s* key;                  /* b or s, as packed: below 2^14 */
  pqk_i16s *secret, *sum, *error; /* back to back, in the order of their noise's nonces */
  struct pqk_newhope_sampler sampler;
  pqk_i16s polys[];
};

/* ---- Memory ---- */

static void prepare(void* memory, unsigned params) {
  struct tables* tables = memory;
  pqk_vector_newhope_ring_init(&tables->ring, pqk_newhope_n(params));
  pqk_sieve_init(&tables->sieve);
}

static size_t work_bytes(unsigned params) {
  return sizeof(struct work) + (POLYS * pqk_newhope_n(params) * sizeof(int16_t));
}

static void lay_out(struct work* w, const struct tables* tables, unsigned params) {
  const size_t vectors = pqk_newhope_n(params) / PQK_LANES16;
  w->tables = tables;
  w->n = pqk_newhope_n(params);
  w->params = params;
  w->uniform = w->polys;
  w->key = w->uniform + vectors;
  w->secret = w->key + vectors;
  w->sum = w->secret + vectors;
  w->error = w->sum + vectors;
  pqk_newhope_sampler_init(&w->sampler, &tables->sieve, params);
}

/* ---- The steps that can be offloaded ---- */

/* In software, it is done once noise has been drawn too. */
static void draw_uniform(struct work* w, const uint8_t* seed) {
  if (w->offload) {
    const unsigned params = pqk_sampler_of(w->params) | PQK_SAMPLE_UNIFORM;
    w->offload->sample(w->offload, params, 1, (int16_t*)w->uniform, seed);
  } else {
    pqk_vector_newhope_begin_uniform(&w->sampler, w->uniform, seed);
  }
}

/* Fills the first `count` of secret, sum and error. */
static void draw_noise(struct work* w, const uint8_t* seed, size_t count) {
  if (w->offload) {
    w->offload->sample(w->offload, pqk_sampler_of(w->params), count, (int16_t*)w->secret, seed);
    return;
  }
  for (size_t nonce = 0; nonce < count; nonce++) {
    pqk_vector_newhope_noise(&w->sampler, w->secret + (nonce * w->n / PQK_LANES16), seed, nonce);
  }
}

static void transform_secret_and_sum(struct work* w) {
  if (w->offload) {
    pqk_make_residues(MODULUS, w->secret, 2 * w->n);
    w->offload->transform(w->offload, pqk_transform_of(w->params), 2, (int16_t*)w->secret);
  } else {
    pqk_vector_newhope_ntt(&w->tables->ring, w->secret);
    pqk_vector_newhope_ntt(&w->tables->ring, w->sum);
  }
}

/* sum = INTT(key o factor), on which both sides nearly agree. It is at most q in size. */
static void agree(struct work* w, const pqk_i16s* factor) {
  if (w->offload) {
    memset(w->sum, 0, w->n * sizeof(int16_t));
    pqk_vector_newhope_add_product(w->n, w->sum, w->key, factor);
    pqk_make_residues(MODULUS, w->sum, w->n);
    const unsigned params = pqk_transform_of(w->params) | PQK_TRANSFORM_INVERSE;
    w->offload->transform(w->offload, params, 1, (int16_t*)w->sum);
  } else {
    pqk_vector_newhope_inverse_of_product(&w->tables->ring, w->sum, w->key, factor);
  }
}

/* ---- The three operations ---- */

static void read_poly(const struct work* w, pqk_i16s* p, const uint8_t* in) {
  pqk_read_poly(MODULUS, p, w->n, PQK_SET, in, KEY_BITS, PQK_RESIDUE);
}

static void write_poly(const struct work* w, uint8_t* out, const pqk_i16s* p) {
  pqk_write_poly(MODULUS, out, p, w->n, KEY_BITS, PQK_RESIDUE);
}

/* Packs a o secret + sum, which begins both a public key and a ciphertext, and keeps `secret`. */
static void make_share(struct work* w, uint8_t* out) {
  transform_secret_and_sum(w);
  pqk_vector_newhope_add_product(w->n, w->sum, w->uniform, w->secret);
  write_poly(w, out, w->sum);
}

static void make_keys(struct work* w, const struct pqk_jobs* jobs, size_t job) {
  const uint8_t* public_seed = pqk_input_at(jobs->in[0], job);
  uint8_t* pk = pqk_output_at(jobs->out[1], job);
  if (job == 0 || jobs->in[0].stride != 0) draw_uniform(w, public_seed);
  draw_noise(w, pqk_input_at(jobs->in[1], job), 2);
  make_share(w, pk);
  memmove(pk + PQK_NEWHOPE_POLY(w->n), public_seed, PQK_NEWHOPE_SEED);
  write_poly(w, pqk_output_at(jobs->out[0], job), w->secret);
}

static void encrypt(struct work* w, const struct pqk_jobs* jobs, size_t job) {
  const size_t n = w->n;
  const uint8_t* coins = pqk_input_at(jobs->in[0], job);
  const uint8_t* pk = pqk_input_at(jobs->in[2], job);
  uint8_t* c = pqk_output_at(jobs->out[0], job);
  if (job == 0 || jobs->in[2].stride != 0) {
    draw_uniform(w, pk + PQK_NEWHOPE_POLY(n));
    read_poly(w, w->key, pk);
  }
  draw_noise(w, coins, 3);
  make_share(w, c);
  agree(w, w->secret);

  pqk_i16s* sum = w->sum;
  pqk_i16s* bits = w->secret;
  const pqk_i16s* error = w->error;
  const pqk_i16s half = pqk_opaque_lanes(pqk_in_all_lanes((int16_t)(MODULUS.q >> 1)));
  pqk_read_poly(MODULUS, bits, MESSAGE_BITS, PQK_SET, pqk_input_at(jobs->in[1], job), 1,
                PQK_AS_IT_IS);
  for (size_t first = 0; first < n / PQK_LANES16; first += MESSAGE_VECTORS) {
    PQK_UNROLLED for (size_t i = 0; i < MESSAGE_VECTORS; i++) {
      sum[first + i] += error[first + i] + (bits[i] * half);
    }
  }
  pqk_write_poly(MODULUS, c + PQK_NEWHOPE_POLY(n), sum, n, HINT_BITS, PQK_COMPRESSED);
}

/* A bit is 1 if its `copies` coefficients are together nearer than `limit` to q / 2. */
PQK_INLINE void decode(pqk_i16s* p, size_t copies, int16_t limit) {
  for (size_t i = 0; i < MESSAGE_VECTORS; i++) {
    pqk_i16s distance = {0}; /* at most 2q */
    PQK_UNROLLED for (size_t copy = 0; copy < copies; copy++) {
      const pqk_i16s offset =
          pqk_residue(MODULUS, p[(copy * MESSAGE_VECTORS) + i]) - (int16_t)(MODULUS.q >> 1);
      distance += (pqk_i16s)pqk_smaller((pqk_u16s)offset, (pqk_u16s)-offset);
    }
    p[i] = (distance < limit) & 1;
  }
}

static void decrypt(struct work* w, const struct pqk_jobs* jobs, size_t job) {
  const size_t n = w->n;
  const uint8_t* c = pqk_input_at(jobs->in[0], job);
  if (job == 0 || jobs->in[1].stride != 0) read_poly(w, w->key, pqk_input_at(jobs->in[1], job));
  read_poly(w, w->error, c);
  agree(w, w->error);
  pqk_read_poly(MODULUS, w->sum, n, PQK_SUBTRACT, c + PQK_NEWHOPE_POLY(n), HINT_BITS,
                PQK_COMPRESSED);
  if (n == 1024) {
    decode(w->sum, 4, MODULUS.q);
  } else {
    decode(w->sum, 2, (int16_t)(MODULUS.q >> 1));
  }
  pqk_write_poly(MODULUS, pqk_output_at(jobs->out[0], job), w->sum, MESSAGE_BITS, 1, PQK_AS_IT_IS);
}

static void run(const void* tables, void* work, const struct pqk_jobs* jobs,
                struct pqk_offload* offload) {
  struct work* w = work;
  w->offload = offload;
  lay_out(w, tables, jobs->params);
  for (size_t job = 0; job < jobs->count; job++) {
    if (jobs->kind == PQK_KIND_KEYGEN) make_keys(w, jobs, job);
    if (jobs->kind == PQK_KIND_ENCRYPT) encrypt(w, jobs, job);
    if (jobs->kind == PQK_KIND_DECRYPT) decrypt(w, jobs, job);
  }
}

const struct pqk_pke pqk_vector_newhope = {sizeof(struct tables), prepare, work_bytes, run};
