#include "board/system.h"
/* The rest follow it. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "board/manager.h"
#include "board/seat.h"
#include "common/error.h"
#include "common/secret.h"

/* In microseconds. flock has no deadline, so a wait is a poll. */
enum { MICROSECOND_HZ = 1000000, POLL_PERIOD = 200, PATIENCE = 50000 };
enum { CLOSED = -1 };

/* ---- The files, which a forked child must not keep ---- */

/* A child that kept them would share its parent's turns, and prolong one past the parent's death.
 */
static struct pqk_seat* seats;
static pthread_mutex_t seats_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_watch = PTHREAD_ONCE_INIT;
static bool forks_are_watched;
static unsigned forks;

void pqk_seats_lock(void) { (void)pthread_mutex_lock(&seats_mutex); }
void pqk_seats_unlock(void) { (void)pthread_mutex_unlock(&seats_mutex); }
unsigned pqk_forks(void) { return forks; }

int pqk_seats_wait(pthread_cond_t* condition, const struct timespec* end) {
  return pthread_cond_timedwait(condition, &seats_mutex, end);
}

static void close_file(int* file) {
  if (*file != CLOSED) (void)close(*file);
  *file = CLOSED;
}

static void close_files(struct pqk_seat* seat) {
  close_file(&seat->lock);
  close_file(&seat->queue);
  close_file(&seat->watch);
  seat->is_locked = seat->has_record = seat->nobody_waits = false;
}

static void close_files_in_child(void) {
  for (struct pqk_seat* seat = seats; seat; seat = seat->next) {
    close_files(seat);
    seat->holder = NULL;
    seat->waiters = NULL;
  }
  forks++;
  pqk_seats_unlock();
}

static void watch_forks(void) {
  forks_are_watched = pthread_atfork(pqk_seats_lock, pqk_seats_unlock, close_files_in_child) == 0;
}

/* Under the lock. */
static pqk_status reopen_files(struct pqk_seat* seat) {
  pqk_status status = pqk_random((uint8_t*)&seat->identity, sizeof seat->identity);
  seat->identity |= 1;
  close_files(seat);
  if (status == PQK_OK) status = pqk_lock_file_open(seat->lock_path, &seat->lock);
  if (status == PQK_OK) status = pqk_lock_file_open(seat->queue_path, &seat->queue);
  if (status != PQK_OK) {
    close_files(seat);
    return status;
  }
  seat->watch = pqk_watch_open(seat->lock, seat->manager);
  return PQK_OK;
}

/* ---- Seats ---- */

static void free_seat(struct pqk_seat* seat) {
  close_files(seat);
  close_file(&seat->manager);
  free(seat);
}

static pqk_status add_seat(const char* path) {
  struct pqk_seat* seat = forks_are_watched ? calloc(1, sizeof *seat) : NULL;
  if (!seat) return pqk_fail(PQK_ERROR_MEMORY, "out of memory");
  seat->lock = seat->queue = seat->watch = CLOSED;
  seat->manager = pqk_manager_open();
  seat->blank = pqk_record_blank();
  (void)snprintf(seat->lock_path, PQK_PATH_BYTES, "%s", path);
  (void)snprintf(seat->queue_path, PQK_PATH_BYTES, "%s.queue", path);
  const pqk_status status = reopen_files(seat);
  if (status != PQK_OK) {
    free_seat(seat);
    return status;
  }
  seat->next = seats;
  seats = seat;
  return PQK_OK;
}

pqk_status pqk_seat_open(struct pqk_seat** result) {
  const char* path = pqk_lock_path();
  if (!path) return PQK_ERROR_DEVICE;
  if (*path != '/' || strlen(path) + sizeof ".queue" > PQK_PATH_BYTES) {
    return pqk_fail(PQK_ERROR_DEVICE, "PYNQKEM_LOCK must be an absolute path, not %.200s", path);
  }
  (void)pthread_once(&fork_watch, watch_forks);
  pqk_seats_lock();
  struct pqk_seat* seat = seats;
  while (seat && strcmp(seat->lock_path, path) != 0) seat = seat->next;
  const pqk_status status = seat ? PQK_OK : add_seat(path);
  if (status == PQK_OK) {
    *result = seat ? seat : seats;
    (*result)->users++;
  }
  pqk_seats_unlock();
  return status;
}

void pqk_seat_close(struct pqk_seat* seat) {
  pqk_seats_lock();
  if (--seat->users == 0) {
    struct pqk_seat** link = &seats;
    while (*link != seat) link = &(*link)->next;
    *link = seat->next;
    free_seat(seat);
  }
  pqk_seats_unlock();
}

