/* Keeps a plan for the jobs in hand, and shares a run of them among threads. */
#include "cpu/cpu.h"

#include <pthread.h>
#include <stdlib.h>

#include "common/bytes.h"
#include "common/error.h"
#include "common/secret.h"
#include "cpu/worker.h"

/* Starting a thread costs about as much as one of the lightest jobs. */
enum { LIGHT_JOBS_FOR_A_THREAD = 16 };

struct share {
  const struct pqk_plan* plan;
  void* work;
  struct pqk_jobs jobs;
  pthread_t thread;
  bool started;
};

struct cpu {
  struct pqk_backend backend;
  const struct pqk_code* code;
  size_t threads;
  /* NULL until the first jobs that are not hashes, and after a change in the number of threads. */
  uint8_t* work;
  struct pqk_plan plan;
  struct share shares[PQK_MAX_THREADS];
};

static void drop_plan(struct cpu* cpu) {
  free(cpu->plan.tables);
  free(cpu->work);
  cpu->plan = (struct pqk_plan){.code = cpu->code};
  cpu->work = NULL;
}

static pqk_status plan_for(struct cpu* cpu, uint8_t family, uint8_t params) {
  if (family == PQK_FAMILY_KERNELS) params = 0;
  if (cpu->work && cpu->plan.family == family && cpu->plan.params == params) return PQK_OK;
  drop_plan(cpu);
  const pqk_status status = pqk_plan_init(&cpu->plan, cpu->code, family, params);
  if (status != PQK_OK) return status;
  cpu->work = aligned_alloc(PQK_WORK_ALIGNMENT, cpu->threads * cpu->plan.work_bytes);
  return cpu->work ? PQK_OK : pqk_fail(PQK_ERROR_MEMORY, "out of memory");
}

static void* run_share(void* argument) {
  const struct share* share = argument;
  pqk_plan_run(share->plan, share->work, &share->jobs, NULL);
  return NULL;
}

/* Whole groups, so that only the last share leaves a vector part empty. */
static size_t share_size(const struct cpu* cpu, const struct pqk_jobs* jobs) {
  const bool heavy = cpu->plan.is_heavy && jobs->kind != PQK_KIND_HASH;
  const size_t even = (jobs->count + cpu->threads - 1) / cpu->threads;
  if (heavy && even < PQK_PKE_GROUP) return even;
  const size_t size = (even + PQK_PKE_GROUP - 1) & ~(size_t)(PQK_PKE_GROUP - 1);
  return heavy || size > LIGHT_JOBS_FOR_A_THREAD ? size : LIGHT_JOBS_FOR_A_THREAD;
}

/* The caller's thread takes the first share, and any for which no thread can be had. */
static void run_shared(struct cpu* cpu, const struct pqk_jobs* jobs) {
  const size_t size = share_size(cpu, jobs);
  size_t count = 0;
  for (size_t first = 0; first < jobs->count; first += size, count++) {
    struct share* share = &cpu->shares[count];
    share->plan = &cpu->plan;
    share->work = cpu->work ? cpu->work + (count * cpu->plan.work_bytes) : NULL;
    share->jobs = pqk_part_of(jobs, first, pqk_min(jobs->count - first, size));
    share->started = first != 0 && pthread_create(&share->thread, NULL, run_share, share) == 0;
  }
  for (struct share* share = cpu->shares; share < cpu->shares + count; share++) {
    if (share->started) {
      pthread_join(share->thread, NULL);
    } else {
      run_share(share);
    }
  }
  /* On a first call, the dynamic linker saves the registers that our own share left. */
  pqk_wipe_stack();
}

static pqk_status cpu_run(struct pqk_backend* backend, const struct pqk_jobs* jobs) {
  struct cpu* cpu = (struct cpu*)backend;
  if (jobs->kind != PQK_KIND_HASH) {
    const pqk_status status = plan_for(cpu, jobs->family, jobs->params);
    if (status != PQK_OK) return status;
  }
  if (cpu->threads == 1) {
    pqk_plan_run(&cpu->plan, cpu->work, jobs, NULL);
  } else {
    run_shared(cpu, jobs);
  }
  return PQK_OK;
}

static void cpu_close(struct pqk_backend* backend) {
  drop_plan((struct cpu*)backend);
  free(backend);
}

pqk_status pqk_cpu_open(struct pqk_backend** backend) {
  struct cpu* cpu = malloc(sizeof *cpu);
  if (!cpu) return pqk_fail(PQK_ERROR_MEMORY, "out of memory");
  cpu->backend = (struct pqk_backend){.run = cpu_run, .close = cpu_close};
  cpu->code = pqk_best_code();
  cpu->threads = 1;
  cpu->work = NULL;
  cpu->plan = (struct pqk_plan){.code = cpu->code};
  *backend = &cpu->backend;
  return PQK_OK;
}

pqk_status pqk_cpu_set_threads(struct pqk_backend* backend, size_t threads) {
  if (backend->run != cpu_run) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "only the cpu backend uses threads");
  }
  if (threads == 0 || threads > PQK_MAX_THREADS) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "expected 1 to %d threads, got %zu", PQK_MAX_THREADS,
                    threads);
  }
  struct cpu* cpu = (struct cpu*)backend;
  drop_plan(cpu);
  cpu->threads = threads;
  return PQK_OK;
}
