// ap_axiu: one beat of an AXI stream, without the user, id and dest signals.
#ifndef HLSFLOW_AP_AXI_SDATA_H
#define HLSFLOW_AP_AXI_SDATA_H

#include <ap_int.h>

template <int Data, int User, int Id, int Dest>
struct ap_axiu {
  static_assert(User == 0 && Id == 0 && Dest == 0, "TUSER, TID and TDEST are not supported");
  ap_uint<Data> data;
  ap_uint<Data / 8> keep;
  ap_uint<Data / 8> strb;
  ap_uint<1> last;
};

#endif
