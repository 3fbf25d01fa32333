/* Handling secrets: drawing them, comparing and choosing in constant time, and wiping. */
#ifndef PYNQKEM_SECRET_H
#define PYNQKEM_SECRET_H

#include "pynqkem.h"

/* Fills `out` from the operating system's generator. */
PQK_CHECKED pqk_status pqk_random(uint8_t* out, size_t bytes);

/* Hides a value from the optimiser, which might otherwise turn a mask back into a branch. */
static inline uint32_t pqk_opaque(uint32_t value) {
  __asm__ volatile("" : "+r"(value));
  return value;
}

/* 0 if a and b are equal, else 0xFF. */
uint8_t pqk_difference_mask(const uint8_t* a, const uint8_t* b, size_t bytes);

/* Copies `from` over `to` if the mask is 0xFF, and leaves `to` alone if it is 0. */
void pqk_copy_masked(uint8_t* to, const uint8_t* from, size_t bytes, uint8_t mask);

/* Zeroes memory even where the compiler sees that it is never read again. */
void pqk_wipe(void* memory, size_t bytes);

/* Zeroes the stack below the caller, where the functions that it called spilt their registers. */
void pqk_wipe_stack(void);
/* The same for the few frames of the driver, where the time counts. */
void pqk_wipe_shallow_stack(void);

#endif
