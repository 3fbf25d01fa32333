/* FrodoKEM's matrices: products, packing and the message. They are row-major, and arithmetic is
 * mod 2^16, which q divides: only packing and decoding drop the top bit at n = 640. */
#ifndef PYNQKEM_FRODO_MATRIX_H
#define PYNQKEM_FRODO_MATRIX_H

#include <stdint.h>

#include "common/frodo_sizes.h"

/* The rows that one step of a product takes. It divides every n. */
#define PQK_FRODO_STRIP ((size_t)4)
/* The entries of C. */
#define PQK_FRODO_SMALL (PQK_FRODO_NBAR * PQK_FRODO_NBAR)

/* sum (count x 8) += rows (count x n) * the transpose of st (8 x n). */
void pqk_frodo_add_rows_times_s(size_t n, uint16_t* restrict sum, const uint16_t* restrict rows,
                                size_t count, const uint16_t* restrict st);

/* sum (8 x width) += s (8 x STRIP, its rows n entries apart) * strip (STRIP x width). */
void pqk_frodo_add_s_times_strip(size_t n, uint16_t* restrict sum, const uint16_t* restrict s,
                                 const uint16_t* restrict strip, size_t width);

/* D bits an entry, most significant first. `count` is a multiple of 8. */
void pqk_frodo_pack(size_t n, uint8_t* out, const uint16_t* entries, size_t count);
void pqk_frodo_unpack(size_t n, uint16_t* entries, size_t count, const uint8_t* in);

/* c += Encode(mu), and mu = Decode(c). */
void pqk_frodo_add_message(size_t n, uint16_t c[PQK_FRODO_SMALL], const uint8_t* mu);
void pqk_frodo_decode_message(size_t n, uint8_t* mu, const uint16_t c[PQK_FRODO_SMALL]);

#endif
