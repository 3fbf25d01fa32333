/* A stand-in for every family's engine, so that the driver is tested without hardware tools. It
 * takes a whole request, in all its pieces, then answers it with the cpu backend's jobs. */
#ifndef PYNQKEM_TESTS_FAKE_FABRIC_H
#define PYNQKEM_TESTS_FAKE_FABRIC_H

#include <stddef.h>

#include "fabric.h"

extern const struct fabric_ops fake_fabric;

/* The checksum of job_format.h, a bit at a time. */
uint64_t plain_checksum(const uint64_t* beats, size_t count);

/* How every fake fabric departs from a good engine; all 0 for not at all. */
struct fake_quirks {
  unsigned missing_kind;
  unsigned other_family;
  int knows_only_version_1;
  int damages_before_summing; /* a bit of each output, which then passes the checksum */
  /* In the next response, these bits are flipped in the beat that lies so far from its end. */
  uint64_t flipped_bits;
  size_t flipped_beat_from_end;
  size_t extra_beats; /* at the end of the next response */
};
extern struct fake_quirks fake_quirks;

#endif
