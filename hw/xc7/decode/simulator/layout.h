/* A circuit file, as circuit_file.py writes it: little-endian, the header and then its arrays.
 *
 * Nets come in groups of 64, whose values share a word. The first groups are flip-flops. Gates
 * follow, and read only flip-flops, ports and gates of earlier groups. The rest are ports.
 *
 * Whatever reads a net keeps its own copy, as a bit in an array of bytes, the slots. Slot n has the
 * inputs of flip-flop or gate n, so it is the index into that one's table. Later slots are taken
 * eight at a time, as words, by the ports. */
#ifndef XC7_SIMULATOR_LAYOUT_H
#define XC7_SIMULATOR_LAYOUT_H

#include <stdint.h>

#define MAGIC "xc7circ1" /* ends in the format's version */
#define NO_GROUP UINT32_MAX

struct header {
  char magic[8];
  uint32_t flop_groups;
  uint32_t logic_groups; /* flip-flops and gates */
  uint32_t groups;
  uint32_t words; /* of slots */
  uint32_t rams;
  uint32_t ports;
  uint32_t lut_writes;
  uint32_t readers;
  /* uint64_t initial[groups];
   * uint64_t tables[64 * logic_groups];       a flip-flop's own state is its fourth input
   * struct ram rams[];
   * struct port ports[];
   * struct lut_write lut_writes[];
   * uint32_t first_reader[64 * groups + 1];   for each net, where its readers start
   * uint32_t readers[];                       each the number of a bit of the slots */
};

enum write_mode { WRITE_FIRST, READ_FIRST, NO_CHANGE };

struct ram_port {
  uint64_t reset_value;
  uint32_t control; /* the word with 14 address bits, the enable and the reset */
  uint32_t data;
  uint32_t write_mask;
  uint32_t group; /* of the output */
  uint32_t read_bits;
  uint32_t write_bits;
  uint32_t mode;
  uint32_t spoils_reads;
};

/* Here and at the ports, a word has its data in bits 0 to 31 and its parity bits from 32. */
struct ram {
  uint64_t rows[512];
  struct ram_port ports[2];
};

/* Of the processor. An output that the circuit reads is copied from its word to its group. */
struct port {
  char name[32];
  uint32_t word;
  uint32_t group;
};

struct lut_write {
  uint32_t gate;
  uint32_t word; /* with 5 address bits, the data and the enable */
};

#endif
