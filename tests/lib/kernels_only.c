#include "kernels_only.h"

#include "cpu/cpu.h"
#include "open/open.h"

static struct pqk_backend engine, *cpu;

static pqk_status run(struct pqk_backend* backend, const struct pqk_jobs* jobs) {
  (void)backend;
  return jobs->family == PQK_FAMILY_KERNELS ? cpu->run(cpu, jobs) : PQK_ERROR_UNSUPPORTED;
}

static void close_engine(struct pqk_backend* backend) {
  (void)backend;
  cpu->close(cpu);
}

static pqk_status open_engine(struct pqk_backend** backend, const void* unused) {
  (void)unused;
  engine = (struct pqk_backend){.run = run, .close = close_engine};
  const pqk_status status = pqk_cpu_open(&cpu);
  if (status == PQK_OK) *backend = &engine;
  return status;
}

pqk_status open_split(pqk_kem** kem, const pqk_scheme* scheme) {
  return pqk_open_with(kem, scheme, open_engine, NULL);
}
