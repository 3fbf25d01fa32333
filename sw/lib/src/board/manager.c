#include "board/system.h"
/* The rest follow it. */
#include "board/manager.h"

#ifdef __linux__

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

/* A loader opens this file with O_TRUNC to write a bitstream's name, and sysfs notes the time.
 * Before the first load that time is arbitrary, and stays the same only while the file is open. */
int pqk_manager_open(void) {
  return open("/sys/class/fpga_manager/fpga0/firmware", O_PATH | O_CLOEXEC);
}

uint64_t pqk_manager_stamp(int manager) {
  struct stat about;
  if (manager < 0 || fstat(manager, &about) != 0) return 0;
  return ((uint64_t)about.st_mtim.tv_sec * 1000000000U) + (uint64_t)about.st_mtim.tv_nsec;
}

static bool add_watch(int watch, int file) {
  char path[32];
  (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  return inotify_add_watch(watch, path, IN_MODIFY | IN_ATTRIB) >= 0;
}

int pqk_watch_open(int lock, int manager) {
  const int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  if (watch < 0 || (add_watch(watch, lock) && (manager < 0 || add_watch(watch, manager)))) {
    return watch;
  }
  (void)close(watch);
  return -1;
}

bool pqk_watch_has_news(int watch) {
  char events[8 * sizeof(struct inotify_event)];
  bool has_news = false;
  while (read(watch, events, sizeof events) > 0) has_news = true;
  return has_news || errno != EAGAIN;
}

#else

int pqk_watch_open(int lock, int manager) {
  (void)lock, (void)manager;
  return -1;
}

bool pqk_watch_has_news(int watch) { return watch < 0; }

int pqk_manager_open(void) { return -1; }

uint64_t pqk_manager_stamp(int manager) {
  (void)manager;
  return 0;
}

#endif
