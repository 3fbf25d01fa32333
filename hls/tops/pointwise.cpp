// Modular arithmetic alone. The fields of a word are the operands a, b, c and d.
#include "common/modular.hpp"
#include "kernels/base_multiply.hpp"
#include "tops/adapters.hpp"

namespace pqk {
namespace tops {

template <int Q>
struct Sums {
  static Word apply(const Word& word) {
#pragma HLS inline
    using Field = Modular<Q>;
    const typename Field::Coef a = field(word, 0), b = field(word, 1);
    return from_fields(Field::add(a, b), Field::subtract(a, b), Field::halve(a));
  }
};

template <int Q>
struct Products {
  static Word apply(const Word& word) {
#pragma HLS inline
    using Field = Modular<Q>;
    const typename Field::Coef a = field(word, 0), b = field(word, 1), c = field(word, 2);
    return from_fields(Field::multiply(a, b), Field::multiply_add(a, b, c),
                       Field::dot(a, b, c, field(word, 3)));
  }
};

// Two words give one. Each has four 12-bit coefficients, and above those of g is the quad's number.
struct BaseProducts {
  static void multiply_quads(Words& in, Words& out) {
#pragma HLS pipeline II = 1 style = flp
    static hls_thread_local Word first = 0;
    static hls_thread_local Flag has_first = 0;

    const Word word = in.read();
    CoefOf<MlKemRing> f[4], g[4], product[4];
    for (int i = 0; i < 4; i++) {
      f[i] = first >> (12 * i);
      g[i] = word >> (12 * i);
    }
    base_multiply(f, g, field(word, 3), product);
    if (has_first) out.write(join(join(product[3], product[2]), join(product[1], product[0])));
    first = word;
    has_first++;
  }

  static void network(Words& in, Words& out) {
#pragma HLS dataflow
    hls_thread_local hls::task multiply(multiply_quads, in, out);
  }
};

}  // namespace tops
}  // namespace pqk

void pointwise_top(hls::stream<pqk::Beat>& requests, hls::stream<pqk::Beat>& responses) {
#pragma HLS interface mode = axis port = requests
#pragma HLS interface mode = axis port = responses
#pragma HLS interface mode = ap_ctrl_none port = return
#pragma HLS dataflow
  using namespace pqk::tops;
  serve<EachWord<Sums<12289>>, EachWord<Products<12289>>, EachWord<Sums<3329>>,
        EachWord<Products<3329>>, BaseProducts>(requests, responses);
}
