/* Turns at the fabric. A process's threads queue here, and the first of them then takes the
 * process's seat at the lock file. */
#include "board/system.h"
/* The rest follow it. */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "board/turns.h"
#include "common/error.h"

enum { MILLISECOND_HZ = 1000, MICROSECOND_HZ = 1000000, NANOSECOND_HZ = 1000000000 };

/* Waking a thread takes as long as a short call. So for this long, a thread that is running may
 * overtake the first in line. */
enum { OVERTAKING_MICROSECONDS = 1000 };

struct pqk_waiter {
  struct pqk_waiter* next;
  const pqk_user* user;
  pthread_cond_t called;
  uint64_t first_since; /* in microseconds; 0 until a turn has ended with it first in line */
};

pqk_status pqk_user_open(pqk_user** result) {
  static _Atomic unsigned long serials;
  if (!result) return pqk_fail(PQK_ERROR_ARGUMENT, "the place for the pqk_user is NULL");
  *result = NULL;
  pqk_user* user = calloc(1, sizeof *user);
  if (!user) return pqk_fail(PQK_ERROR_MEMORY, "out of memory");
  user->serial = ++serials;
  const pqk_status status = pqk_seat_open(&user->seat);
  if (status == PQK_OK) {
    *result = user;
  } else {
    free(user);
  }
  return status;
}

void pqk_user_close(pqk_user* user) {
  if (!user) return;
  pqk_turn_end(user);
  pqk_seat_close(user->seat);
  free(user);
}

/* Under the lock. Gives the milliseconds that are left. */
static uint32_t wait_in_line(pqk_user* user, uint32_t milliseconds) {
  struct pqk_seat* seat = user->seat;
  struct pqk_waiter waiter = {.user = user};
  clockid_t clock = CLOCK_REALTIME;
  pthread_condattr_t attributes;
  (void)pthread_condattr_init(&attributes);
#ifdef __linux__
  /* A board has no battery, so its date jumps when it finds a network. */
  (void)pthread_condattr_setclock(&attributes, clock = CLOCK_MONOTONIC);
#endif
  (void)pthread_cond_init(&waiter.called, &attributes);
  (void)pthread_condattr_destroy(&attributes);

  const uint64_t start = pqk_ticks(MILLISECOND_HZ);
  struct timespec end = {0};
  (void)clock_gettime(clock, &end);
  end.tv_nsec += (long)(milliseconds % MILLISECOND_HZ) * (NANOSECOND_HZ / MILLISECOND_HZ);
  end.tv_sec += (milliseconds / MILLISECOND_HZ) + (end.tv_nsec >= NANOSECOND_HZ);
  if (end.tv_nsec >= NANOSECOND_HZ) end.tv_nsec -= NANOSECOND_HZ;

  struct pqk_waiter** link = &seat->waiters;
  while (*link) link = &(*link)->next;
  *link = &waiter;
  for (bool late = false; !pqk_has_turn(user) && !late;) {
    late = pqk_seats_wait(&waiter.called, &end) == ETIMEDOUT;
    if (!seat->holder) seat->holder = user;
  }
  for (link = &seat->waiters; *link != &waiter;) link = &(*link)->next;
  *link = waiter.next;
  (void)pthread_cond_destroy(&waiter.called);

  const uint64_t waited = pqk_ticks(MILLISECOND_HZ) - start;
  /* NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): the waiter has left the list. */
  return waited < milliseconds ? milliseconds - (uint32_t)waited : 0;
}

pqk_status pqk_turn_begin(pqk_user* user, uint32_t milliseconds, pqk_loaded* loaded,
                          int* disturbed) {
  if (!user || !loaded || !disturbed) return pqk_fail(PQK_ERROR_ARGUMENT, "an argument is NULL");
  if (pqk_has_turn(user)) return pqk_fail(PQK_ERROR_ARGUMENT, "this user already has the turn");
  struct pqk_seat* seat = user->seat;
  uint32_t left = milliseconds;
  pqk_seats_lock();
  if (seat->holder) {
    left = wait_in_line(user, milliseconds);
  } else {
    seat->holder = user;
  }
  const bool is_first = pqk_has_turn(user);
  pqk_seats_unlock();

  pqk_status status = PQK_ERROR_DEVICE;
  if (is_first) {
    status = pqk_seat_take(seat, left, milliseconds);
  } else {
    (void)pqk_fail(status, "the fabric is still taken after %" PRIu32 " ms, within this process",
                   milliseconds);
  }
  if (status != PQK_OK) {
    pqk_turn_end(user);
    *loaded = (pqk_loaded){0};
    *disturbed = 1;
    return status;
  }
  *loaded = seat->record.loaded;
  *disturbed = seat->last_user != user->serial;
  seat->last_user = user->serial;
  /* Only the library's own driver knows in what state it leaves the engine. */
  user->unrest = seat->unrest;
  if (seat->unrest == PQK_AT_REST) seat->unrest = PQK_NEEDS_RESET;
  return PQK_OK;
}

pqk_status pqk_turn_record(pqk_user* user, const pqk_loaded* loaded) {
  if (!user || !loaded) return pqk_fail(PQK_ERROR_ARGUMENT, "an argument is NULL");
  if (!pqk_has_turn(user)) return pqk_fail(PQK_ERROR_ARGUMENT, "this user does not have the turn");
  const pqk_status status = pqk_loaded_check(loaded);
  if (status != PQK_OK) return status;
  if (user->unrest == PQK_AT_REST) user->unrest = user->seat->unrest = PQK_NEEDS_RESET;
  return pqk_seat_record(user->seat, loaded);
}

/* The flock goes on to the next thread with the turn, unless another process may want it. */
void pqk_turn_end(pqk_user* user) {
  if (!user || !pqk_has_turn(user)) return;
  struct pqk_seat* seat = user->seat;
  pqk_seats_lock();
  struct pqk_waiter* next = seat->waiters;
  if (!next || !seat->nobody_waits) pqk_seat_leave(seat);
  seat->holder = NULL;
  if (next) {
    const uint64_t now = pqk_ticks(MICROSECOND_HZ);
    if (!next->first_since) next->first_since = now;
    if (now - next->first_since >= OVERTAKING_MICROSECONDS) seat->holder = next->user;
    (void)pthread_cond_signal(&next->called);
  }
  pqk_seats_unlock();
}
