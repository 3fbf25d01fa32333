// Puts many cases in one design, since each Verilator build takes seconds. The first beat picks a
// case; all later beats go through it.
#ifndef TESTS_SWITCHBOARD_H
#define TESTS_SWITCHBOARD_H

#include <ap_axi_sdata.h>
#include <hls_task.h>

using Port = hls::stream<ap_axiu<64, 0, 0, 0>>;
using Choices = hls::stream<ap_uint<8>>;

struct Item {
  uint64_t data;
  bool last;
};
using Items = hls::stream<Item>;

template <int Cases>
void scatter(Port& port, Choices& choices, Items (&cases)[Cases]) {
  static hls_thread_local bool chosen = false;
  static hls_thread_local ap_uint<8> choice = 0;
  const auto beat = port.read();
  if (!chosen) {
    choice = beat.data;
    choices.write(choice);
    chosen = true;
    return;
  }
  for (int i = 0; i < Cases; i++) {
    if (choice == i) cases[i].write({beat.data, beat.last != 0});
  }
}

template <int Cases>
void gather(Choices& choices, Items (&cases)[Cases], Port& port) {
  static hls_thread_local bool chosen = false;
  static hls_thread_local ap_uint<8> choice = 0;
  if (!chosen) {
    choice = choices.read();
    chosen = true;
    return;
  }
  Item item{};
  for (int i = 0; i < Cases; i++) {
    if (choice == i) item = cases[i].read();
  }
  port.write({item.data, 0xFF, 0xFF, item.last});
}

template <uint64_t (*Function)(uint64_t)>
void apply(Items& from, Items& to) {
  const Item item = from.read();
  to.write({Function(item.data), item.last});
}

// A case that is a function of each beat in turn.
template <uint64_t (*Function)(uint64_t)>
void mapping(Items& from, Items& to) {
  hls_thread_local hls::task task(apply<Function>, from, to);
}

template <void (*... Cases)(Items&, Items&)>
void switchboard(Port& in, Port& out) {
  constexpr int kCases = sizeof...(Cases);
  hls_thread_local Choices choices("choices");
  hls_thread_local Items questions[kCases], answers[kCases];
  hls_thread_local hls::task first(scatter<kCases>, in, choices, questions);
  hls_thread_local hls::task last(gather<kCases>, choices, answers, out);
  void (*const networks[])(Items&, Items&) = {Cases...};
  for (int i = 0; i < kCases; i++) networks[i](questions[i], answers[i]);
}

#endif
