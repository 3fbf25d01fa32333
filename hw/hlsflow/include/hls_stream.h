// hls::stream. Unlike AMD's, it is bounded in C simulation too, so a depth that is too small
// deadlocks there as it would in hardware.
#ifndef HLSFLOW_HLS_STREAM_H
#define HLSFLOW_HLS_STREAM_H

#ifdef HLSFLOW_LOWERING
#include "detail/marked_queue.h"
#else
#include "detail/scheduled_queue.h"
#endif

namespace hls {

template <class T, int Depth = 0>
class stream;

template <class T>
class stream<T, 0> {
 public:
  explicit stream(const char* name = "") : stream(name, kDefaultDepth) {}
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;

  T read() { return queue_.pop(); }
  void write(const T& item) { queue_.push(item); }
  bool empty() { return queue_.empty(); }
  bool read_nb(T& item) {
    if (empty()) return false;
    item = read();
    return true;
  }

 protected:
  stream(const char* name, int depth) : queue_(name, depth) {}

 private:
  static constexpr int kDefaultDepth = 2;
  hlsflow::Queue<T> queue_;
};

template <class T, int Depth>
class stream : public stream<T, 0> {
  static_assert(Depth > 0, "a stream holds at least one item");

 public:
  explicit stream(const char* name = "") : stream<T, 0>(name, Depth) {}
};

}  // namespace hls

#endif
