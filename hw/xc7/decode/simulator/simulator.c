/* Runs a circuit file. Only what has changed costs time: a net that toggles flips its readers'
 * copies and marks them as stale, and stale gates are looked up in the order of their groups. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "block_ram.h"
#include "circuit.h"
#include "layout.h"

struct circuit {
  struct header header;
  /* The rest of the file, and its parts. */
  uint64_t* initial;
  uint64_t* tables;
  struct ram* rams;
  struct port* ports;
  struct lut_write* lut_writes;
  uint32_t* first_reader;
  uint32_t* readers;

  uint64_t* words;    /* the slots */
  uint64_t* stale;    /* a bit for each slot */
  uint64_t* values;   /* by group */
  uint64_t* next;     /* by group: the value after a clock edge */
  struct port* feeds; /* the ports that have a group */
  uint32_t feed_count;
};

static void drive(struct circuit* circuit, uint32_t group, uint64_t value) {
  uint8_t* slots = (uint8_t*)circuit->words;
  uint64_t* stale = circuit->stale;
  const uint32_t* readers = circuit->readers;
  const uint32_t* first = circuit->first_reader + (size_t)64 * group;
  uint64_t toggled = circuit->values[group] ^ value;
  circuit->values[group] = value;
  for (; toggled; toggled &= toggled - 1) {
    int net = __builtin_ctzll(toggled);
    for (uint32_t at = first[net], end = first[net + 1]; at < end; at++) {
      uint32_t bit = readers[at];
      slots[bit / 8] ^= (uint8_t)(1U << bit % 8);
      stale[bit / 512] |= UINT64_C(1) << bit / 8 % 64;
    }
  }
}

/* The group's value with its stale members looked up. Flip-flops also read their `state`. */
static inline uint64_t look_up(struct circuit* circuit, uint32_t group, uint64_t state) {
  const uint8_t* slots = (const uint8_t*)circuit->words + (size_t)64 * group;
  const uint64_t* tables = circuit->tables + (size_t)64 * group;
  uint64_t stale = circuit->stale[group];
  uint64_t value = circuit->values[group] & ~stale;
  circuit->stale[group] = 0;
  for (; stale; stale &= stale - 1) {
    int net = __builtin_ctzll(stale);
    value |= (tables[net] >> ((slots[net] | (state >> net & 1) << 3) % 64) & 1) << net;
  }
  return value;
}

static void settle(void* opaque) {
  struct circuit* circuit = opaque;
  for (uint32_t at = 0; at < circuit->feed_count; at++) {
    drive(circuit, circuit->feeds[at].group, circuit->words[circuit->feeds[at].word]);
  }
  for (uint32_t group = circuit->header.flop_groups; group < circuit->header.logic_groups;
       group++) {
    if (circuit->stale[group]) drive(circuit, group, look_up(circuit, group, 0));
  }
}

static void write_luts(struct circuit* circuit) {
  for (uint32_t at = 0; at < circuit->header.lut_writes; at++) {
    struct lut_write write = circuit->lut_writes[at];
    uint64_t pins = circuit->words[write.word];
    if (!(pins >> 6 & 1)) continue;
    uint64_t* table = &circuit->tables[write.gate];
    *table = (*table & ~(UINT64_C(1) << pins % 32)) | (pins >> 5 & 1) << pins % 32;
    circuit->stale[write.gate / 64] |= UINT64_C(1) << write.gate % 64;
  }
}

/* Everything samples its inputs before anything changes its outputs. */
static void clock_edge(void* opaque) {
  struct circuit* circuit = opaque;
  const struct header* header = &circuit->header;
  write_luts(circuit);
  for (uint32_t group = 0; group < header->flop_groups; group++) {
    circuit->next[group] = look_up(circuit, group, circuit->values[group]);
  }
  for (struct ram* ram = circuit->rams; ram < circuit->rams + header->rams; ram++) {
    uint32_t a = ram->ports[0].group, b = ram->ports[1].group;
    uint64_t outputs[2] = {circuit->values[a], circuit->values[b]};
    xc7_ram_clock(ram, circuit->words, outputs);
    circuit->next[a] = outputs[0];
    circuit->next[b] = outputs[1];
  }
  for (uint32_t group = 0; group < header->flop_groups; group++) {
    drive(circuit, group, circuit->next[group]);
  }
  for (uint32_t at = 0; at < 2 * header->rams; at++) {
    uint32_t group = circuit->rams[at / 2].ports[at % 2].group;
    drive(circuit, group, circuit->next[group]);
  }
}

