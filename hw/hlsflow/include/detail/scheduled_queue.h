// A stream in C simulation: a ring whose reader and writer give way to other tasks when they block.
#ifndef HLSFLOW_DETAIL_SCHEDULED_QUEUE_H
#define HLSFLOW_DETAIL_SCHEDULED_QUEUE_H

#include <vector>

#include "scheduler.h"

namespace hlsflow {

template <class T>
class Queue {
 public:
  Queue(const char* name, int depth) : scheduler_(Scheduler::current()), items_(depth) {
    level_ = scheduler_.add_level(name, items_.size());
  }
  ~Queue() { level_->destroyed = true; }

  bool empty() {
    if (level_->count == 0) scheduler_.give_way();
    return level_->count == 0;
  }
  T pop() {
    scheduler_.wait_until_not(*level_, 0);
    const T item = items_[head_];
    head_ = wrap(head_ + 1);
    level_->count--;
    return item;
  }
  void push(const T& item) {
    scheduler_.wait_until_not(*level_, level_->depth);
    items_[wrap(head_ + level_->count)] = item;
    level_->count++;
  }

 private:
  size_t wrap(size_t index) const { return index < items_.size() ? index : index - items_.size(); }

  Scheduler& scheduler_;
  std::vector<T> items_;
  Level* level_;
  size_t head_ = 0;
};

}  // namespace hlsflow

#endif
