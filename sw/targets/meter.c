#include "meter.h"

#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 1024 * 1024, PAINT = 0xA5 };

static int answers[2] = {-1, -1}; /* a pipe from the plugin */
static struct meter_counts resumed_at, counted;
static struct meter_counts span_overhead; /* what a span with nothing in it counts */

static __attribute__((noinline)) void ask(struct meter_counts* counts) {
  syscall(SYS_getpid, METER_QUESTION, answers[1]);
  if (read(answers[0], counts, sizeof *counts) != sizeof *counts) *counts = span_overhead;
}

__attribute__((noinline)) void meter_resume(void) { ask(&resumed_at); }

__attribute__((noinline)) void meter_pause(void) {
  static struct meter_counts now;
  ask(&now);
  counted.instructions += now.instructions - resumed_at.instructions - span_overhead.instructions;
  counted.system_calls += now.system_calls - resumed_at.system_calls - span_overhead.system_calls;
}

struct meter_counts meter_so_far(void) { return counted; }

static void calibrate(void) {
  if (pipe(answers) != 0 || fcntl(answers[0], F_SETFL, O_NONBLOCK) != 0) err(1, "pipe");
  /* The first time, the functions may still have to be looked up. */
  for (int attempt = 0; attempt < 2; attempt++) {
    counted = (struct meter_counts){0};
    meter_resume();
    meter_pause();
  }
  span_overhead = counted;
}

static void (*metered_function)(void*);
static void* metered_argument;

static void run_metered(void) {
  meter_resume();
  metered_function(metered_argument);
  meter_pause();
}

/* The call runs on a painted stack of its own, and has used what it leaves unpainted. */
struct meter_cost meter_call(void (*function)(void*), void* argument) {
  static _Alignas(64) uint64_t stack[STACK_BYTES / sizeof(uint64_t)];
  ucontext_t caller, callee;
  if (answers[0] < 0) calibrate();
  metered_function = function;
  metered_argument = argument;
  counted = (struct meter_counts){0};
  memset(stack, PAINT, sizeof stack);
  if (getcontext(&callee) != 0) err(1, "getcontext");
  callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  callee.uc_link = &caller;
  makecontext(&callee, run_metered, 0);
  if (swapcontext(&caller, &callee) != 0) err(1, "swapcontext");

  size_t unused = 0;
  while (stack[unused] == UINT64_MAX / 0xFF * PAINT) unused++;
  return (struct meter_cost){.instructions = counted.instructions,
                             .system_calls = counted.system_calls,
                             .stack_bytes = sizeof stack - (unused * sizeof stack[0])};
}
