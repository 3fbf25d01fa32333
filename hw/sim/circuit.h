/* The C interface of a simulated fabric as the processor sees it: the pins of the PS7, and one
 * clock. A simulator exports it as the table that xc7_circuit() returns. */
#ifndef PYNQKEM_SIM_CIRCUIT_H
#define PYNQKEM_SIM_CIRCUIT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct circuit_ops {
  /* A fabric that has just been programmed from the file at `path`; NULL on failure. Instances
   * share nothing. */
  void* (*open)(const char* path);
  void (*close)(void* circuit);
  /* The value of a port of the PS7, such as "MAXIGP0ARADDR", with its bit 0 lowest; NULL if there
   * is no such port. The caller writes the PS7's outputs, which start as 0, and reads its inputs.
   * The pointer is valid until close. */
  uint64_t* (*port)(void* circuit, const char* name);
  /* Brings the PS7's inputs up to date with its outputs and the fabric's state. */
  void (*settle)(void* circuit);
  /* A rising edge of FCLKCLK[0], on the values of the last settle. */
  void (*clock)(void* circuit);
};

const struct circuit_ops* xc7_circuit(void);

#ifdef __cplusplus
}
#endif

#endif
