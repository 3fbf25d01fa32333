#include "acp.h"

#include <stdio.h>

#include "common/bytes.h"

enum { BEAT_BYTES = 8, PAGE_BYTES = 4096, READ_CYCLES = 24, WRITE_CYCLES = 12, PATIENCE = 1000 };
enum { EIGHT_BYTES = 3, INCREMENTING = 1, OKAY = 0, SLVERR = 2 };
enum { BUFFERABLE = 1, CACHEABLE = 2, ALLOCATES = 12, SHARED = 1, NOT_SECURE = 2 };

enum { ID, ADDR, LEN, SIZE, BURST, LOCK, CACHE, PROT, USER };
enum { WID, WDATA, WSTRB, WLAST };
static const char* const address_fields[] = {"ID",   "ADDR",  "LEN",  "SIZE", "BURST",
                                             "LOCK", "CACHE", "PROT", "USER", NULL};
static const char* const data_fields[] = {"ID", "DATA", "STRB", "LAST", NULL};

/* ---- Ports ---- */

struct finder {
  const struct circuit_ops* ops;
  void* circuit;
  bool found_all;
};

static uint64_t* find(struct finder* finder, const char* channel, const char* signal) {
  char name[32];
  (void)snprintf(name, sizeof name, "SAXIACP%s%s", channel, signal);
  uint64_t* port = finder->ops->port(finder->circuit, name);
  if (!port) finder->found_all = false;
  return port;
}

static struct sim_acp_offer find_offer(struct finder* finder, const char* channel,
                                       const char* const* fields) {
  struct sim_acp_offer offer = {.valid = find(finder, channel, "VALID"),
                                .ready = find(finder, channel, "READY")};
  for (size_t i = 0; fields[i]; i++) offer.fields[i] = find(finder, channel, fields[i]);
  return offer;
}

static struct sim_acp_way find_way(struct finder* finder, const char* address, const char* answer) {
  return (struct sim_acp_way){
      .address = find_offer(finder, address, address_fields),
      .valid = find(finder, answer, "VALID"),
      .ready = find(finder, answer, "READY"),
      .id = find(finder, answer, "ID"),
      .response = find(finder, answer, "RESP"),
  };
}

bool sim_acp_init(struct sim_acp* acp, struct sim_dram* dram, const struct circuit_ops* ops,
                  void* circuit) {
  struct finder finder = {ops, circuit, true};
  *acp = (struct sim_acp){
      .dram = dram,
      .reads = find_way(&finder, "AR", "R"),
      .writes = find_way(&finder, "AW", "B"),
      .data = find_offer(&finder, "W", data_fields),
      .read_data = find(&finder, "R", "DATA"),
      .read_last = find(&finder, "R", "LAST"),
  };
  return finder.found_all;
}

/* ---- The slave's outputs ---- */

static struct sim_acp_burst* burst_at(struct sim_acp_way* way, unsigned number) {
  return &way->bursts[number % SIM_ACP_BURSTS];
}

static bool has_room(const struct sim_acp_way* way) {
  return way->accepted - way->answered < SIM_ACP_BURSTS;
}

static uint64_t next_response(struct sim_acp_way* way) {
  if (way->error_countdown == 0) return OKAY;
  return --way->error_countdown == 0 ? SLVERR : OKAY;
}

/* Offers the next answer, unless the last is still on offer. Returns its burst if it did. */
static struct sim_acp_burst* answer(struct sim_acp_way* way, uint64_t cycle, bool stalls) {
  struct sim_acp_burst* burst = burst_at(way, way->answered);
  if (way->refusals && *way->valid) return NULL;
  *way->valid = way->answered != way->moved && cycle >= burst->due && !stalls;
  *way->id = burst->id;
  *way->response = burst->response;
  return *way->valid ? burst : NULL;
}

void sim_acp_drive(struct sim_acp* acp, uint64_t cycle, unsigned stalls) {
  *acp->reads.address.ready = has_room(&acp->reads) && !(stalls & 1);
  *acp->writes.address.ready = has_room(&acp->writes) && !(stalls & 2);
  *acp->data.ready = acp->writes.moved != acp->writes.accepted && !(stalls & 4);
  answer(&acp->writes, cycle, stalls & 8);
  const struct sim_acp_burst* read = answer(&acp->reads, cycle, stalls & 16);
  if (!read) return;
  *acp->read_data = pqk_load64(read->cached ? read->cached : read->stored);
  *acp->read_last = read->beats == 1;
  *acp->reads.response = next_response(&acp->reads);
}

/* ---- The master's outputs ---- */

