/* The backend of a real board: the shared driver on XRT's buffers and /dev/mem. */
#ifndef PYNQKEM_BOARD_BACKEND_H
#define PYNQKEM_BOARD_BACKEND_H

#include "common/backend.h"
#include "pynqkem_board.h"

struct pqk_board_request {
  const pqk_site* site;  /* NULL for that of the loaded overlay */
  const char* overlay;   /* the one to suggest if none is loaded */
  size_t transfer_bytes; /* as in pqk_device */
  pqk_loaded* loaded;    /* takes what the fabric holds */
};

/* A pqk_backend_opener, whose argument is a pqk_board_request. */
PQK_CHECKED pqk_status pqk_board_open(struct pqk_backend** backend, const void* argument);

#endif
