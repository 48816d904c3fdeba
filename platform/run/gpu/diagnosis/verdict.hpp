// One sentence on what limits a kernel. docs/profile.md has the rules.
#pragma once

#include <string_view>

#include "platform/report/diagnosis.hpp"

namespace slicebank {

/// What a verdict rests on, besides the diagnosis.
struct Symptoms {
    /// The part of its time that is the fixed cost of its launches.
    double launching;
    /// The part of the rest in which an average multiprocessor holds no block.
    double idle;
    /// Parts of the cycles in which one does: those of the banks' passes, and of the excessive ones.
    double shared;
    double conflicts;
    /// On such a multiprocessor: on average, at most, and as far as `occupancy_limit` allows.
    double warps;
    unsigned most_warps;
    unsigned allowed_warps;
    std::string_view occupancy_limit;
};

Diagnosis::Verdict verdict_on(const Diagnosis& diagnosis, const Symptoms& symptoms);

/// Names no limit, but the waste that counts alone show.
Diagnosis::Verdict untimed_verdict(const Diagnosis& diagnosis);

}  // namespace slicebank
