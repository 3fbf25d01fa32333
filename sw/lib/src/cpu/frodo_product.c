#include "cpu/frodo_product.h"

#include "common/step_marks.h"

#define STRIP PQK_FRODO_STRIP

void pqk_frodo_add_product(void* multiplier, unsigned params, size_t n, uint16_t* sum,
                           const uint8_t* seed, const uint16_t* st) {
  PQK_STEP(MATRIX_A);
  struct pqk_frodo_strip* strip = multiplier;
  pqk_frodo_rows_init(&strip->a, params & PQK_FRODO_GENERATOR_MASK, n, seed);
  for (size_t row = 0; row < n; row += STRIP) {
    strip->code->read_rows(&strip->a, strip->entries, STRIP);
    PQK_STEP(MATMUL);
    if (params & PQK_PRODUCT_LEFT) {
      strip->code->add_s_times_strip(n, sum, st + row, strip->entries, n);
    } else {
      strip->code->add_rows_times_s(n, sum + (row * PQK_FRODO_NBAR), strip->entries, STRIP, st);
    }
  }
}
