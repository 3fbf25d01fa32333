// fabric.h around the Verilator model of a design, wrapped in the module `fabric`.
#include <Vfabric.h>
#include <Vfabric__Syms.h>
#include <verilated.h>
#if VM_TRACE
#include <verilated_vcd_c.h>
#endif

#include <cerrno>
#include <memory>

#include "fabric.h"

namespace {

constexpr int kResetCycles = 2, kWakingCycles = 2;
constexpr int kHalfPeriodNs = 5;

#if VM_TRACE
// Keeps a failed write from Verilator, which would wait for its own lock in order to abort.
struct WaveformFile : VerilatedVcdFile {
  ssize_t write(const char* bytes, ssize_t count) override {
    if (error != 0) return count;
    const ssize_t written = VerilatedVcdFile::write(bytes, count);
    if (written >= 0 || errno == EAGAIN || errno == EINTR) return written;
    error = errno;
    return count;
  }

  int error = 0;
};
#endif

class Instance {
 public:
  Instance() {
    // Registers without a reset and RAMs start as seeded noise, so that relying on them shows.
    context_.randReset(2);
    context_.randSeed(1);
    context_.threads(1);
    context_.traceEverOn(VM_TRACE != 0);
    model_ = std::make_unique<Vfabric>(&context_, "");
  }

  // The model's destructors use the thread's context, which may be another instance's.
  ~Instance() { Verilated::threadContextp(&context_); }

  bool record(const char* path) {
#if VM_TRACE
    waveform_ = std::make_unique<VerilatedVcdC>(&file_);
    model_->trace(waveform_.get(), 99);
    waveform_->open(path);
    return waveform_->isOpen();
#else
    return path == nullptr;
#endif
  }

  int flush() {
#if VM_TRACE
    if (waveform_) waveform_->flush();
    return file_.error;
#else
    return 0;
#endif
  }

  void reset(uint64_t cycles = kResetCycles) {
    fabric_pins idle{};
    for (uint64_t i = 0; i < cycles + kWakingCycles; i++) {
      model_->rst_n = i >= cycles;
      tick(idle);
    }
    context_.gotFinish(false);
  }

  const void* state(size_t* bytes) const {
    *bytes = sizeof(Vfabric__Syms);
    return model_->rootp->vlSymsp;
  }

  void tick(fabric_pins& pins) {
    // A RAM that saw its rule broken has called $finish. The design then counts as stuck.
    const bool halted = context_.gotFinish();
    model_->in_data = pins.in_data;
    model_->in_valid = pins.in_valid && !halted;
    model_->in_last = pins.in_last != 0;
    model_->out_ready = pins.out_ready && !halted;
    set_clock(0);
    pins.in_ready = model_->in_ready && !halted;
    pins.out_data = model_->out_data;
    pins.out_valid = model_->out_valid && !halted;
    pins.out_last = model_->out_last;
    set_clock(1);
  }

  const char* diagnosis() const {
    return context_.gotFinish() ? "A task read a RAM address in the step after it wrote there."
                                : "";
  }

 private:
  void set_clock(int level) {
    Verilated::threadContextp(&context_);
    model_->clk = level;
    model_->eval();
#if VM_TRACE
    if (waveform_) waveform_->dump(context_.time());
    context_.timeInc(kHalfPeriodNs);
#endif
  }

  VerilatedContext context_;
  std::unique_ptr<Vfabric> model_;
#if VM_TRACE
  WaveformFile file_;
  std::unique_ptr<VerilatedVcdC> waveform_;
#endif
};

Instance* instance_of(void* handle) { return static_cast<Instance*>(handle); }

void* open_instance(const char* waveform) {
  auto instance = std::make_unique<Instance>();
  if (waveform != nullptr && !instance->record(waveform)) return nullptr;
  instance->reset();
  return instance.release();
}

}  // namespace

// Verilator's own handler prints, and ends the process the second time.
void vl_finish(const char* /*file*/, int /*line*/, const char* /*scope*/) {
  Verilated::threadContextp()->gotFinish(true);
}

__attribute__((visibility("default"))) const fabric_ops* hlsflow_fabric() {
  static const fabric_ops ops = {
      1,
      open_instance,
      [](void* handle) { delete instance_of(handle); },
      [](void* handle) { instance_of(handle)->reset(); },
      [](void* handle, fabric_pins* pins) { instance_of(handle)->tick(*pins); },
      [](void* handle) { return instance_of(handle)->diagnosis(); },
      [](void* handle) { return instance_of(handle)->flush(); },
      [](void* handle, uint64_t cycles) { instance_of(handle)->reset(cycles); },
      [](void* handle, size_t* bytes) { return instance_of(handle)->state(bytes); },
  };
  return &ops;
}
