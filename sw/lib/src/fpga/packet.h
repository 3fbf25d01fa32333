/* Writing requests and reading responses, in the format of job_format.h. */
#ifndef PYNQKEM_PACKET_H
#define PYNQKEM_PACKET_H

#include "common/backend.h"

/* The jobs of a run that travel in one request and one response. An index counts from `first`. */
struct pqk_transfer {
  const struct pqk_jobs* jobs;
  size_t job_bytes, result_bytes; /* of each, with its framing */
  size_t first, count;
  uint16_t sequence;
  uint8_t version;
};

/* As yet with none of the jobs. */
struct pqk_transfer pqk_transfer_of(const struct pqk_jobs* jobs, int version);

/* The most jobs that a piece of a request, or a response, holds in so many bytes. */
size_t pqk_piece_capacity(const struct pqk_transfer* transfer, size_t bytes);
size_t pqk_response_capacity(const struct pqk_transfer* transfer, size_t bytes);

size_t pqk_response_bytes(const struct pqk_transfer* transfer);

/* Writes the piece of the request that has these jobs, and gives its length. */
size_t pqk_piece_write(const struct pqk_transfer* transfer, size_t index, size_t count,
                       uint8_t* piece);

/* Whether a job's receipt is there, in a response that may still be arriving. */
bool pqk_has_receipt(const struct pqk_transfer* transfer, const uint8_t* response, size_t index);

/* Whether a job's output has its checksum. In version 1 it always counts as whole. */
bool pqk_is_whole(const struct pqk_transfer* transfer, const uint8_t* response, size_t index);

/* Checks the trailer, the length, and the jobs from `index` on. `bytes` is at most
 * pqk_response_bytes(). */
PQK_CHECKED pqk_status pqk_response_check(const struct pqk_transfer* transfer,
                                          const uint8_t* response, size_t bytes, size_t index);

/* The status in a response that is one trailer with the transfer's sequence; else -1. */
int pqk_answer_of(const struct pqk_transfer* transfer, const uint8_t* response, size_t bytes);

/* Hands on the outputs of jobs that have been checked. */
void pqk_response_read(const struct pqk_transfer* transfer, const uint8_t* response, size_t index,
                       size_t count);

#endif
