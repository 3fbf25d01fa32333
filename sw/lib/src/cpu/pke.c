#include "cpu/pke.h"

void pqk_run_items(const struct pqk_item_pke* pke, const struct pqk_jobs* jobs) {
  for (size_t i = 0; i < jobs->count; i++) {
    const struct pqk_job job = pqk_job_at(jobs, i);
    if (jobs->kind == PQK_KIND_KEYGEN) {
      pke->keygen(pke->work, job.out[0], job.out[1], job.in[0], job.in[1]);
    } else if (jobs->kind == PQK_KIND_ENCRYPT) {
      pke->encrypt(pke->work, job.out[0], job.in[0], job.in[1], job.in[2]);
    } else {
      pke->decrypt(pke->work, job.out[0], job.in[0], job.in[1]);
    }
  }
}