static bool is_steady(struct sim_acp_offer* offer) {
  bool steady = !offer->waiting || *offer->valid;
  for (size_t i = 0; *offer->valid && offer->fields[i]; i++) {
    if (offer->waiting && offer->offered[i] != *offer->fields[i]) steady = false;
    offer->offered[i] = *offer->fields[i];
  }
  offer->waiting = *offer->valid && !*offer->ready;
  return steady;
}

/* An access that does not look into both caches meets only DRAM. One that does sees what the
 * processor sees, and reaches DRAM too only if it is write-through. */
static const char* accept_burst(struct sim_acp* acp, struct sim_acp_way* way) {
  if (!*way->address.valid || !*way->address.ready) return NULL;
  const uint64_t* field = way->address.offered;
  const uint64_t beats = field[LEN] + 1;
  const size_t bytes = (size_t)beats * BEAT_BYTES;
  if (field[SIZE] != EIGHT_BYTES || field[BURST] != INCREMENTING || field[ADDR] % BEAT_BYTES) {
    return "a burst on the ACP is not of whole beats at rising addresses";
  }
  if (field[LOCK]) return "a burst on the ACP is locked or exclusive";
  if ((field[ADDR] % PAGE_BYTES) + bytes > PAGE_BYTES) return "a burst on the ACP crosses 4 KiB";
  uint8_t* stored = sim_dram_at(acp->dram, field[ADDR], bytes);
  if (!stored) return "a burst on the ACP goes outside the driver's buffers";
  const bool coherent = (field[USER] & SHARED) && (field[CACHE] & CACHEABLE) &&
                        (field[CACHE] & ALLOCATES) && !(field[PROT] & NOT_SECURE);
  *burst_at(way, way->accepted++) = (struct sim_acp_burst){
      .cached = coherent ? sim_dram_cached_at(acp->dram, field[ADDR], bytes) : NULL,
      .stored = coherent && (field[CACHE] & BUFFERABLE) ? NULL : stored,
      .id = field[ID],
      .beats = beats,
  };
  return NULL;
}

static void pass_beat(struct sim_acp* acp, struct sim_acp_burst* burst, uint64_t cycle) {
  if (burst->cached) burst->cached += BEAT_BYTES;
  if (burst->stored) burst->stored += BEAT_BYTES;
  burst->beats--;
  acp->last_beat = cycle;
}

static const char* sample_reads(struct sim_acp* acp, uint64_t cycle) {
  struct sim_acp_way* way = &acp->reads;
  way->refusals = *way->valid && !*way->ready ? way->refusals + 1 : 0;
  if (way->refusals > PATIENCE) return "read data are left on the ACP";
  if (*way->valid && *way->ready) {
    pass_beat(acp, burst_at(way, way->answered), cycle);
    if (*acp->read_last) way->answered++;
  }
  const char* broken = accept_burst(acp, way);
  if (way->moved != way->accepted) burst_at(way, way->moved++)->due = cycle + READ_CYCLES;
  return broken;
}

static const char* accept_data(struct sim_acp* acp, uint64_t cycle) {
  struct sim_acp_burst* burst = burst_at(&acp->writes, acp->writes.moved);
  const uint64_t* field = acp->data.offered;
  if (field[WSTRB] != 0xFF) return "a write on the ACP has a strobe clear";
  if (field[WID] != burst->id || field[WLAST] != (burst->beats == 1)) {
    return "the data of a write on the ACP do not match its burst";
  }
  burst->response |= next_response(&acp->writes);
  if (burst->cached) pqk_store64(burst->cached, field[WDATA]);
  if (burst->stored) pqk_store64(burst->stored, field[WDATA]);
  pass_beat(acp, burst, cycle);
  burst->due = cycle + WRITE_CYCLES;
  if (field[WLAST]) acp->writes.moved++;
  return NULL;
}

static const char* sample_writes(struct sim_acp* acp, uint64_t cycle) {
  struct sim_acp_way* way = &acp->writes;
  way->refusals = *way->valid && !*way->ready ? way->refusals + 1 : 0;
  acp->data_awaited = way->moved != way->accepted && !*acp->data.valid ? acp->data_awaited + 1 : 0;
  if (way->refusals > PATIENCE || acp->data_awaited > PATIENCE) {
    return "a write on the ACP is left unfinished";
  }
  if (*way->valid && *way->ready) way->answered++;
  const char* broken = *acp->data.valid && *acp->data.ready ? accept_data(acp, cycle) : NULL;
  return broken ? broken : accept_burst(acp, way);
}

const char* sim_acp_sample(struct sim_acp* acp, uint64_t cycle) {
  if (!is_steady(&acp->reads.address) || !is_steady(&acp->writes.address) ||
      !is_steady(&acp->data)) {
    return "an offer on the ACP changed before it was taken";
  }
  const char* broken = sample_reads(acp, cycle);
  return broken ? broken : sample_writes(acp, cycle);
}
