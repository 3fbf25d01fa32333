#include "common/backend.h"

#include <stdio.h>

#include "common/bytes.h"
#include "common/error.h"

void pqk_copy_field(size_t count, struct pqk_output to, struct pqk_input from) {
  if (to.bytes != 0) pqk_copy_rows(to.base, to.stride, from.base, from.stride, to.bytes, count);
}

void pqk_backend_close(struct pqk_backend* backend) {
  if (!backend) return;
  char message[PQK_ERROR_BYTES];
  (void)snprintf(message, sizeof message, "%s", pqk_last_error());
  backend->close(backend);
  pqk_set_error("%s", message);
}

bool pqk_distrust_coherence(const struct pqk_backend* backend) {
  if (!backend->link || !backend->link->is_coherent) return false;
  backend->link->is_coherent = 0;
  return true;
}
