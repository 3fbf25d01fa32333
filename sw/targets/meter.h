/* What a call costs: its stack, and under QEMU with the plugin of counter.c, its instructions. */
#ifndef PYNQKEM_METER_H
#define PYNQKEM_METER_H

#include <stdint.h>

/* A system call with this and a file descriptor asks the plugin to write its count there. */
enum { METER_QUESTION = 0x7E57C0DF };

/* All 0 without the plugin. */
struct meter_counts {
  uint64_t instructions, system_calls;
};

struct meter_cost {
  uint64_t instructions, system_calls;
  uint64_t stack_bytes;
};

struct meter_cost meter_call(void (*function)(void*), void* argument);

/* Within a call: the instructions between these two are not the call's. */
void meter_pause(void);
void meter_resume(void);

/* During a pause: the counts of the call up to it. */
struct meter_counts meter_so_far(void);

#endif
