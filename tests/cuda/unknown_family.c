/* The cuda backend refuses a family that has no row in the table, and zeroes the outputs. */
#include "check.h"
#include "cuda/backend.h"

int main(void) {
  struct pqk_backend* backend = NULL;
  CHECK(pqk_cuda_backend_open(&backend, pqk_scheme_find("NewHope512-CPA")) == PQK_OK);
  uint8_t key[32];
  memset(key, 1, sizeof key);
  const struct pqk_batch batch = {
      .kind = PQK_KIND_KEYGEN, .family = 255, .count = 1, .out = {{key, sizeof key, sizeof key}}};
  bool has_refused = false;
  CHECK(backend->run_batch(backend, &batch, &has_refused) == PQK_ERROR_UNSUPPORTED);
  CHECK(error_says("unknown family of schemes: number 255") && all_bytes_are(0, key, sizeof key));
  backend->close(backend);
}
