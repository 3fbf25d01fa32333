// Runs the tasks of one thread as coroutines, in a fixed order, so that every run is the same.
#ifndef HLSFLOW_DETAIL_SCHEDULER_H
#define HLSFLOW_DETAIL_SCHEDULER_H

#include <stddef.h>

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace hlsflow {

// How full a stream is.
struct Level {
  const char* name;
  size_t depth;
  size_t count;
  bool destroyed;
};

class Scheduler {
 public:
  static Scheduler& current();
  Scheduler();
  ~Scheduler();

  Level* add_level(const char* name, size_t depth);
  const std::deque<Level>& levels() const { return levels_; }
  void spawn(std::function<void()> step);

  // Runs the tasks until all are blocked or have long stopped moving items. It also returns after
  // `max_rounds` turns each, and is then false.
  bool settle(size_t max_rounds);
  // The streams that a task is waiting to write to, as a sentence; empty when there are none.
  std::string blocked_writes() const;

  // Blocks the running task while `level` holds `count` items. Outside a task it runs the tasks
  // meanwhile, and throws std::runtime_error if they deadlock.
  void wait_until_not(const Level& level, size_t count) {
    if (level.count == count) block(level, count);
    moves_++;
  }
  // Lets the other tasks run.
  void give_way();

 private:
  struct Task;
  static void run_task();
  void block(const Level& level, size_t count);
  void resume(Task& task);

  std::deque<Level> levels_;
  std::vector<std::unique_ptr<Task>> tasks_;
  Task* running_ = nullptr;
  size_t moves_ = 0;
};

}  // namespace hlsflow

#endif
