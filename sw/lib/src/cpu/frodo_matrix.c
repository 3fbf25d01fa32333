#include "cpu/frodo_matrix.h"

#define NBAR PQK_FRODO_NBAR

/* ---- Products. Each inner loop runs along rows in 16 bits, so that compilers vectorise it. ----
 */

/* Unsigned, since the product of two promoted entries can overflow an int. */
static inline uint16_t multiply_add(uint16_t sum, uint16_t a, uint16_t b) {
  return (uint16_t)(sum + ((uint32_t)a * b));
}

void pqk_frodo_add_rows_times_s(size_t n, uint16_t* restrict sum, const uint16_t* restrict rows,
                                size_t count, const uint16_t* restrict st) {
  for (size_t row = 0; row < count; row++, rows += n, sum += NBAR) {
    for (size_t j = 0; j < n; j++) {
#pragma GCC unroll 8
      for (size_t k = 0; k < NBAR; k++) sum[k] = multiply_add(sum[k], rows[j], st[(k * n) + j]);
    }
  }
}

void pqk_frodo_add_s_times_strip(size_t n, uint16_t* restrict sum, const uint16_t* restrict s,
                                 const uint16_t* restrict strip, size_t width) {
  for (size_t k = 0; k < NBAR; k++, s += n, sum += width) {
    for (size_t j = 0; j < width; j++) {
#pragma GCC unroll 4
      for (size_t i = 0; i < PQK_FRODO_STRIP; i++) {
        sum[j] = multiply_add(sum[j], s[i], strip[(i * width) + j]);
      }
    }
  }
}

/* ---- Packing. The low `held` bits of the window are those in transit. ---- */

void pqk_frodo_pack(size_t n, uint8_t* out, const uint16_t* entries, size_t count) {
  const size_t bits = PQK_FRODO_ENTRY_BITS(n);
  uint32_t window = 0;
  for (size_t i = 0, held = 0; i < count; i++) {
    window = (window << bits) | (entries[i] & ((1U << bits) - 1));
    for (held += bits; held >= 8; held -= 8) *out++ = (uint8_t)(window >> (held - 8));
  }
}

void pqk_frodo_unpack(size_t n, uint16_t* entries, size_t count, const uint8_t* in) {
  const size_t bits = PQK_FRODO_ENTRY_BITS(n);
  uint32_t window = 0;
  for (size_t i = 0, held = 0; i < count; i++) {
    for (; held < bits; held += 8) window = (window << 8) | *in++;
    held -= bits;
    entries[i] = (uint16_t)((window >> held) & ((1U << bits) - 1));
  }
}

/* ---- The message. A row of C holds B whole bytes of it, least significant bit first. ---- */

void pqk_frodo_add_message(size_t n, uint16_t c[PQK_FRODO_SMALL], const uint8_t* mu) {
  const size_t bits = PQK_FRODO_MESSAGE_BITS(n);
  const size_t shift = PQK_FRODO_ENTRY_BITS(n) - bits;
  for (size_t row = 0; row < NBAR; row++) {
    uint32_t word = 0;
    for (size_t i = 0; i < bits; i++) word |= (uint32_t)*mu++ << (8 * i);
    for (size_t k = 0; k < NBAR; k++) {
      *c++ += (uint16_t)(((word >> (k * bits)) & ((1U << bits) - 1)) << shift);
    }
  }
}

void pqk_frodo_decode_message(size_t n, uint8_t* mu, const uint16_t c[PQK_FRODO_SMALL]) {
  const size_t bits = PQK_FRODO_MESSAGE_BITS(n);
  const size_t shift = PQK_FRODO_ENTRY_BITS(n) - bits;
  for (size_t row = 0; row < NBAR; row++) {
    uint32_t word = 0;
    for (size_t k = 0; k < NBAR; k++) {
      const uint32_t rounded = (*c++ + (1U << (shift - 1))) >> shift;
      word |= (rounded & ((1U << bits) - 1)) << (k * bits);
    }
    for (size_t i = 0; i < bits; i++) *mu++ = (uint8_t)(word >> (8 * i));
  }
}
