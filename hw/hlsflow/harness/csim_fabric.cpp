// fabric.h around the C++ of a design, whose top level is HLSFLOW_TOP.
//
// An instance is a thread: its streams, tasks and state are thread-local, so instances share
// nothing, and a reset is a new thread. Beats cross to it in bursts, since waking it is slow.
#include <ap_axi_sdata.h>
#include <hls_stream.h>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>

#include "fabric.h"

using AxisBeat = ap_axiu<64, 0, 0, 0>;
void HLSFLOW_TOP(hls::stream<AxisBeat>& in, hls::stream<AxisBeat>& out);

namespace {

constexpr size_t kBurstBeats = 512;
constexpr size_t kRoundsPerBurst = 1 << 16;

struct Beat {
  uint64_t data;
  bool last;
};

class Instance {
 public:
  Instance() : thread_([this] { serve(); }) {}
  ~Instance() {
    hand_over(Turn::kQuit);
    thread_.join();
  }

  void tick(fabric_pins& pins) {
    pins.out_valid = !outgoing_.empty();
    if (pins.out_valid) {
      pins.out_data = outgoing_.front().data;
      pins.out_last = outgoing_.front().last;
      if (pins.out_ready) outgoing_.pop_front();
      settled_ = false;
    }
    pins.in_ready = incoming_.size() < kBurstBeats;
    if (pins.in_valid && pins.in_ready) {
      incoming_.push_back({pins.in_data, pins.in_last != 0});
      settled_ = false;
    } else if (!settled_ && outgoing_.empty()) {
      hand_over(Turn::kDesign);
      await_caller_turn();
    }
  }

  const char* diagnosis() const { return diagnosis_.c_str(); }

 private:
  enum class Turn : char { kCaller, kDesign, kQuit };

  void hand_over(Turn turn) {
    const std::lock_guard<std::mutex> lock(mutex_);
    turn_ = turn;
    changed_.notify_one();
  }
  void await_caller_turn() {
    std::unique_lock<std::mutex> lock(mutex_);
    changed_.wait(lock, [this] { return turn_ == Turn::kCaller; });
  }
  bool await_design_turn() {
    std::unique_lock<std::mutex> lock(mutex_);
    changed_.wait(lock, [this] { return turn_ != Turn::kCaller; });
    return turn_ == Turn::kDesign;
  }

  // Returns what is wrong with the network, if it cannot be run.
  static const char* elaborate(hls::stream<AxisBeat>& in, hls::stream<AxisBeat>& out) {
    try {
      HLSFLOW_TOP(in, out);
    } catch (const std::runtime_error&) {
      return "Only a task may read or write a stream.";
    }
    for (const hlsflow::Level& level : hlsflow::Scheduler::current().levels()) {
      if (level.destroyed) return "A stream is not hls_thread_local.";
    }
    return nullptr;
  }

  void refuse(const char* fault) {
    while (await_design_turn()) {
      diagnosis_ = fault;
      settled_ = true;
      hand_over(Turn::kCaller);
    }
  }

  void serve() {
    auto& scheduler = hlsflow::Scheduler::current();
    hls::stream<AxisBeat, kBurstBeats> in("input port"), out("output port");
    const hlsflow::Level& waiting = scheduler.levels().front();
    if (const char* fault = elaborate(in, out)) return refuse(fault);
    while (await_design_turn()) {
      for (; !incoming_.empty() && waiting.count < waiting.depth; incoming_.pop_front()) {
        AxisBeat beat;
        beat.data = incoming_.front().data;
        beat.keep = beat.strb = 0xFF;
        beat.last = incoming_.front().last;
        in.write(beat);
      }
      settled_ = scheduler.settle(kRoundsPerBurst) &&
                 (incoming_.empty() || waiting.count == waiting.depth);
      diagnosis_ = scheduler.blocked_writes();
      for (AxisBeat beat; out.read_nb(beat);) outgoing_.push_back({beat.data, beat.last != 0});
      hand_over(Turn::kCaller);
    }
  }

  std::deque<Beat> incoming_, outgoing_;
  bool settled_ = false;
  std::string diagnosis_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Turn turn_ = Turn::kCaller;
  std::thread thread_;
};

using Fabric = std::unique_ptr<Instance>;

Fabric& fabric_of(void* handle) { return *static_cast<Fabric*>(handle); }

}  // namespace

__attribute__((visibility("default"))) const fabric_ops* hlsflow_fabric() {
  static const fabric_ops ops = {
      0,
      [](const char* /*waveform*/) -> void* {
        try {
          return new Fabric(std::make_unique<Instance>());
        } catch (const std::exception&) {
          return nullptr;
        }
      },
      [](void* handle) { delete &fabric_of(handle); },
      [](void* handle) { fabric_of(handle) = std::make_unique<Instance>(); },
      [](void* handle, fabric_pins* pins) { fabric_of(handle)->tick(*pins); },
      [](void* handle) { return fabric_of(handle)->diagnosis(); },
      [](void* /*handle*/) { return 0; },
      nullptr,
      nullptr,
  };
  return &ops;
}
