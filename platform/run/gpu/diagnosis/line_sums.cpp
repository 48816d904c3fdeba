#include "platform/run/gpu/diagnosis/line_sums.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

namespace slicebank {
namespace {

using gpu::ptx::SourceLine;

/// Of the kinds that there were.
Counts by_kind(const gpu::LineCycles& cycles) {
    constexpr auto banks = static_cast<std::size_t>(gpu::Stall::banks);
    const std::uint64_t for_conflicts = std::min(cycles.conflict_stalls, cycles.stalls[banks]);
    Counts kinds{{Diagnosis::issuing, cycles.issuing},
                 {stalls_for_conflicts, for_conflicts},
                 {stalls_for_banks, cycles.stalls[banks] - for_conflicts}};
    for (std::size_t i = 0; i < cycles.stalls.size(); ++i) {
        const auto& [name, unit, description] = gpu::stall_counters[i];
        if (i != banks) kinds[{name.substr(name.find('.') + 1), unit, description}] = cycles.stalls[i];
    }
    std::erase_if(kinds, [](const auto& kind) { return kind.second == 0; });
    return kinds;
}

/// Hands out a total in proportion to some weights, so that the whole numbers add up to it.
struct Apportionment {
    std::uint64_t total = 0;
    double all_weights = 0;
    double weights_so_far = 0;
    std::uint64_t given = 0;

    std::uint64_t take(double weight) {
        weights_so_far += weight;
        const auto due =
            static_cast<std::uint64_t>(std::llround(weights_so_far * fraction_of(total, all_weights)));
        return due - std::exchange(given, due);
    }
};

/// Puts together the sites of each line.
class LineCollector {
public:
    void add(const std::vector<SourceLine>& sites, const SourceLine& site, const Diagnosis::Costs& costs) {
        Entry& entry = lines_[place_of(site)];
        entry.costs += costs;
        std::vector<Diagnosis::Place> from;
        for (auto call = site.inlined_at; call; call = sites[*call].inlined_at)
            from.push_back(place_of(sites[*call]));
        if (!from.empty()) entry.calls[from] += costs;
    }

    std::vector<Diagnosis::Line> lines() const {
        std::vector<Diagnosis::Line> all;
        for (const auto& [place, entry] : lines_) {
            Diagnosis::Line& line = all.emplace_back(Diagnosis::Line{place, entry.costs});
            for (const auto& [from, costs] : entry.calls) line.calls.push_back({from, costs});
            std::ranges::stable_sort(line.calls, std::greater{}, [](const Diagnosis::Call& call) {
                return std::pair(call.costs.warp_cycles(), call.costs.warp_instructions);
            });
        }
        return all;
    }

private:
    struct Entry {
        Diagnosis::Costs costs;
        std::map<std::vector<Diagnosis::Place>, Diagnosis::Costs> calls;
    };

    /// One header may be reached by several spellings of its path.
    Diagnosis::Place place_of(const SourceLine& site) {
        const auto [known, is_new] = normal_paths_.try_emplace(site.path);
        if (is_new) known->second = std::filesystem::path(site.path).lexically_normal();
        return {site.file, site.line, known->second};
    }

    std::map<Diagnosis::Place, Entry> lines_;
    std::map<std::string, std::string> normal_paths_;
};

}  // namespace

Counts warp_cycles_in(const Counts& counters) {
    if (!counters.contains(gpu::issue_cycles)) return {};
    gpu::LineCycles cycles{.issuing = counters.at(gpu::issue_cycles),
                           .conflict_stalls = counters.at(gpu::conflict_stalls)};
    std::ranges::transform(gpu::stall_counters, cycles.stalls.begin(),
                           [&](const Counter& stall) { return counters.at(stall); });
    return by_kind(cycles);
}

std::vector<LineSums::Sum>& LineSums::sums_for(const gpu::ptx::Kernel& code) {
    const auto is_same = [](const SourceLine& first, const SourceLine& second) {
        return first.line == second.line && first.inlined_at == second.inlined_at &&
               first.path == second.path;
    };
    for (Version& version : versions_) {
        if (std::ranges::equal(version.sites, code.source_lines, is_same)) return version.sums;
    }
    return versions_.emplace_back(Version{code.source_lines, std::vector<Sum>(code.source_lines.size())})
        .sums;
}

void LineSums::add(const gpu::ptx::Kernel& code, const LaunchOutcome& outcome) {
    std::vector<Sum>& sums = sums_for(code);
    const gpu::Breakdown& breakdown = outcome.breakdown;
    breakdown.for_each_executed(code,
                                [&](const gpu::ptx::Instruction& instruction, const gpu::Executions& each) {
                                    Sum& sum = sums[instruction.source];
                                    sum.executions += each;
                                    sum.costs.warp_instructions += each.of_ptx(instruction);
                                    sum.costs.thread_instructions += each.lanes * instruction.weight;
                                });
    for (std::size_t i = 0; i < breakdown.cycles.size(); ++i) {
        const gpu::SharedUse& shared = outcome.shared_use[i];
        const gpu::GlobalUse& global = breakdown.global_use[i];
        sums[i].costs += {.requests = shared.requests,
                          .wavefronts = shared.wavefronts,
                          .ideal = shared.ideal,
                          .global_requests = global.requests,
                          .sectors = global.sectors,
                          .ideal_sectors = global.ideal_sectors};
        sums[i].conflict_cycles += shared.conflict_cycles;
        sums[i].timed += breakdown.cycles[i];
    }
}

std::vector<Diagnosis::Line> LineSums::lines(const Counts& counters) const {
    std::map<Counter, Apportionment> kinds;
    for (const auto& [kind, total] : warp_cycles_in(counters)) kinds[kind].total = total;
    for (const Version& version : versions_) {
        for (const Sum& sum : version.sums) {
            for (const auto& [kind, cycles] : by_kind(sum.timed))
                kinds[kind].all_weights += sum.scale() * static_cast<double>(cycles);
        }
    }
    LineCollector collector;
    for (const auto& [sites, sums] : versions_) {
        for (std::size_t i = 0; i < sites.size(); ++i) {
            Diagnosis::Costs costs = sums[i].costs;
            for (const auto& [kind, cycles] : by_kind(sums[i].timed))
                costs.cycles[kind] = kinds[kind].take(sums[i].scale() * static_cast<double>(cycles));
            if (sums[i].executions.warps > 0 || !costs.cycles.empty()) collector.add(sites, sites[i], costs);
        }
    }
    return collector.lines();
}

double LineSums::load_store_cycles() const {
    double cycles = 0;
    for (const Version& version : versions_) {
        for (const Sum& sum : version.sums) cycles += sum.scale() * static_cast<double>(sum.timed.load_store);
    }
    return cycles;
}

std::uint64_t LineSums::conflict_cycles() const {
    std::uint64_t cycles = 0;
    for (const Version& version : versions_) {
        for (const Sum& sum : version.sums) cycles += sum.conflict_cycles;
    }
    return cycles;
}

}  // namespace slicebank
