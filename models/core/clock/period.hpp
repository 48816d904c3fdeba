#pragma once

#include <systemc>

namespace slicebank {

/// A clock's period, to the nearest picosecond. Throws an Error if SystemC's time resolution is too coarse
/// for it, since the clock would then run at another rate.
sc_core::sc_time period_of(double megahertz);

}  // namespace slicebank
