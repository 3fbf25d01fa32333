// Modular arithmetic alone. The fields of a word are the operands a, b and c.
#include "common/modular.hpp"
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
    return from_fields(Field::multiply(a, b), Field::multiply_add(a, b, c));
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
        EachWord<Products<3329>>>(requests, responses);
}
