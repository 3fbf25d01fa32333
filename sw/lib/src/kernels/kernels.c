/* Closing, and what all the calls share. */
#include "kernels/kernels.h"

#include <stdlib.h>

#include "common/secret.h"

void pqk_kernels_close(pqk_kernels* kernels) {
  if (kernels) pqk_backend_close(kernels->backend);
  free(kernels);
}

pqk_traffic pqk_kernels_traffic_so_far(const pqk_kernels* kernels) {
  return kernels ? kernels->backend->traffic : (pqk_traffic){0};
}

pqk_link pqk_kernels_link_of(const pqk_kernels* kernels) {
  return kernels && kernels->backend->link ? *kernels->backend->link : (pqk_link){0};
}

pqk_status pqk_kernels_finish(pqk_status status, void* out, size_t bytes) {
  if (status != PQK_OK) pqk_wipe(out, bytes);
  pqk_wipe_stack();
  return status;
}
