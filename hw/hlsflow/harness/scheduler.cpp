// A task starts through ucontext and then switches through _setjmp, which makes no system call.
// The fortified _longjmp refuses to change stacks, and macOS hides ucontext without _XOPEN_SOURCE.
#undef _FORTIFY_SOURCE
#ifdef __APPLE__
#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE
#endif

#include <detail/scheduler.h>
#include <setjmp.h>
#include <ucontext.h>

#include <stdexcept>
#include <utility>

namespace hlsflow {
namespace {

constexpr size_t kStackBytes = size_t{256} << 10;
// A task that never blocks gives way after this many steps.
constexpr int kStepsPerTurn = 64;
// Tasks that poll or count without moving an item for this many turns are taken to be idle.
constexpr size_t kIdleRounds = 1024;
constexpr size_t kRoundsPerWait = 4096;

}  // namespace

struct Scheduler::Task {
  std::function<void()> step;
  std::unique_ptr<char[]> stack{new char[kStackBytes]};
  jmp_buf inside{}, outside{};
  bool started = false;
  const Level* waits_on = nullptr;
  size_t waits_while = 0;

  bool blocked() const { return waits_on != nullptr && waits_on->count == waits_while; }
};

Scheduler::Scheduler() = default;
Scheduler::~Scheduler() = default;

Scheduler& Scheduler::current() {
  static thread_local Scheduler scheduler;
  return scheduler;
}

Level* Scheduler::add_level(const char* name, size_t depth) {
  levels_.push_back({name, depth, 0, false});
  return &levels_.back();
}

void Scheduler::spawn(std::function<void()> step) {
  tasks_.push_back(std::make_unique<Task>());
  tasks_.back()->step = std::move(step);
}

void Scheduler::run_task() {
  Scheduler& scheduler = current();
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only resume() starts this function.
  const Task& task = *scheduler.running_;
  for (;;) {
    for (int i = 0; i < kStepsPerTurn; i++) task.step();
    scheduler.give_way();
  }
}

void Scheduler::resume(Task& task) {
  running_ = &task;
  task.waits_on = nullptr;
  if (_setjmp(task.outside) == 0) {
    if (task.started) _longjmp(task.inside, 1);
    task.started = true;
    ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = task.stack.get();
    context.uc_stack.ss_size = kStackBytes;
    context.uc_link = nullptr;
    makecontext(&context, run_task, 0);
    setcontext(&context);
  }
  running_ = nullptr;
}

void Scheduler::give_way() {
  if (running_ == nullptr) return;
  if (_setjmp(running_->inside) == 0) _longjmp(running_->outside, 1);
}

void Scheduler::block(const Level& level, size_t count) {
  if (running_ != nullptr) {
    running_->waits_on = &level;
    running_->waits_while = count;
    give_way();
    return;
  }
  while (level.count == count) {
    if (settle(kRoundsPerWait) && level.count == count) {
      throw std::runtime_error("deadlock: no task can go on. " + blocked_writes());
    }
  }
}

bool Scheduler::settle(size_t max_rounds) {
  size_t idle_rounds = 0;
  for (size_t round = 0; round < max_rounds; round++) {
    const size_t moves_before = moves_;
    bool ran = false;
    for (const auto& task : tasks_) {
      if (task->blocked()) continue;
      resume(*task);
      ran = true;
    }
    idle_rounds = moves_ == moves_before ? idle_rounds + 1 : 0;
    if (!ran || idle_rounds == kIdleRounds) return true;
  }
  return false;
}

std::string Scheduler::blocked_writes() const {
  std::string names;
  for (const auto& task : tasks_) {
    if (!task->blocked() || task->waits_while == 0) continue;
    const Level& level = *task->waits_on;
    names += names.empty() ? "Full streams: " : ", ";
    names += *level.name != '\0' ? level.name : "unnamed";
    names += " (depth " + std::to_string(level.depth) + ")";
  }
  return names.empty() ? names : names + ".";
}

}  // namespace hlsflow
