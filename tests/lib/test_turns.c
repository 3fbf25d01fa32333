/* Turns among users, threads and processes. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "private_lock.h"

static void users_learn_of_each_other(void) {
  pqk_user* a = new_user();
  pqk_user* b = new_user();
  struct turn turn = whole_turn(a);
  CHECK(turn.disturbed && all_bytes_are(0, (const uint8_t*)&turn.loaded, sizeof turn.loaded));
  CHECK(!whole_turn(a).disturbed);
  record(b, &frodo);
  turn = begin_turn(a);
  CHECK(turn.disturbed && memcmp(&turn.loaded, &frodo, sizeof frodo) == 0);

  CHECK(try_turn(a, 0).status == PQK_ERROR_ARGUMENT);
  CHECK(pqk_turn_record(b, &frodo) == PQK_ERROR_ARGUMENT);
  pqk_turn_end(b);
  CHECK(try_turn(b, 5).status == PQK_ERROR_DEVICE && error_says("still taken after 5 ms"));
  pqk_turn_end(a);
  CHECK(!begin_turn(a).disturbed);
  pqk_user_close(a);
  CHECK(try_turn(b, 0).status == PQK_OK);
  pqk_user_close(b);
  pqk_user_close(NULL);
}

/* ---- Exclusion ---- */

enum { ROUNDS = 50 };
static volatile unsigned* counter; /* shared among processes */

static void* count_in_turns(void* user) {
  for (unsigned i = 0; i < ROUNDS; i++) {
    (void)begin_turn(user);
    const unsigned seen = *counter;
    (void)usleep(100);
    *counter = seen + 1;
    pqk_turn_end(user);
  }
  return NULL;
}

static void wait_for_success(pid_t child) {
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* The child goes on with the very users that its parent has. */
static void threads_and_forks_exclude_each_other(void) {
  counter = mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
  CHECK(counter != MAP_FAILED);
  pqk_user* a = new_user();
  pqk_user* b = new_user();
  const pid_t child = fork();
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, count_in_turns, a) == 0);
  (void)count_in_turns(b);
  CHECK(pthread_join(thread, NULL) == 0);
  if (child == 0) _exit(0);
  wait_for_success(child);
  CHECK(*counter == 4 * ROUNDS);
  pqk_user_close(a);
  pqk_user_close(b);
}

static void a_child_is_another_user(void) {
  pqk_user* user = new_user();
  (void)begin_turn(user);
  pid_t child = fork();
  if (child == 0) {
    pqk_turn_end(user);
    _exit(try_turn(user, 0).status != PQK_ERROR_DEVICE);
  }
  wait_for_success(child);
  pqk_turn_end(user);
  child = fork();
  if (child == 0) _exit(!whole_turn(user).disturbed);
  wait_for_success(child);
  CHECK(whole_turn(user).disturbed);
  pqk_user_close(user);
}

/* ---- Death ---- */

/* The holder has begun to program the fabric, and has forked a child that outlives it. */
static void death_ends_a_turn(void) {
  pqk_user* user = new_user();
  record(user, &frodo);
  int lifeline[2];
  CHECK(pipe(lifeline) == 0);
  const pid_t holder = fork();
  if (holder == 0) {
    (void)begin_turn(user);
    CHECK(pqk_turn_record(user, &(pqk_loaded){0}) == PQK_OK);
    if (fork() != 0) (void)raise(SIGKILL);
    char byte = 0;
    (void)close(lifeline[1]);
    _exit((int)read(lifeline[0], &byte, 1));
  }
  CHECK(waitpid(holder, NULL, 0) == holder);
  const struct turn turn = whole_turn(user);
  CHECK(turn.disturbed && turn.loaded.overlay[0] == '\0');
  (void)close(lifeline[0]);
  (void)close(lifeline[1]);
  pqk_user_close(user);
}

/* ---- Fairness ---- */

/* Returns once a child is next in line. */
static pid_t start_waiter(pqk_user* user) {
  const pid_t waiter = fork();
  if (waiter == 0) _exit(try_turn(user, LONG_WAIT).status != PQK_OK);
  const int queue = open(queue_path, O_RDONLY);
  CHECK(queue >= 0);
  while (flock(queue, LOCK_EX | LOCK_NB) == 0) {
    CHECK(flock(queue, LOCK_UN) == 0);
    (void)usleep(1000);
  }
  (void)close(queue);
  return waiter;
}

/* The waiter loses only if it is descheduled for long, so most rounds must be its. */
static void a_waiter_goes_before_a_busy_user(void) {
  pqk_user* user = new_user();
  int yielded = 0;
  for (int round = 0; round < 20; round++) {
    (void)begin_turn(user);
    const pid_t waiter = start_waiter(user);
    pqk_turn_end(user);
    yielded += whole_turn(user).disturbed;
    wait_for_success(waiter);
  }
  CHECK(yielded >= 15);
  pqk_user_close(user);
}

static _Atomic bool has_had_its_turn;

static void* take_one_turn(void* user) {
  (void)whole_turn(user);
  has_had_its_turn = true;
  return NULL;
}

/* It ends only if the busy thread stops overtaking. */
static void a_busy_thread_starves_no_other(void) {
  pqk_user* busy = new_user();
  pqk_user* other = new_user();
  pthread_t thread;
  (void)begin_turn(busy);
  CHECK(pthread_create(&thread, NULL, take_one_turn, other) == 0);
  for (int turns = 0; !has_had_its_turn; turns++) {
    CHECK(turns < 1000);
    (void)usleep(2000);
    pqk_turn_end(busy);
    (void)begin_turn(busy);
  }
  CHECK(pthread_join(thread, NULL) == 0);
  pqk_user_close(busy);
  pqk_user_close(other);
}

static void a_stopped_waiter_blocks_nobody(void) {
  pqk_user* user = new_user();
  (void)begin_turn(user);
  const pid_t waiter = start_waiter(user);
  CHECK(kill(waiter, SIGSTOP) == 0 && waitpid(waiter, NULL, WUNTRACED) == waiter);
  pqk_turn_end(user);
  CHECK(!whole_turn(user).disturbed);
  CHECK(kill(waiter, SIGCONT) == 0);
  wait_for_success(waiter);
  pqk_user_close(user);
}

int main(void) {
  use_private_lock();
  users_learn_of_each_other();
  threads_and_forks_exclude_each_other();
  a_child_is_another_user();
  death_ends_a_turn();
  a_waiter_goes_before_a_busy_user();
  a_busy_thread_starves_no_other();
  a_stopped_waiter_blocks_nobody();
  remove_lock_files();
  return rmdir(lock_folder);
}
