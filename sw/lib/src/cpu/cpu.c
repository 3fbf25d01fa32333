#include "cpu/cpu.h"

#include <stdlib.h>

#include "common/error.h"
#include "common/secret.h"
#include "cpu/frodo_jobs.h"
#include "cpu/keccak.h"
#include "cpu/mlkem_jobs.h"
#include "cpu/newhope_jobs.h"

struct cpu {
  struct pqk_backend backend;
  struct pqk_newhope_ring newhope512, newhope1024;
  struct pqk_frodo_work frodo;
  struct pqk_mlkem_ring mlkem;
};

static void run_hashes(const struct pqk_jobs* jobs) {
  struct pqk_sponge sponge;
  for (size_t job = 0; job < jobs->count; job++) {
    pqk_sponge_init(&sponge, (enum pqk_hash_function)jobs->params);
    for (size_t field = 0; field < PQK_MAX_FIELDS; field++) {
      pqk_sponge_absorb(&sponge, pqk_input_at(jobs->in[field], job), jobs->in[field].bytes);
    }
    pqk_sponge_squeeze(&sponge, pqk_output_at(jobs->out[0], job), jobs->out[0].bytes);
  }
  pqk_wipe(&sponge, sizeof sponge);
}

static pqk_status cpu_run(struct pqk_backend* backend, const struct pqk_jobs* jobs) {
  struct cpu* cpu = (struct cpu*)backend;
  if (jobs->kind == PQK_KIND_HASH) {
    run_hashes(jobs);
  } else if (jobs->family == PQK_FAMILY_FRODO) {
    pqk_frodo_run(&cpu->frodo, jobs);
  } else if (jobs->family == PQK_FAMILY_MLKEM) {
    pqk_mlkem_run(&cpu->mlkem, jobs);
  } else {
    pqk_newhope_run((jobs->params & PQK_NEWHOPE_1024) ? &cpu->newhope1024 : &cpu->newhope512, jobs);
  }
  return PQK_OK;
}

static void cpu_close(struct pqk_backend* backend) { free(backend); }

pqk_status pqk_cpu_open(struct pqk_backend** backend) {
  struct cpu* cpu = malloc(sizeof *cpu);
  if (!cpu) return pqk_fail(PQK_ERROR_MEMORY, "out of memory");
  cpu->backend = (struct pqk_backend){.run = cpu_run, .close = cpu_close};
  pqk_newhope_ring_init(&cpu->newhope512, 512);
  pqk_newhope_ring_init(&cpu->newhope1024, 1024);
  pqk_mlkem_ring_init(&cpu->mlkem);
  *backend = &cpu->backend;
  return PQK_OK;
}
