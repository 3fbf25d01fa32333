/* The PS7's coherent port as a slave on the simulated DRAM. It holds the master to AXI3's rules and
 * to those of UG585, section 3.5.1. Its latencies are assumed, not measured. */
#ifndef PYNQKEM_SIM_ACP_H
#define PYNQKEM_SIM_ACP_H

#include "circuit.h"
#include "dram.h"

enum { SIM_ACP_BURSTS = 8, SIM_ACP_FIELDS = 10 };

/* A channel that the fabric drives. */
struct sim_acp_offer {
  uint64_t *valid, *ready;
  const uint64_t* fields[SIM_ACP_FIELDS];
  uint64_t offered[SIM_ACP_FIELDS];
  bool waiting; /* it was offered in the last cycle, and not taken */
};

struct sim_acp_burst {
  uint8_t *cached, *stored; /* where its next beat is read or written; either may be NULL */
  uint64_t id, beats, due, response;
};

/* The counts only grow. A burst is at its number modulo SIM_ACP_BURSTS. */
struct sim_acp_way {
  struct sim_acp_offer address;
  struct sim_acp_burst bursts[SIM_ACP_BURSTS];
  unsigned accepted, moved, answered;
  uint64_t *valid, *ready, *id, *response; /* of the channel R or B */
  unsigned refusals;                       /* cycles for which its answer has not been taken */
  uint64_t error_countdown;                /* the beat at which this reaches 0 fails; 0 for none */
};

struct sim_acp {
  struct sim_dram* dram;
  struct sim_acp_way reads, writes;
  struct sim_acp_offer data; /* the channel W */
  uint64_t *read_data, *read_last;
  unsigned data_awaited; /* cycles for which an accepted burst has had no data on offer */
  uint64_t last_beat;
};

/* False if the circuit lacks a port. */
bool sim_acp_init(struct sim_acp* acp, struct sim_dram* dram, const struct circuit_ops* ops,
                  void* circuit);

/* Sets the slave's outputs for this cycle. Bits 0 to 4 of `stalls` each hold up one channel. */
void sim_acp_drive(struct sim_acp* acp, uint64_t cycle, unsigned stalls);

/* Takes the settled inputs. Returns the rule that the fabric has broken, or NULL. */
const char* sim_acp_sample(struct sim_acp* acp, uint64_t cycle);

#endif
