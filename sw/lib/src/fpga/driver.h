/* The backend that sends jobs to an engine, on a real board or a simulated one. */
#ifndef PYNQKEM_DRIVER_H
#define PYNQKEM_DRIVER_H

#include "common/backend.h"

/* Allocates all the DMA memory that the driver will ever use. Sets *backend only on success. */
PQK_CHECKED pqk_status pqk_driver_open(struct pqk_backend** backend, const pqk_device* device);

#endif
