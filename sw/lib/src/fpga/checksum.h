/* The checksum of job_format.h. It takes the same instructions for any data. */
#ifndef PYNQKEM_CHECKSUM_H
#define PYNQKEM_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

uint64_t pqk_checksum(const uint8_t* beats, size_t count);

#endif
