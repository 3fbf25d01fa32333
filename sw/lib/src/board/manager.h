/* Linux's FPGA manager, as a witness to programs that load a design without taking a turn. */
#ifndef PYNQKEM_MANAGER_H
#define PYNQKEM_MANAGER_H

#include <stdbool.h>
#include <stdint.h>

/* A file to be closed, through which nothing can be written; -1 if there is no manager. */
int pqk_manager_open(void);

/* Changes whenever a design is loaded as PYNQ does it. 0 if there is no manager. */
uint64_t pqk_manager_stamp(int manager);

/* Tells in one system call that neither file has been written or removed. A watch that could not be
 * opened is -1, and always has news. */
int pqk_watch_open(int lock, int manager);
bool pqk_watch_has_news(int watch);

#endif
