#include "cpu/worker.h"

#include <stdlib.h>

#include "common/bytes.h"
#include "common/families.h"
#include "common/secret.h"
#include "common/step_marks.h"
#include "cpu/frodo_kernels.h"
#include "cpu/frodo_pke.h"
#include "cpu/group.h"

struct worker {
  const struct pqk_plan* plan;
  void* work;
  struct pqk_offload* offload;
};

/* How a family's jobs run on the processor. */
struct pqk_software {
  /* Completes a plan that has its code and params. Returns false if memory is short. */
  bool (*plan)(struct pqk_plan* plan);
  /* Runs jobs of any kind but HASH, and wipes the secrets in the work. */
  void (*run)(struct worker* worker, const struct pqk_jobs* jobs);
  /* Its order of hashes, as in pqk_steps. */
  pqk_status (*order)(struct pqk_group* group);
};

static size_t aligned_size(size_t bytes) {
  return (bytes + PQK_WORK_ALIGNMENT) & ~(size_t)(PQK_WORK_ALIGNMENT - 1);
}

static pqk_status status_of(const struct worker* worker) {
  return worker->offload ? worker->offload->status : PQK_OK;
}

static void run_groups(struct worker* worker, const struct pqk_jobs* jobs,
                       pqk_status (*pke)(void* worker, const struct pqk_jobs* jobs)) {
  const struct pqk_plan* plan = worker->plan;
  const struct pqk_steps steps = {plan->software->order, plan->code->hash, pke, worker};
  const pqk_status status = pqk_run_in_groups(&steps, jobs);
  (void)status; /* the offload keeps it */
}

/* ---- Families that work in a ring ---- */

static bool plan_ring(struct pqk_plan* plan, const struct pqk_pke* pke) {
  plan->pke = pke;
  plan->work_bytes = aligned_size(pke->work_bytes(plan->params));
  plan->tables = aligned_alloc(PQK_WORK_ALIGNMENT, aligned_size(pke->table_bytes));
  if (plan->tables) pke->prepare(plan->tables, plan->params);
  return plan->tables != NULL;
}

static bool plan_newhope(struct pqk_plan* plan) { return plan_ring(plan, plan->code->newhope); }

static bool plan_mlkem(struct pqk_plan* plan) { return plan_ring(plan, plan->code->mlkem); }

static pqk_status ring_pke(void* context, const struct pqk_jobs* jobs) {
  const struct worker* worker = context;
  worker->plan->pke->run(worker->plan->tables, worker->work, jobs, worker->offload);
  return status_of(worker);
}

static void run_ring(struct worker* worker, const struct pqk_jobs* jobs) {
  run_groups(worker, jobs, ring_pke);
  pqk_wipe(worker->work, worker->plan->work_bytes);
}

/* ---- FrodoKEM ---- */

struct frodo_work {
  struct pqk_frodo_strip strip;
  _Alignas(PQK_WORK_ALIGNMENT) uint16_t entries[];
};

static size_t frodo_entry_bytes(unsigned params, size_t jobs) {
  return pqk_min(jobs, PQK_PKE_GROUP) * PQK_FRODO_WORK_ENTRIES(pqk_frodo_sizes_of(params).n) *
         sizeof(uint16_t);
}

static bool plan_frodo(struct pqk_plan* plan) {
  plan->is_heavy = true;
  plan->work_bytes =
      aligned_size(sizeof(struct frodo_work) + frodo_entry_bytes(plan->params, PQK_PKE_GROUP));
  return true;
}

static pqk_status frodo_pke(void* context, const struct pqk_jobs* jobs) {
  const struct worker* worker = context;
  struct frodo_work* frodo = worker->work;
  struct pqk_frodo_pke pke = {worker->plan->code, pqk_frodo_add_product, &frodo->strip,
                              frodo->entries};
  frodo->strip.code = pke.code->frodo;
  if (worker->offload) {
    pke.add_product = worker->offload->add_product;
    pke.multiplier = worker->offload;
  }
  pqk_frodo_pke_run(&pke, jobs);
  return status_of(worker);
}

static void run_frodo(struct worker* worker, const struct pqk_jobs* jobs) {
  struct frodo_work* frodo = worker->work;
  run_groups(worker, jobs, frodo_pke);
  pqk_wipe(frodo->entries, frodo_entry_bytes(jobs->params, jobs->count));
}

/* ---- Single kernels. Those of matrices and those of rings take turns in the same work. ---- */

static bool plan_kernels(struct pqk_plan* plan) {
  if (!plan_ring(plan, plan->code->ring_kernels)) return false;
  const size_t strip_bytes = sizeof(struct pqk_frodo_strip);
  if (plan->work_bytes < strip_bytes) plan->work_bytes = strip_bytes;
  return true;
}

static void run_kernels(struct worker* worker, const struct pqk_jobs* jobs) {
  const struct pqk_plan* plan = worker->plan;
  if (pqk_is_frodo_kernel(jobs->kind)) {
    struct pqk_frodo_strip* strip = worker->work;
    strip->code = plan->code->frodo;
    pqk_frodo_kernels_run(strip, jobs);
  } else {
    plan->pke->run(plan->tables, worker->work, jobs, NULL);
    pqk_wipe(worker->work, plan->pke->work_bytes(plan->params));
  }
}

/* ---- The families ---- */

static const struct pqk_software newhope_software = {plan_newhope, run_ring, pqk_newhope_group};
static const struct pqk_software frodo_software = {plan_frodo, run_frodo, pqk_frodo_group};
static const struct pqk_software mlkem_software = {plan_mlkem, run_ring, pqk_mlkem_group};
static const struct pqk_software kernels_software = {plan_kernels, run_kernels, NULL};

#define SOFTWARE(NUMBER, name) [NUMBER] = &name##_software,
static const struct pqk_software* const by_family[] = {[PQK_FAMILY_KERNELS] = &kernels_software,
                                                       PQK_FAMILIES(SOFTWARE)};

pqk_status pqk_plan_init(struct pqk_plan* plan, const struct pqk_code* code, uint8_t family,
                         uint8_t params) {
  *plan = (struct pqk_plan){.code = code, .family = family, .params = params};
  if (family < sizeof by_family / sizeof by_family[0]) plan->software = by_family[family];
  if (!plan->software) return pqk_unknown_family(family);
  return plan->software->plan(plan) ? PQK_OK : pqk_fail(PQK_ERROR_MEMORY, "out of memory");
}

__attribute__((noinline)) static void run(struct worker* worker, const struct pqk_jobs* jobs) {
  if (jobs->kind == PQK_KIND_HASH) {
    PQK_STEP(HASHING);
    worker->plan->code->hash(jobs);
  } else {
    worker->plan->software->run(worker, jobs);
  }
}

void pqk_plan_run(const struct pqk_plan* plan, void* work, const struct pqk_jobs* jobs,
                  struct pqk_offload* offload) {
  run(&(struct worker){plan, work, offload}, jobs);
  pqk_wipe_stack();
}
