// A stream as the lowering sees it: calls of marker functions that nothing defines.
#ifndef HLSFLOW_DETAIL_MARKED_QUEUE_H
#define HLSFLOW_DETAIL_MARKED_QUEUE_H

extern "C" {
void hlsflow_stream(void* stream, int depth);
void hlsflow_read(void* stream, void* item);
void hlsflow_write(void* stream, void* item);
bool hlsflow_empty(void* stream);
void hlsflow_task_begin();
void hlsflow_task_end();
}

namespace hlsflow {

// Items pass through a variable of their own, whose LLVM type gives their layout.
template <class T>
class Queue {
 public:
  Queue(const char* /*name*/, int depth) { hlsflow_stream(this, depth); }
  bool empty() { return hlsflow_empty(this); }
  T pop() {
    T item[1];
    hlsflow_read(this, item);
    return item[0];
  }
  void push(const T& value) {
    T item[1] = {value};
    hlsflow_write(this, item);
  }
};

}  // namespace hlsflow

#endif
