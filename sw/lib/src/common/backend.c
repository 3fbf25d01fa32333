#include "common/backend.h"

#include "common/bytes.h"

void pqk_copy_field(size_t count, struct pqk_output to, struct pqk_input from) {
  if (to.bytes != 0) pqk_copy_rows(to.base, to.stride, from.base, from.stride, to.bytes, count);
}
