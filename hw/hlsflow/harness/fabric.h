/* The C interface of a built simulator: one design with a 64-bit AXI stream in and another out.
 * The Verilog and the C++ builds both export it, as the table that hlsflow_fabric() returns. */
#ifndef HLSFLOW_FABRIC_H
#define HLSFLOW_FABRIC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The two ports during one clock cycle. A beat moves when its valid and ready are both 1. */
struct fabric_pins {
  uint64_t in_data;                      /* set by the caller */
  uint64_t out_data;                     /* set by tick */
  uint8_t in_valid, in_last, out_ready;  /* set by the caller */
  uint8_t in_ready, out_valid, out_last; /* set by tick */
};

struct fabric_ops {
  /* 1 when a tick is a clock cycle of the Verilog; 0 for the C++, where it only moves beats. */
  uint32_t counts_cycles;
  /* A new instance, just reset, that shares nothing with others; NULL on failure. `waveform` names
   * a VCD file to write, or is NULL. */
  void* (*open)(const char* waveform);
  void (*close)(void* fabric);
  void (*reset)(void* fabric);
  void (*tick)(void* fabric, struct fabric_pins* pins);
  /* What is known about a design that makes no progress, or "". Valid until the next call. */
  const char* (*diagnose)(void* fabric);
  /* Writes out the waveform so far. Gives 0, or the errno of the first write that failed. */
  int (*flush)(void* fabric);

  /* Only the Verilog has these two. A reset of so many cycles, which if long enough wipes it. */
  void (*hold_reset)(void* fabric, uint64_t cycles);
  /* The simulator's memory, which has every register and RAM. */
  const void* (*state)(void* fabric, size_t* bytes);
};

const struct fabric_ops* hlsflow_fabric(void);

#ifdef __cplusplus
}
#endif

#endif
