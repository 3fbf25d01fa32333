#include "common/secret.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

#include "common/bytes.h"
#include "common/error.h"
#include "common/step_marks.h"
#include "common/words.h"

enum { GETENTROPY_MAX_BYTES = 256, STACK_WIPE_BYTES = 12 * 1024, SHALLOW_WIPE_BYTES = 1536 };

pqk_status pqk_random(uint8_t* out, size_t bytes) {
  PQK_STEP(RANDOMNESS);
  for (size_t done = 0; done < bytes; done += GETENTROPY_MAX_BYTES) {
    if (getentropy(out + done, pqk_min(bytes - done, GETENTROPY_MAX_BYTES)) != 0) {
      return pqk_fail(PQK_ERROR_RANDOM, "the operating system gave no randomness: %s",
                      strerror(errno));
    }
  }
  return PQK_OK;
}

enum { WORD = sizeof(uint64_t), BLOCK = 4 * sizeof(pqk_words) };

/* Not 0 if the blocks differ anywhere. */
static inline uint64_t compare_blocks(const uint8_t* a, const uint8_t* b, size_t blocks) {
  pqk_words difference = {0};
  for (const uint8_t* end = a + (blocks * BLOCK); a < end; a += BLOCK, b += BLOCK) {
    for (size_t i = 0; i < BLOCK; i += sizeof(pqk_words)) {
      pqk_words x, y;
      memcpy(&x, a + i, sizeof x);
      memcpy(&y, b + i, sizeof y);
      difference |= x ^ y;
    }
  }
  return difference[0] | difference[1];
}

PQK_ON_NEON static uint64_t compare_on_neon(const uint8_t* a, const uint8_t* b, size_t blocks) {
  return compare_blocks(a, b, blocks);
}

uint8_t pqk_difference_mask(const uint8_t* a, const uint8_t* b, size_t bytes) {
  const size_t blocks = bytes / BLOCK;
  uint64_t difference =
      pqk_has_optional_neon() ? compare_on_neon(a, b, blocks) : compare_blocks(a, b, blocks);
  size_t i = blocks * BLOCK;
  for (; bytes - i >= WORD; i += WORD) difference |= pqk_load64(a + i) ^ pqk_load64(b + i);
  for (; i < bytes; i++) difference |= (uint8_t)(a[i] ^ b[i]);
  const uint32_t folded = pqk_opaque((uint32_t)(difference | (difference >> 32)));
  /* Any number but 0 has its top bit set, or its negation has. */
  return (uint8_t)(0U - pqk_opaque((folded | (0U - folded)) >> 31));
}

void pqk_copy_masked(uint8_t* to, const uint8_t* from, size_t bytes, uint8_t mask) {
  const uint32_t half = pqk_opaque(mask * 0x01010101U);
  const uint64_t hidden = ((uint64_t)half << 32) | half;
  for (; bytes >= WORD; bytes -= WORD, to += WORD, from += WORD) {
    pqk_store64(to, pqk_load64(to) ^ (hidden & (pqk_load64(to) ^ pqk_load64(from))));
  }
  for (size_t i = 0; i < bytes; i++) to[i] ^= (uint8_t)(half & (uint8_t)(to[i] ^ from[i]));
}

void pqk_wipe(void* memory, size_t bytes) {
  uint8_t* rest = memory;
#ifdef __arm__
  /* There glibc's memset takes three instructions for what one STRD stores. */
  typedef volatile uint64_t __attribute__((may_alias)) stored_word;
  enum { RUN = 16 };
  if ((uintptr_t)rest % WORD == 0) {
    for (; bytes >= RUN * WORD; bytes -= RUN * WORD, rest += RUN * WORD) {
      for (size_t i = 0; i < RUN; i++) ((stored_word*)rest)[i] = 0;
    }
  }
#endif
  memset(rest, 0, bytes);
  __asm__ volatile("" : : "r"(memory) : "memory");
}

static void wipe_registers(void) {
#ifdef __aarch64__
  /* When a thread ends, libc saves the argument registers to its stack, after any wipe of ours. */
  __asm__ volatile(
      ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movi v\\n\\().16b, #0\n .endr\n"
      ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9\n mov x\\n, xzr\n .endr" ::
          : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "x0", "x1", "x2", "x3", "x4", "x5",
            "x6", "x7", "x8", "x9");
#endif
}

__attribute__((noinline)) void pqk_wipe_stack(void) {
  uint8_t frames[STACK_WIPE_BYTES];
  pqk_wipe(frames, sizeof frames);
  wipe_registers();
}

__attribute__((noinline)) void pqk_wipe_shallow_stack(void) {
  _Alignas(WORD) uint8_t frames[SHALLOW_WIPE_BYTES];
  pqk_wipe(frames, sizeof frames);
  wipe_registers();
}
