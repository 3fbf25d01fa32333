/* What every C test uses. A test is a program that ends at the first check that fails. */
#ifndef PYNQKEM_TESTS_CHECK_H
#define PYNQKEM_TESTS_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pynqkem.h"

#define CHECK(condition)                                                                          \
  do {                                                                                            \
    if (!(condition)) {                                                                           \
      (void)fprintf(stderr, "%s:%d: %s failed; last error: %s\n", __FILE__, __LINE__, #condition, \
                    pqk_last_error());                                                            \
      abort();                                                                                    \
    }                                                                                             \
  } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline bool error_says(const char* words) { return strstr(pqk_last_error(), words) != NULL; }

static inline bool all_bytes_are(uint8_t value, const uint8_t* bytes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (bytes[i] != value) return false;
  }
  return true;
}

/* A seeded generator, so that every run is the same. */
static inline uint32_t next_random(uint64_t* state) {
  *state = (*state * 6364136223846793005U) + 1442695040888963407U;
  return (uint32_t)(*state >> 32);
}

#endif
