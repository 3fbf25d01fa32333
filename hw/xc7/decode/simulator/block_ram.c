/* A RAMB18E1 up to its output latches (UG473). Where the guide promises nothing about a collision,
 * the bits are inverted, so that a design which relies on them goes wrong. */
#include "block_ram.h"

enum { ADDRESS = (1 << 14) - 1, ENABLE = 1 << 14, RESET = 1 << 15, PARITY = 32 };

static uint64_t ones(uint32_t count) { return (UINT64_C(1) << count) - 1; }

/* Moves a word of so many data bits to its place in a row. */
static uint64_t spread(uint64_t word, uint32_t bits, uint32_t address) {
  uint32_t at = address % 32 & ~(bits - 1);
  return (word & ones(bits)) << at | (word >> PARITY & ones(bits / 8)) << (PARITY + at / 8);
}

static uint64_t gather(uint64_t row, uint32_t bits, uint32_t address) {
  uint32_t at = address % 32 & ~(bits - 1);
  return (row >> at & ones(bits)) | (row >> (PARITY + at / 8) & ones(bits / 8)) << PARITY;
}

struct access {
  uint64_t control;
  uint32_t address;
  uint64_t* row;
  uint64_t before;
  uint64_t written; /* a mask */
  uint64_t data;
};

static struct access begin(struct ram* ram, const struct ram_port* port, const uint64_t* words) {
  struct access access = {.control = words[port->control]};
  access.address = access.control & ADDRESS;
  access.row = &ram->rows[access.address / 32];
  access.before = *access.row;
  if (access.control & ENABLE) {
    access.written = spread(words[port->write_mask], port->write_bits, access.address);
    access.data = spread(words[port->data], port->write_bits, access.address) & access.written;
  }
  return access;
}

void xc7_ram_clock(struct ram* ram, const uint64_t* words, uint64_t outputs[2]) {
  struct access both[2] = {begin(ram, &ram->ports[0], words), begin(ram, &ram->ports[1], words)};
  for (int side = 0; side < 2; side++) {
    const struct ram_port* port = &ram->ports[side];
    const struct access* own = &both[side];
    const struct access* other = &both[1 - side];
    if (!(own->control & ENABLE)) continue;

    uint64_t shared = own->row == other->row ? other->written : 0;
    uint64_t disputed = shared & own->written & (own->data ^ other->data);
    /* Of two different bits, 0 is kept at one address and 1 at the next: neither port wins. */
    uint64_t kept = own->address / 32 % 2 ? disputed : 0;
    *own->row = (*own->row & ~own->written) | (own->data & ~disputed) | kept;

    uint64_t seen = own->before;
    if (port->mode == WRITE_FIRST) seen = (seen & ~own->written) | own->data;
    if (ram->ports[1 - side].spoils_reads) seen ^= shared;
    if (own->control & RESET) {
      outputs[side] = port->reset_value;
    } else if (!own->written || port->mode != NO_CHANGE) {
      outputs[side] = gather(seen, port->read_bits, own->address);
    }
  }
}
