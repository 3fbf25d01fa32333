#include "ps7.h"

#include <stdio.h>

enum {
  FOUR_BYTES = 2,
  INCREMENTING = 1,
  ID_MASK = 0xFFF,
  ID_STEP = 0x2C5 /* odd: every ID comes */
};

/* VALID, READY and ID each stand for five ports, in the order of the channels. */
enum channel { AR, AW, W, R, B, CHANNELS };
// clang-format off
enum group { VALID = 0, READY = CHANNELS, ID = 2 * CHANNELS };
enum port {
  ARADDR = 3 * CHANNELS, AWADDR, ARSIZE, AWSIZE, ARBURST, AWBURST,
  WDATA, WSTRB, WLAST, RDATA, RRESP, RLAST, BRESP, ARESETN, PORTS
};
static const char* const port_names[PORTS] = {
    "ARVALID", "AWVALID", "WVALID", "RVALID", "BVALID",
    "ARREADY", "AWREADY", "WREADY", "RREADY", "BREADY",
    "ARID", "AWID", "WID", "RID", "BID",
    "ARADDR", "AWADDR", "ARSIZE", "AWSIZE", "ARBURST", "AWBURST",
    "WDATA", "WSTRB", "WLAST", "RDATA", "RRESP", "RLAST", "BRESP", "ARESETN"};
// clang-format on
_Static_assert((int)PORTS == (int)SIM_GP0_PORTS, "ps7.h has room for each port");

static uint64_t* pin(const struct sim_ps7* ps7, enum group kind, unsigned channel) {
  return ps7->gp0[kind + channel];
}

static bool find_ports(struct sim_ps7* ps7) {
  for (size_t i = 0; i < PORTS; i++) {
    char name[32];
    (void)snprintf(name, sizeof name, "MAXIGP0%s", port_names[i]);
    ps7->gp0[i] = ps7->ops->port(ps7->circuit, name);
    if (!ps7->gp0[i]) return false;
  }
  uint64_t* fabric_resets = ps7->ops->port(ps7->circuit, "FCLKRESETN");
  uint64_t* acp_reset = ps7->ops->port(ps7->circuit, "SAXIACPARESETN");
  if (!fabric_resets || !acp_reset) return false;
  *fabric_resets = 0xF;
  *acp_reset = *ps7->gp0[ARESETN] = 1;
  return true;
}

bool sim_ps7_open(struct sim_ps7* ps7, struct sim_dram* dram, const struct circuit_ops* ops,
                  const char* path) {
  *ps7 = (struct sim_ps7){.ops = ops, .circuit = ops->open(path)};
  if (!ps7->circuit) return false;
  if (!find_ports(ps7) || !sim_acp_init(&ps7->acp, dram, ops, ps7->circuit)) {
    sim_ps7_close(ps7);
    return false;
  }
  *ps7->gp0[ARSIZE] = *ps7->gp0[AWSIZE] = FOUR_BYTES;
  *ps7->gp0[ARBURST] = *ps7->gp0[AWBURST] = INCREMENTING;
  *ps7->gp0[WSTRB] = 0xF;
  *ps7->gp0[WLAST] = 1;
  return true;
}

void sim_ps7_close(struct sim_ps7* ps7) { ps7->ops->close(ps7->circuit); }

/* ---- Accesses ---- */

static void begin(struct sim_ps7* ps7, unsigned to_offer, enum channel answer) {
  ps7->to_offer = to_offer;
  ps7->to_await = 1U << answer;
  ps7->id = (ps7->id + ID_STEP) & ID_MASK;
  for (unsigned channel = AR; channel <= W; channel++) {
    if (to_offer >> channel & 1) *pin(ps7, ID, channel) = ps7->id;
  }
}

void sim_ps7_read(struct sim_ps7* ps7, uint64_t address) {
  begin(ps7, 1U << AR, R);
  *ps7->gp0[ARADDR] = (uint32_t)address;
}

void sim_ps7_write(struct sim_ps7* ps7, uint64_t address, uint32_t value) {
  begin(ps7, 1U << AW | 1U << W, B);
  *ps7->gp0[AWADDR] = (uint32_t)address;
  *ps7->gp0[WDATA] = value;
}

bool sim_ps7_is_busy(const struct sim_ps7* ps7) { return ps7->to_await && !ps7->broken_rule; }

/* ---- One clock cycle ---- */

static void drive(struct sim_ps7* ps7, unsigned stalls) {
  for (unsigned channel = AR; channel <= W; channel++) {
    uint64_t* valid = pin(ps7, VALID, channel);
    *valid = (ps7->to_offer >> channel & 1) && (*valid || !(stalls >> channel & 1));
  }
  for (unsigned channel = R; channel <= B; channel++) {
    *pin(ps7, READY, channel) = !(stalls >> channel & 1);
  }
}

static const char* sample_answer(struct sim_ps7* ps7, enum channel channel) {
  if (!*pin(ps7, VALID, channel)) return NULL;
  if (ps7->to_offer || !(ps7->to_await >> channel & 1)) return "GP0 got an answer to no access";
  if (*pin(ps7, ID, channel) != ps7->id) return "an answer on GP0 has the wrong ID";
  if (*ps7->gp0[channel == R ? RRESP : BRESP]) return "an access on GP0 got an error";
  if (channel == R && !*ps7->gp0[RLAST]) return "the answer to a read on GP0 lacks RLAST";
  if (channel == R) ps7->read_value = (uint32_t)*ps7->gp0[RDATA];
  if (*pin(ps7, READY, channel)) ps7->to_await = 0;
  return NULL;
}

static const char* sample(struct sim_ps7* ps7) {
  const char* broken = sample_answer(ps7, R);
  if (!broken) broken = sample_answer(ps7, B);
  for (unsigned channel = AR; channel <= W; channel++) {
    if (*pin(ps7, VALID, channel) && *pin(ps7, READY, channel)) ps7->to_offer &= ~(1U << channel);
  }
  return broken;
}

void sim_ps7_tick(struct sim_ps7* ps7, uint64_t cycle, unsigned stalls) {
  if (ps7->broken_rule) return;
  drive(ps7, stalls);
  sim_acp_drive(&ps7->acp, cycle, stalls >> CHANNELS);
  ps7->ops->settle(ps7->circuit);
  ps7->broken_rule = sample(ps7);
  if (!ps7->broken_rule) ps7->broken_rule = sim_acp_sample(&ps7->acp, cycle);
  ps7->ops->clock(ps7->circuit);
}
