// hls::task: a function that is called again and again, beside all the other tasks.
#ifndef HLSFLOW_HLS_TASK_H
#define HLSFLOW_HLS_TASK_H

#include <hls_stream.h>

#ifdef HLSFLOW_LOWERING
#define hls_thread_local __attribute__((annotate("hls_thread_local")))
#else
// Each simulated instance has a thread, so it has its own streams, tasks and state.
#define hls_thread_local thread_local
#endif

namespace hls {

class task {
 public:
  task() = default;
  template <class Step, class... Streams>
  explicit task(Step step, Streams&... streams) {
    (*this)(step, streams...);
  }

  template <class Step, class... Streams>
  void operator()(Step step, Streams&... streams) {
#ifdef HLSFLOW_LOWERING
    hlsflow_task_begin();
    step(streams...);
    hlsflow_task_end();
#else
    hlsflow::Scheduler::current().spawn([step, &streams...] { step(streams...); });
#endif
  }
};

}  // namespace hls

#endif
