/* Registers that are mapped into memory. */
#include "board/system.h"
/* The rest follow it. */
#include <stdatomic.h>

#include "fpga/registers.h"
#include "pynqkem_board.h"

enum { DMA_BYTES = (int)PQK_DMA_RECEIVE + PQK_DMA_LENGTH + 4, GPIO_BYTES = PQK_GPIO_DATA + 4 };

/* C's fences order memory among the cores alone, and the DMA is not one of them. */
static void barrier(void) {
#if defined(__aarch64__) || (defined(__arm__) && __ARM_ARCH >= 7)
  __asm__ volatile("dsb sy" ::: "memory");
#else
  atomic_thread_fence(memory_order_seq_cst);
#endif
}

/* NULL for any other address, since an access that nothing answers can hang a ZynqMP. */
static volatile uint32_t* register_at(const pqk_mapped_site* mapped, uint64_t address) {
  const uint64_t in_dma = address - mapped->site.dma_base;
  const uint64_t in_gpio = address - mapped->site.reset_base;
  if (in_dma < DMA_BYTES) return mapped->dma + (in_dma / 4);
  return in_gpio < GPIO_BYTES ? mapped->reset + (in_gpio / 4) : NULL;
}

/* No load of a response may run ahead of the status that says it is there. */
uint32_t pqk_mapped_read32(void* context, uint64_t address) {
  const volatile uint32_t* word = register_at(context, address);
  const uint32_t value = word ? *word : UINT32_MAX;
  barrier();
  return value;
}

/* The request must be in memory before the length starts the DMA, and a write to the GPIO must not
 * be overtaken by an access to the DMA. */
void pqk_mapped_write32(void* context, uint64_t address, uint32_t value) {
  volatile uint32_t* word = register_at(context, address);
  barrier();
  if (word) *word = value;
  barrier();
}

uint64_t pqk_mapped_now(void* context) {
  return pqk_ticks(((const pqk_mapped_site*)context)->site.clock_hz);
}

void pqk_mapped_sleep(void* context, uint64_t cycles) {
  enum { NANOSECOND_HZ = 1000000000 };
  const double seconds = (double)cycles / (double)((const pqk_mapped_site*)context)->site.clock_hz;
  const long nanoseconds = seconds < 1 ? (long)(seconds * NANOSECOND_HZ) : NANOSECOND_HZ - 1;
  (void)nanosleep(&(struct timespec){0, nanoseconds}, NULL);
}

/* A program may not invalidate without cleaning. That is the same here, since the driver leaves no
 * dirty line in a buffer that the DMA writes. */
int pqk_mapped_sync(void* context, const pqk_dma_buffer* buffer, size_t bytes,
                    pqk_direction direction) {
  (void)context, (void)direction;
#ifdef __aarch64__
  uint64_t cache_type;
  __asm__ volatile("mrs %0, ctr_el0" : "=r"(cache_type));
  const uintptr_t line = (uintptr_t)4 << ((cache_type >> 16) & 15);
  const uintptr_t start = (uintptr_t)buffer->data;
  barrier();
  for (uintptr_t at = start & ~(line - 1); at < start + bytes; at += line) {
    __asm__ volatile("dc civac, %0" : : "r"(at) : "memory");
  }
  barrier();
  return 0;
#else
  (void)buffer, (void)bytes;
  return -1;
#endif
}