/* ---- Turns among processes ---- */

static bool try_lock(int file) { return flock(file, LOCK_EX | LOCK_NB) == 0; }

/* The next in line holds the queue file, so a process that has just had a turn cannot snatch
 * another. The others defer for a while only, since the next may have been stopped by Ctrl-Z. */
static bool wait_for_lock(const struct pqk_seat* seat, uint32_t milliseconds) {
  if (seat->nobody_waits && try_lock(seat->lock)) return true;
  const uint64_t start = pqk_ticks(MICROSECOND_HZ);
  bool is_next = false;
  bool locked = false;
  for (bool late = false; !locked && !late;) {
    const uint64_t waited = pqk_ticks(MICROSECOND_HZ) - start;
    late = waited >= (uint64_t)milliseconds * 1000;
    is_next = is_next || try_lock(seat->queue);
    locked = (is_next || late || waited > PATIENCE) && try_lock(seat->lock);
    if (!locked && !late) (void)nanosleep(&(struct timespec){0, POLL_PERIOD * 1000L}, NULL);
  }
  if (is_next) (void)flock(seat->queue, LOCK_UN);
  return locked;
}

bool pqk_seat_is_wanted(struct pqk_seat* seat) {
  seat->nobody_waits = try_lock(seat->queue);
  if (seat->nobody_waits) (void)flock(seat->queue, LOCK_UN);
  return !seat->nobody_waits;
}

static bool was_removed(int file) {
  struct stat about;
  return file != CLOSED && fstat(file, &about) == 0 && about.st_nlink == 0;
}

/* If the fabric has been programmed since the record was made, the record is void. */
static void check_for_programming(struct pqk_seat* seat) {
  struct pqk_record* record = &seat->record;
  const uint64_t stamp = pqk_manager_stamp(seat->manager);
  if (stamp == record->programmed_at) return;
  record->programmed_at = stamp;
  record->generation++;
  record->loaded = seat->blank.loaded;
  record->last_user = 0;
}

/* It is signed at the start, so that the next process knows of this turn even if it ends in death.
 */
static pqk_status read_and_sign(struct pqk_seat* seat) {
  struct pqk_record* record = &seat->record;
  seat->readings++;
  const pqk_status status = pqk_record_read(seat->lock, seat->lock_path, &seat->blank, record);
  if (status != PQK_OK) return status;
  check_for_programming(seat);
  if (record->last_user == seat->identity) return PQK_OK;
  record->last_user = seat->identity;
  seat->last_user = 0;
  seat->unrest = PQK_NEEDS_WIPE;
  return pqk_record_write(seat->lock, seat->lock_path, record);
}

pqk_status pqk_seat_take(struct pqk_seat* seat, uint32_t milliseconds, uint32_t limit) {
  /* If the file was removed, newcomers meet at its successor, and so must this process. */
  for (bool reopens = seat->lock == CLOSED;; reopens = true) {
    if (reopens) {
      pqk_seats_lock();
      const pqk_status status = reopen_files(seat);
      pqk_seats_unlock();
      if (status != PQK_OK) return status;
    }
    if (!seat->is_locked) seat->is_locked = wait_for_lock(seat, milliseconds);
    seat->nobody_waits = false;
    if (!seat->is_locked) {
      return pqk_fail(PQK_ERROR_DEVICE,
                      "the fabric is still taken after %" PRIu32
                      " ms: resume or end the program that holds %s (`lslocks` names it)",
                      limit, seat->lock_path);
    }
    if (!pqk_watch_has_news(seat->watch) && seat->has_record) return PQK_OK;
    if (!was_removed(seat->lock)) break;
  }
  const pqk_status status = read_and_sign(seat);
  seat->has_record = status == PQK_OK;
  return status;
}

void pqk_seat_leave(struct pqk_seat* seat) {
  if (seat->is_locked) (void)flock(seat->lock, LOCK_UN);
  seat->is_locked = false;
}

pqk_status pqk_seat_record(struct pqk_seat* seat, const pqk_loaded* loaded) {
  struct pqk_record* record = &seat->record;
  /* The same bitstream again says only that its clock was checked. */
  if (!*loaded->overlay || strcmp(loaded->bitstream_sha256, record->loaded.bitstream_sha256) != 0) {
    record->generation++;
  }
  check_for_programming(seat);
  seat->readings++;
  record->loaded = *loaded;
  record->last_user = seat->identity;
  seat->has_record = false;
  return pqk_record_write(seat->lock, seat->lock_path, record);
}
