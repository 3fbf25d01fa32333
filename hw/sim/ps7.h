/* The processor's side of a circuit that has its own DMA: a master on GP0, and the coherent port.
 */
#ifndef PYNQKEM_SIM_PS7_H
#define PYNQKEM_SIM_PS7_H

#include "acp.h"

enum { SIM_GP0_PORTS = 29 };

struct sim_ps7 {
  const struct circuit_ops* ops;
  void* circuit;
  uint64_t* gp0[SIM_GP0_PORTS];
  struct sim_acp acp;
  const char* broken_rule; /* from then on the circuit stands still, and reads give all ones */

  /* The access under way. Each of its channels has a bit in the two masks. */
  unsigned to_offer, to_await;
  uint64_t id;
  uint32_t read_value;
};

/* False if the circuit does not start. `dram` must outlive it. */
bool sim_ps7_open(struct sim_ps7* ps7, struct sim_dram* dram, const struct circuit_ops* ops,
                  const char* path);
void sim_ps7_close(struct sim_ps7* ps7);

/* These begin an access of one word, which is over when sim_ps7_is_busy is false. */
void sim_ps7_read(struct sim_ps7* ps7, uint64_t address);
void sim_ps7_write(struct sim_ps7* ps7, uint64_t address, uint32_t value);
bool sim_ps7_is_busy(const struct sim_ps7* ps7);

/* One cycle. Each of the low SIM_PS7_CHANNELS bits of `stalls` holds up a channel. */
enum { SIM_PS7_CHANNELS = 10 };
void sim_ps7_tick(struct sim_ps7* ps7, uint64_t cycle, unsigned stalls);

#endif
