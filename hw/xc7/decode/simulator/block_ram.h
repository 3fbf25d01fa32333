#ifndef XC7_SIMULATOR_BLOCK_RAM_H
#define XC7_SIMULATOR_BLOCK_RAM_H

#include "layout.h"

/* A clock edge at both ports. `outputs` holds what each showed before it, and then after. */
void xc7_ram_clock(struct ram* ram, const uint64_t* words, uint64_t outputs[2]);

#endif
