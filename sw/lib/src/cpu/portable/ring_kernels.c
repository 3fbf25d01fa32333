#include "cpu/portable/ring_kernels.h"

#include "common/bytes.h"
#include "common/kernel_sizes.h"
#include "cpu/portable/mlkem_sample.h"
#include "cpu/portable/newhope_sample.h"

struct tables {
  struct pqk_newhope_ring newhope512, newhope1024;
  struct pqk_mlkem_ring mlkem;
};

/* The job in hand; kernel_jobs.h lists the fields of each kind. */
struct work {
  const struct tables* tables;
  const struct pqk_jobs* jobs;
  const void* in[2];
  void* out;
  int32_t poly[PQK_NEWHOPE_MAX_N];
};

static void transform(struct work* w) {
  const bool inverse = w->jobs->params & PQK_TRANSFORM_INVERSE;
  const size_t n = pqk_transform_n(w->jobs->params);
  if (n == PQK_MLKEM_N) {
    memmove(w->out, w->in[0], w->jobs->out[0].bytes);
    (inverse ? pqk_mlkem_inverse_ntt : pqk_mlkem_ntt)(&w->tables->mlkem, w->out);
    pqk_mlkem_reduce(w->out);
  } else {
    const struct pqk_newhope_ring* ring =
        n == 1024 ? &w->tables->newhope1024 : &w->tables->newhope512;
    pqk_newhope_load(n, w->poly, w->in[0]);
    (inverse ? pqk_newhope_inverse_ntt : pqk_newhope_ntt)(ring, w->poly);
    pqk_newhope_store(n, w->out, w->poly);
  }
}

static void store_signed(size_t count, int16_t* out, const int32_t* p) {
  for (size_t i = 0; i < count; i++) out[i] = (int16_t)p[i];
}

static void binomial(struct work* w) {
  const size_t columns = w->jobs->columns;
  const unsigned eta = w->jobs->params;
  if (eta != 8) {
    pqk_mlkem_binomial(columns, w->out, w->in[0], eta);
    return;
  }
  for (size_t done = 0; done < columns; done += PQK_NEWHOPE_MAX_N) {
    const size_t count = pqk_min(columns - done, PQK_NEWHOPE_MAX_N);
    pqk_newhope_binomial(count, w->poly, (const uint8_t*)w->in[0] + pqk_binomial_bytes(done, eta));
    store_signed(count, (int16_t*)w->out + done, w->poly);
  }
}

static void sample(struct work* w) {
  const unsigned flags = pqk_sampler_of(w->jobs->params);
  if (w->jobs->params & PQK_SAMPLE_UNIFORM) {
    pqk_newhope_uniform(flags, w->poly, w->in[0]);
    pqk_newhope_store(pqk_newhope_n(flags), w->out, w->poly);
  } else {
    pqk_newhope_noise(flags, w->poly, w->in[0], *(const uint8_t*)w->in[1]);
    store_signed(pqk_newhope_n(flags), w->out, w->poly);
  }
}

static void prepare(void* memory, unsigned params) {
  (void)params;
  struct tables* tables = memory;
  pqk_newhope_ring_init(&tables->newhope512, 512);
  pqk_newhope_ring_init(&tables->newhope1024, 1024);
  pqk_mlkem_ring_init(&tables->mlkem);
}

static size_t work_bytes(unsigned params) {
  (void)params;
  return sizeof(struct work);
}

static void run(const void* tables, void* work, const struct pqk_jobs* jobs,
                struct pqk_offload* offload) {
  static void (*const by_kind[])(struct work*) = {
      [PQK_KIND_TRANSFORM] = transform, [PQK_KIND_BINOMIAL] = binomial, [PQK_KIND_SAMPLE] = sample};
  (void)offload;
  struct work* w = work;
  w->tables = tables;
  w->jobs = jobs;
  for (size_t i = 0; i < jobs->count; i++) {
    w->in[0] = pqk_input_at(jobs->in[0], i);
    w->in[1] = pqk_input_at(jobs->in[1], i);
    w->out = pqk_output_at(jobs->out[0], i);
    by_kind[jobs->kind](w);
  }
}

const struct pqk_pke pqk_portable_ring_kernels = {sizeof(struct tables), prepare, work_bytes, run};
