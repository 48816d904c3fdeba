#include "models/core/clock/period.hpp"

#include <cmath>

#include <fmt/core.h>

#include "models/core/error.hpp"

namespace slicebank {

sc_core::sc_time period_of(double megahertz) {
    const double picoseconds = std::round(1e6 / megahertz);
    const sc_core::sc_time period(picoseconds, sc_core::SC_PS);
    if (std::round(period.to_seconds() * 1e12) == picoseconds) return period;
    throw Error(
        fmt::format("a clock of {} MHz has a period of {} ps, which a time resolution of {} cannot hold; "
                    "leave the resolution at 1 ps.",
                    megahertz, picoseconds, sc_core::sc_get_time_resolution().to_string()));
}

}  // namespace slicebank
