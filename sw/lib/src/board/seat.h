/* A process's seat at a lock file, which all its threads share. Whoever holds the file's flock has
 * the turn. But for opening and closing, a seat is used by the thread that has or takes the turn.
 */
#ifndef PYNQKEM_SEAT_H
#define PYNQKEM_SEAT_H

#include <pthread.h>
#include <stdbool.h>

#include "board/lock_file.h"

enum { PQK_PATH_BYTES = 4096 };

/* What the DMA and the engine need before they are used. */
enum pqk_unrest { PQK_AT_REST, PQK_NEEDS_RESET, PQK_NEEDS_WIPE };

struct pqk_waiter;

struct pqk_seat {
  /* Under pqk_seats_lock. */
  struct pqk_seat* next;
  size_t users;
  const pqk_user* _Atomic holder;
  struct pqk_waiter* waiters;

  int lock, queue; /* both open, or both closed */
  int manager, watch;
  bool is_locked;
  bool has_record;    /* `record` is that of the file, unless `watch` has news */
  bool nobody_waits;  /* as seen late in the latest turn */
  uint64_t readings;  /* how often `record` may have changed */
  uint64_t identity;  /* drawn whenever the files are opened; never 0 */
  uint64_t last_user; /* the serial number of this process's user who had the latest turn, or 0 */
  enum pqk_unrest unrest;
  struct pqk_record blank, record;
  char lock_path[PQK_PATH_BYTES], queue_path[PQK_PATH_BYTES];
};

/* A fork waits for this lock. Its child starts with no turn and no open file. */
void pqk_seats_lock(void);
void pqk_seats_unlock(void);
int pqk_seats_wait(pthread_cond_t* condition, const struct timespec* end);

/* A number that is not the same in a process and its forked child. */
unsigned pqk_forks(void);

PQK_CHECKED pqk_status pqk_seat_open(struct pqk_seat** seat);
void pqk_seat_close(struct pqk_seat* seat);

/* Waits for other processes, and brings the record up to date. `limit` is for the message. */
PQK_CHECKED pqk_status pqk_seat_take(struct pqk_seat* seat, uint32_t milliseconds, uint32_t limit);
void pqk_seat_leave(struct pqk_seat* seat);

/* Whether another process is next in line. */
bool pqk_seat_is_wanted(struct pqk_seat* seat);

PQK_CHECKED pqk_status pqk_seat_record(struct pqk_seat* seat, const pqk_loaded* loaded);

#endif
