#include "platform/run/gpu/diagnosis/verdict.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "models/memory/level.hpp"
#include "platform/report/layout.hpp"

namespace slicebank {
namespace {

using Costs = Diagnosis::Costs;
using Verdict = Diagnosis::Verdict;

/// With no part so busy, Nsight Compute too blames latency.
constexpr double saturated = 0.6;
/// Waste that takes this much of a multiprocessor's time is worth more than any other advice.
constexpr double costly = 0.3;
/// Sectors fetched for each one used.
constexpr double wasteful = 2;

std::string in_percent(double fraction) {
    return fmt::format("{:.0f} %", 100 * fraction);
}

/// Ends a verdict's text with the line that has the most of some cost, and the kernel's own line that calls
/// it, unless that is obvious.
void blame(Verdict& verdict, const Diagnosis& diagnosis,
           const std::function<std::uint64_t(const Costs&)>& cost) {
    const auto cost_in = [&](const auto& each) { return cost(each.costs); };
    const auto line = std::ranges::max_element(diagnosis.lines, {}, cost_in);
    if (line == diagnosis.lines.end() || cost_in(*line) == 0) return;
    if (!verdict.place) verdict.place = line->place;
    verdict.text += fmt::format(", {}at {}", cost_in(*line) < cost(diagnosis.total) ? "most of all " : "",
                                line->place.text());
    const auto call = std::ranges::max_element(line->calls, {}, cost_in);
    if (call == line->calls.end() || cost_in(*call) == 0) return;
    const Diagnosis::Place& caller = call->from.back();
    if (line->calls.size() > 1 || caller.path != line->place.path)
        verdict.text += " as called from " + caller.text();
}

bool is_memory(const Diagnosis::Load& load) {
    return load.name == "dram" || load.name == "l2" || load.name == "port";
}

/// As a further clause.
void mention_conflicts(Verdict& verdict, const Diagnosis& diagnosis) {
    const Costs& total = diagnosis.total;
    verdict.text +=
        fmt::format("; bank conflicts add {} pass{} to the {} needed", with_separators(total.excessive()),
                    total.excessive() == 1 ? "" : "es", with_separators(total.ideal));
    blame(verdict, diagnosis, &Costs::excessive);
}

/// Its verdicts' texts follow "Limited by".
class Judge {
public:
    Judge(const Diagnosis& diagnosis, const Symptoms& symptoms)
        : diagnosis_(diagnosis), symptoms_(symptoms) {}

    Verdict while_running() const {
        const Diagnosis::Load busiest =
            diagnosis_.loads.empty() ? Diagnosis::Load{} : diagnosis_.loads.front();
        const bool is_saturated = busiest.fraction >= saturated;
        const bool may_be_banks = !is_saturated || busiest.name == "load_store";
        if (may_be_banks && symptoms_.conflicts >= costly) return conflicts();
        if (busiest.fraction >= costly && carries_waste(busiest)) return uncoalesced(busiest);
        return is_saturated ? throughput(busiest) : latency();
    }

private:
    Verdict blaming(Verdict verdict, const std::function<std::uint64_t(const Costs&)>& cost) const {
        blame(verdict, diagnosis_, cost);
        return verdict;
    }

    bool is_mostly_shared(const Diagnosis::Load& load_store) const {
        return symptoms_.shared >= load_store.fraction / 2;
    }

    /// Sectors that one request wastes may serve the next from a cache, and then burden no level behind it.
    bool carries_waste(const Diagnosis::Load& load) const {
        const Costs& total = diagnosis_.total;
        if (fraction_of(total.sectors, total.ideal_sectors) < wasteful) return false;
        if (load.name == "load_store") return !is_mostly_shared(load);
        const auto level = std::ranges::find(diagnosis_.levels, load.name == "port" ? "l2" : load.name,
                                             &Diagnosis::Level::name);
        return level != diagnosis_.levels.end() &&
               fraction_of(level->read_bytes + level->write_bytes,
                           total.ideal_sectors * memory::sector_bytes) >= wasteful * 0.75;
    }

    Verdict conflicts() const {
        const Costs& total = diagnosis_.total;
        return blaming({"conflicts", fmt::format("bank conflicts: they hold the banks for {} of the cycles, "
                                                 "with {:.3g} times the passes needed",
                                                 in_percent(symptoms_.conflicts),
                                                 fraction_of(total.wavefronts, total.ideal))},
                       &Costs::excessive);
    }

    Verdict uncoalesced(const Diagnosis::Load& load) const {
        const Costs& total = diagnosis_.total;
        return blaming(
            {"uncoalesced",
             fmt::format(
                 "uncoalesced global accesses: they keep {} {} busy with {:.3g} times the sectors needed",
                 load.name == "load_store" ? "L1" : load.title, in_percent(load.fraction),
                 fraction_of(total.sectors, total.ideal_sectors))},
            &Costs::wasted_sectors);
    }