static uint64_t* find_port(void* opaque, const char* name) {
  struct circuit* circuit = opaque;
  for (uint32_t at = 0; at < circuit->header.ports; at++) {
    const struct port* port = &circuit->ports[at];
    if (strncmp(port->name, name, sizeof port->name) == 0) return &circuit->words[port->word];
  }
  return NULL;
}

static void close_circuit(void* opaque) {
  struct circuit* circuit = opaque;
  if (!circuit) return;
  void* arrays[] = {circuit->initial,    circuit->tables,       circuit->rams,    circuit->ports,
                    circuit->lut_writes, circuit->first_reader, circuit->readers, circuit->words,
                    circuit->stale,      circuit->values,       circuit->next,    circuit->feeds};
  for (size_t at = 0; at < sizeof arrays / sizeof *arrays; at++) free(arrays[at]);
  free(circuit);
}

/* The file's next array, or with no file an array of zeros. A failure clears `ok`. */
static void* array(FILE* file, size_t count, size_t size, bool* ok) {
  void* items = *ok ? calloc(count + 1, size) : NULL;
  *ok = items && (!file || fread(items, size, count, file) == count);
  return items;
}

/* The file comes from our own decoder, so its indices are trusted once its size is right. */
static bool load(struct circuit* circuit, FILE* file) {
  const struct header* header = &circuit->header;
  bool ok = fread(&circuit->header, sizeof *header, 1, file) == 1 &&
            memcmp(header->magic, MAGIC, sizeof header->magic) == 0;
  circuit->initial = array(file, header->groups, sizeof(uint64_t), &ok);
  circuit->tables = array(file, (size_t)64 * header->logic_groups, sizeof(uint64_t), &ok);
  circuit->rams = array(file, header->rams, sizeof(struct ram), &ok);
  circuit->ports = array(file, header->ports, sizeof(struct port), &ok);
  circuit->lut_writes = array(file, header->lut_writes, sizeof(struct lut_write), &ok);
  circuit->first_reader = array(file, (size_t)64 * header->groups + 1, sizeof(uint32_t), &ok);
  circuit->readers = array(file, header->readers, sizeof(uint32_t), &ok);
  circuit->words = array(NULL, header->words, sizeof(uint64_t), &ok);
  circuit->stale = array(NULL, header->words / 8 + 1, sizeof(uint64_t), &ok);
  circuit->values = array(NULL, header->groups, sizeof(uint64_t), &ok);
  circuit->next = array(NULL, header->groups, sizeof(uint64_t), &ok);
  circuit->feeds = array(NULL, header->ports, sizeof(struct port), &ok);
  return ok && fgetc(file) == EOF;
}

static void* open_circuit(const char* path) {
  FILE* file = fopen(path, "rb");
  if (!file) return NULL;
  struct circuit* circuit = calloc(1, sizeof *circuit);
  bool loaded = circuit && load(circuit, file);
  if (fclose(file) != 0 || !loaded) {
    close_circuit(circuit);
    return NULL;
  }
  for (uint32_t at = 0; at < circuit->header.ports; at++) {
    struct port port = circuit->ports[at];
    if (port.group != NO_GROUP) circuit->feeds[circuit->feed_count++] = port;
  }
  memset(circuit->stale, 0xFF, circuit->header.logic_groups * sizeof *circuit->stale);
  for (uint32_t group = 0; group < circuit->header.groups; group++) {
    drive(circuit, group, circuit->initial[group]);
  }
  return circuit;
}

__attribute__((visibility("default"))) const struct circuit_ops* xc7_circuit(void) {
  static const struct circuit_ops ops = {open_circuit, close_circuit, find_port, settle,
                                         clock_edge};
  return &ops;
}
