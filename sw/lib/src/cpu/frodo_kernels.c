#include "cpu/frodo_kernels.h"

#include <string.h>

/* kernel_jobs.h lists the fields of each kind. */
void pqk_frodo_kernels_run(struct pqk_frodo_strip* strip, const struct pqk_jobs* jobs) {
  const size_t n = jobs->columns;
  for (size_t i = 0; i < jobs->count; i++) {
    const void* first = pqk_input_at(jobs->in[0], i);
    const void* second = pqk_input_at(jobs->in[1], i);
    void* out = jobs->out[0].base + (i * jobs->out[0].stride);
    if (jobs->kind == PQK_KIND_MATRIX) {
      pqk_frodo_rows_init(&strip->a, jobs->params, n, first);
      strip->code->read_rows(&strip->a, out, n);
      continue;
    }
    memset(out, 0, jobs->out[0].bytes);
    if (jobs->kind == PQK_KIND_MATMUL) {
      strip->code->add_rows_times_s(n, out, second, jobs->rows, first);
    } else {
      pqk_frodo_add_product(strip, jobs->params, n, out, first, second);
    }
  }
}