    Verdict throughput(const Diagnosis::Load& load) const {
        const std::string busy = in_percent(load.fraction);
        if (is_memory(load)) {
            const auto next = std::ranges::find_if(diagnosis_.loads, [&](const Diagnosis::Load& other) {
                return other.name != load.name && is_memory(other) && other.fraction >= saturated;
            });
            const std::string also = next == diagnosis_.loads.end() ? ""
                                                                    : fmt::format(", and {} {}", next->title,
                                                                                  in_percent(next->fraction));
            return {load.name == "dram" ? "dram" : "l2",
                    fmt::format("memory bandwidth: it keeps {} {} busy{}", load.title, busy, also)};
        }
        if (load.name == "tensor")
            return {"tensor", fmt::format("the tensor cores, which are {} busy", busy)};
        if (load.name == "issue")
            return {"compute", fmt::format("instruction issue: the schedulers are {} busy", busy)};
        if (load.name != "load_store")
            return {"compute", fmt::format("{}, whose units are {} busy", load.title, busy)};
        if (is_mostly_shared(load)) {
            return blaming(
                {"shared",
                 fmt::format(
                     "shared memory's bandwidth: its data path is {} busy, and {} of its passes are needed",
                     busy,
                     diagnosis_.total.excessive() == 0
                         ? "all"
                         : in_percent(fraction_of(diagnosis_.total.ideal, diagnosis_.total.wavefronts)))},
                [](const Costs& costs) { return costs.wavefronts; });
        }
        return blaming(
            {"l1", fmt::format("the load-store units: global, local and constant accesses keep them {} busy",
                               busy)},
            [](const Costs& costs) { return costs.sectors; });
    }

    std::string warps_text() const {
        std::string warps = fmt::format("{:.0f} of {} warps on a multiprocessor",
                                        std::max(symptoms_.warps, 1.0), symptoms_.most_warps);
        const bool is_capped = 2 * symptoms_.allowed_warps <= symptoms_.most_warps;
        if (!is_capped) return warps;
        const std::string_view limit = symptoms_.occupancy_limit;
        return fmt::format("{} ({})", warps,
                           limit == "grid"     ? "the grid is small"
                           : limit == "blocks" ? "the blocks are small"
                           : limit == "warps"  ? "the blocks are large"
                                               : fmt::format("for lack of {}", limit));
    }

    Verdict latency() const {
        for (const auto& ranked : diagnosis_.total.ranked_cycles()) {
            const Counter& kind = ranked.first;
            if (kind == Diagnosis::issuing || kind.name == "not_selected") continue;
            return blaming(
                {"latency",
                 fmt::format("latency: with {}, warps spend {} of their cycles {}", warps_text(),
                             in_percent(fraction_of(ranked.second, diagnosis_.total.warp_cycles())),
                             kind.description)},
                [&](const Costs& costs) { return costs.cycles.contains(kind) ? costs.cycles.at(kind) : 0; });
        }
        return {"latency", fmt::format("latency, with {}", warps_text())};
    }

    const Diagnosis& diagnosis_;
    const Symptoms& symptoms_;
};

}  // namespace

Verdict verdict_on(const Diagnosis& diagnosis, const Symptoms& symptoms) {
    constexpr double half = 0.5;
    constexpr double nearly_all = 0.85;
    const Verdict running = Judge(diagnosis, symptoms).while_running();
    const std::string launch =
        fmt::format("the fixed cost of a launch, which is {} of its time", in_percent(symptoms.launching));
    Verdict verdict = running;
    if (symptoms.launching >= nearly_all && running.limit == "latency") {
        verdict = {"launch", launch};
    } else if (symptoms.launching >= half) {
        verdict = {"launch", fmt::format("{}, and in the rest by {}", launch, running.text), running.place};
    }
    if (running.limit != "conflicts" &&
        fraction_of(diagnosis.total.excessive(), diagnosis.total.ideal) >= half) {
        mention_conflicts(verdict, diagnosis);
    } else if (symptoms.idle >= half && verdict.limit != "launch" && verdict.limit != "latency") {
        verdict.text += fmt::format("; the grid also leaves the multiprocessors idle for {} of the time",
                                    in_percent(symptoms.idle));
    }
    verdict.text = fmt::format("Limited by {}.", verdict.text);
    return verdict;
}

Verdict untimed_verdict(const Diagnosis& diagnosis) {
    const Costs& total = diagnosis.total;
    Verdict verdict{"untimed", "Not timed, so it has no stalls and no known limit"};
    if (total.excessive() > 0) {
        mention_conflicts(verdict, diagnosis);
    } else if (const double factor = fraction_of(total.sectors, total.ideal_sectors); factor >= wasteful) {
        verdict.text += fmt::format("; global accesses touch {:.3g} times the sectors needed", factor);
        blame(verdict, diagnosis, &Costs::wasted_sectors);
    }
    verdict.text += '.';
    return verdict;
}

}  // namespace slicebank
