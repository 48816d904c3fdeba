#include "platform/report/diagnosis.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace slicebank {

std::string Diagnosis::Place::text() const {
    return fmt::format("{}:{}", file, line);
}

std::uint64_t Diagnosis::Costs::warp_cycles() const {
    std::uint64_t sum = 0;
    for (const auto& [kind, count] : cycles) sum += count;
    return sum;
}

double Diagnosis::Costs::share_of(const Costs& whole) const {
    return whole.cycles.empty() ? fraction_of(warp_instructions, whole.warp_instructions)
                                : fraction_of(warp_cycles(), whole.warp_cycles());
}

std::vector<std::pair<Counter, std::uint64_t>> Diagnosis::Costs::ranked_cycles() const {
    std::vector<std::pair<Counter, std::uint64_t>> ranked(cycles.begin(), cycles.end());
    std::ranges::stable_sort(ranked, std::greater{}, [](const auto& each) { return each.second; });
    return ranked;
}

Diagnosis::Costs& Diagnosis::Costs::operator+=(const Costs& other) {
    for (const auto count :
         {&Costs::warp_instructions, &Costs::thread_instructions, &Costs::requests, &Costs::wavefronts,
          &Costs::ideal, &Costs::global_requests, &Costs::sectors, &Costs::ideal_sectors})
        this->*count += other.*count;
    add_all(cycles, other.cycles);
    return *this;
}

}  // namespace slicebank
