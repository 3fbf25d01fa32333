// A chain of tasks, with a mark in each place that one can have.
#include <ap_axi_sdata.h>
#include <hls_task.h>

using Beats = hls::stream<ap_axiu<64, 0, 0, 0>>;

// This only speaks of the mark // @kernel Prose
void plain(Beats& in, Beats& out) { out.write(in.read()); }

// @kernel Glue
// A comment may come between; even one with a { in it.
template <int Tag>
void glue(Beats& in, Beats& out) {
  out.write(in.read());
}

void after_glue(Beats& in, Beats& out) { out.write(in.read()); }

// @kernel Pump, ...
void pump(Beats& in, Beats& out) { out.write(in.read()); }

template <int Tag>
void inner(Beats& in, Beats& out) {
  hls_thread_local hls::stream<ap_axiu<64, 0, 0, 0>> a, b;
  hls_thread_local hls::task first(plain, in, a);
  hls_thread_local hls::task second(glue<0>, a, b);
  hls_thread_local hls::task third(pump, b, out);
}

// @kernel Filter
template <int Tag>
void filter(Beats& in, Beats& out) {
  inner<Tag>(in, out);
}

void marked(Beats& in, Beats& out) {
  hls_thread_local Beats a, b, c, d, e;
  filter<0>(in, a);
  // @kernel Second filter
  filter<1>(a, b);
  // @kernel ..., water
  inner<2>(b, c);
  // @kernel Special glue
  hls_thread_local hls::task special(glue<1>, c, d);
  hls_thread_local hls::task next(after_glue, d, e);
  hls_thread_local hls::task last(glue<2>, e, out);
}
