/* Writing requests and reading responses, in the format of job_format.h. */
#ifndef PYNQKEM_PACKET_H
#define PYNQKEM_PACKET_H

#include "common/backend.h"

/* The jobs of a run that travel in one request and one response. */
struct pqk_transfer {
  const struct pqk_jobs* jobs;
  size_t first, count;
  uint16_t sequence;
};

/* The most of these jobs that one transfer holds if neither packet may exceed `bytes`. */
size_t pqk_packet_capacity(const struct pqk_jobs* jobs, size_t bytes);

size_t pqk_request_bytes(const struct pqk_transfer* transfer);
size_t pqk_response_bytes(const struct pqk_transfer* transfer);

void pqk_request_write(const struct pqk_transfer* transfer, uint8_t* request);

/* Checks the trailer, the length and every receipt. `bytes` is at most pqk_response_bytes(). */
PQK_CHECKED pqk_status pqk_response_check(const struct pqk_transfer* transfer,
                                          const uint8_t* response, size_t bytes);

/* Copies a checked response to the jobs' outputs. */
void pqk_response_read(const struct pqk_transfer* transfer, const uint8_t* response);

#endif
