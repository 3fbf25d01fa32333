#include "open/open.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/error.h"
#include "cpu/cpu.h"
#include "fpga/driver.h"
#include "kem/kem.h"
#include "kernels/kernels.h"
#include "kernels/requests.h"
#include "split/split.h"

static pqk_status open_cpu(struct pqk_backend** backend, const void* unused) {
  (void)unused;
  return pqk_cpu_open(backend);
}

/* ---- A KEM ---- */

/* An engine that has refused the scheme's own jobs may have single kernels. If not, its refusal
 * stands, in its own words. */
static pqk_status split_instead(pqk_kem* kem) {
  char refusal[PQK_ERROR_BYTES];
  (void)snprintf(refusal, sizeof refusal, "%s", pqk_last_error());
  pqk_status status = pqk_ask_for_kernels(kem->backend);
  if (status == PQK_ERROR_UNSUPPORTED) return pqk_fail(status, "%s", refusal);
  if (status != PQK_OK) return status;
  return pqk_split_wrap(&kem->backend, (uint8_t)kem->recipe->operations->family,
                        kem->recipe->params);
}

pqk_status pqk_open_with(pqk_kem** result, const pqk_scheme* scheme, pqk_backend_opener open,
                         const void* argument) {
  if (!result) return pqk_fail(PQK_ERROR_ARGUMENT, "the place for the pqk_kem is NULL");
  *result = NULL;
  const struct pqk_recipe* recipe = pqk_recipe_of(scheme);
  if (!recipe) {
    return pqk_fail(PQK_ERROR_ARGUMENT,
                    "unknown scheme: expected a result of pqk_scheme_at or pqk_scheme_find");
  }
  pqk_kem* kem = malloc(sizeof *kem);
  if (!kem) return pqk_fail(PQK_ERROR_MEMORY, "out of memory");
  kem->recipe = recipe;
  kem->backend = NULL;

  pqk_status status = open(&kem->backend, argument);
  if (status == PQK_OK && !kem->backend->run_batch) {
    status = pqk_probe(kem);
    if (status == PQK_ERROR_UNSUPPORTED) status = split_instead(kem);
  }
  if (status != PQK_OK) {
    pqk_close(kem);
    return status;
  }
  *result = kem;
  return PQK_OK;
}

static pqk_status open_driver(struct pqk_backend** backend, const void* device) {
  return pqk_driver_open(backend, device);
}

pqk_status pqk_open_cpu(pqk_kem** kem, const pqk_scheme* scheme) {
  return pqk_open_with(kem, scheme, open_cpu, NULL);
}

pqk_status pqk_open_device(pqk_kem** kem, const pqk_scheme* scheme, const pqk_device* device) {
  if (device) return pqk_open_with(kem, scheme, open_driver, device);
  if (kem) *kem = NULL;
  return pqk_fail(PQK_ERROR_ARGUMENT, "the device is NULL");
}

pqk_status pqk_set_threads(pqk_kem* kem, size_t threads) {
  if (!kem) return pqk_fail(PQK_ERROR_ARGUMENT, "the pqk_kem is NULL");
  const pqk_status status = pqk_cpu_set_threads(kem->backend, threads);
  return status == PQK_OK ? pqk_probe(kem) : status;
}

/* ---- Single kernels ---- */

pqk_status pqk_kernels_open_with(pqk_kernels** result, pqk_backend_opener open,
                                 const void* argument) {
  if (!result) return pqk_fail(PQK_ERROR_ARGUMENT, "the place for the pqk_kernels is NULL");
  *result = NULL;
  pqk_kernels* kernels = malloc(sizeof *kernels);
  if (!kernels) return pqk_fail(PQK_ERROR_MEMORY, "out of memory");
  kernels->backend = NULL;
  kernels->in_software = false;

  pqk_status status = open(&kernels->backend, argument);
  if (status == PQK_OK) {
    status = pqk_ask_for_kernels(kernels->backend);
    if (status == PQK_ERROR_UNSUPPORTED) pqk_set_error("the engine has no single kernels");
  }
  if (status != PQK_OK) {
    pqk_kernels_close(kernels);
    return status;
  }
  *result = kernels;
  return PQK_OK;
}

static pqk_status open_kernels_driver(struct pqk_backend** backend, const void* given) {
  if (!given) return pqk_fail(PQK_ERROR_ARGUMENT, "the device is NULL");
  pqk_device device = *(const pqk_device*)given;
  if (device.transfer_bytes == 0) device.transfer_bytes = PQK_KERNELS_TRANSFER_BYTES;
  return pqk_driver_open(backend, &device);
}

pqk_status pqk_kernels_open_cpu(pqk_kernels** kernels) {
  const pqk_status status = pqk_kernels_open_with(kernels, open_cpu, NULL);
  if (status == PQK_OK) (*kernels)->in_software = true;
  return status;
}

pqk_status pqk_kernels_open_device(pqk_kernels** kernels, const pqk_device* device) {
  return pqk_kernels_open_with(kernels, open_kernels_driver, device);
}
