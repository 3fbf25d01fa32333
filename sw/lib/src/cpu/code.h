/* One kind of code for the processor: portable C, or vectors. Both give the same bytes. */
#ifndef PYNQKEM_CODE_H
#define PYNQKEM_CODE_H

#include "cpu/frodo_rows.h"
#include "cpu/pke.h"

/* The rows that one step of a product takes. It divides every n. */
#define PQK_FRODO_STRIP ((size_t)8)

/* FrodoKEM's matrices are row-major, and their arithmetic is mod 2^16, which q divides. */
struct pqk_frodo_code {
  /* As pqk_frodo_rows_read. */
  void (*read_rows)(struct pqk_frodo_rows* rows, uint16_t* out, size_t count);
  /* Turns random words into noise, within -12..12, -10..10 or -6..6 by n. `count` is in 16s. */
  void (*sample)(size_t n, uint16_t* words, size_t count);
  /* sum (count x 8) += rows (count x n) * the transpose of st (8 x n). */
  void (*add_rows_times_s)(size_t n, uint16_t* sum, const uint16_t* rows, size_t count,
                           const uint16_t* st);
  /* sum (8 x width) += s (8 x STRIP, its rows n entries apart) * strip (STRIP x width). The width
   * is 8, or in 16s. */
  void (*add_s_times_strip)(size_t n, uint16_t* sum, const uint16_t* s, const uint16_t* strip,
                            size_t width);
};

struct pqk_code {
  const char* name;
  /* Runs HASH jobs, whose digest may be cut into several fields. */
  void (*hash)(const struct pqk_jobs* jobs);
  const struct pqk_pke *newhope, *mlkem;
  /* In the shape of a PKE, but its jobs are the TRANSFORM, BINOMIAL and SAMPLE of kernel_jobs.h, in
   * any number. */
  const struct pqk_pke* ring_kernels;
  const struct pqk_frodo_code* frodo;
};

extern const struct pqk_code pqk_portable_code;
extern const struct pqk_code pqk_vector_code; /* only where PQK_VECTOR_CODE is defined */

/* The vector code where the processor has its instructions, unless PYNQKEM_CPU is "portable". */
const struct pqk_code* pqk_best_code(void);

#endif
