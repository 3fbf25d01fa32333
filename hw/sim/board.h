/* A simulated Zynq around any fabric: DRAM behind a cache, an AXI DMA, a reset GPIO and a clock.
 *
 * Its timing is assumed, not measured. At first the DMA moves one beat a cycle each way and takes
 * 40 cycles to its first, a register access takes 15, and all else that the processor does takes
 * none. */
#ifndef PYNQKEM_SIM_BOARD_H
#define PYNQKEM_SIM_BOARD_H

#include "circuit.h"
#include "fabric.h"
#include "pynqkem.h"

struct sim_board;

/* Each strikes once. Those on a stream strike at a beat; "request" is the way into the fabric. */
enum sim_fault {
  SIM_NO_FAULT = 0,
  SIM_STUCK_ENGINE = 1, /* at a request beat, until the engine is reset */
  SIM_LOST_REQUEST_BEAT = 2,
  SIM_LOST_RESPONSE_BEAT = 3,
  SIM_EARLY_REQUEST_TLAST = 4,
  SIM_EARLY_RESPONSE_TLAST = 5,
  SIM_MISSING_REQUEST_TLAST = 6, /* at the end of the packet that has the beat */
  SIM_MISSING_RESPONSE_TLAST = 7,
  SIM_SEND_ERROR = 8,
  SIM_RECEIVE_ERROR = 9,
  SIM_FAILED_ALLOCATION = 10, /* at an allocation */
  SIM_REPROGRAMMED = 11 /* at a request beat: the DMA and the engine start afresh */,
  /* These leave the framing as it is, unless they happen to strike it. */
  SIM_FLIPPED_REQUEST_BIT = 12,
  SIM_FLIPPED_RESPONSE_BIT = 13,
  SIM_SWAPPED_REQUEST_BEATS = 14,  /* the beat and a later one of its packet */
  SIM_SWAPPED_RESPONSE_BEATS = 15, /* the beat and an earlier one */
  SIM_STALE_REQUEST_LINE = 16,     /* the 32 bytes around the beat are as they were when wiped */
  SIM_STALE_RESPONSE_LINE = 17
};

struct sim_pace {
  unsigned register_cycles, first_beat_cycles;
  unsigned send_permille, receive_permille; /* of a beat a cycle */
};

/* `waveform` names a VCD file to write, or is NULL. Returns NULL on failure. */
PQK_API struct sim_board* sim_board_open(const struct fabric_ops* fabric, const char* waveform);
/* A board whose fabric is a whole circuit, which brings its own DMA and reset bit. Of the faults,
 * only the two errors and the failed allocation can strike it. Returns NULL on failure. */
PQK_API struct sim_board* sim_board_open_circuit(const struct circuit_ops* circuit,
                                                 const char* path);
/* What the circuit has done that a real processor would not bear, or NULL. */
PQK_API const char* sim_board_broken_rule(const struct sim_board* board);
PQK_API void sim_board_close(struct sim_board* board);

/* The table for pqk_open_device, valid while the board is. */
PQK_API const pqk_device* sim_board_device(struct sim_board* board, size_t transfer_bytes);

PQK_API uint64_t sim_board_cycles(const struct sim_board* board);

/* These five are for a board around a fabric. The first makes its DMA coherent, or not. */
PQK_API void sim_board_share_caches(struct sim_board* board, int shares);
PQK_API void sim_board_set_pace(struct sim_board* board, const struct sim_pace* pace);
/* Time passes with no register access. */
PQK_API void sim_board_idle(struct sim_board* board, uint64_t cycles);
/* Whether a response is awaited, and has not ended. It takes no time to ask. */
PQK_API int sim_board_is_receiving(const struct sim_board* board);
/* The memory of the Verilog's simulator, as fabric.h has it. */
PQK_API const void* sim_board_engine_state(struct sim_board* board, size_t* bytes);

/* The processor's copies of later buffers lie back to back in this memory, which must hold them. */
PQK_API void sim_board_lend(struct sim_board* board, uint8_t* memory);

/* From now on each stream pauses in about this share of cycles, 0 to 90 percent. */
PQK_API void sim_board_stall(struct sim_board* board, unsigned percent, uint64_t seed);

/* The fault strikes once `after` more beats, or allocations, have passed unharmed. */
PQK_API void sim_board_inject(struct sim_board* board, enum sim_fault fault, uint64_t after);
/* The injected fault until it has struck, and then SIM_NO_FAULT. */
PQK_API enum sim_fault sim_board_pending_fault(const struct sim_board* board);

/* Puts another engine behind the DMA, which runs on, as after someone else's overlay and jobs.
 * Returns 0, or -1 and changes nothing. */
PQK_API int sim_board_swap_engine(struct sim_board* board, const struct fabric_ops* fabric);

/* The DMA memory in use, and how many of its bytes are not 0 in the cache or in DRAM. */
PQK_API size_t sim_board_allocated_bytes(const struct sim_board* board);
PQK_API size_t sim_board_nonzero_bytes(const struct sim_board* board);

#endif
