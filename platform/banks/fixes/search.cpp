#include "platform/banks/fixes/search.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

#include "models/gpu/banks/tally.hpp"

namespace slicebank::banks {
namespace {

/// Random addresses favour some layout by chance, but not by that part of their excessive wavefronts.
constexpr double least_gain = 0.1;

/// A layout, with what is worked out once for all its requests.
class Trial {
public:
    Trial(const Problem& problem, Layout layout, Fusion fusion)
        : problem_(&problem),
          layout_(std::move(layout)),
          pitch_(layout_.pitch(problem.shape)),
          widest_fused_(
              layout_.is_transparent() || fusion == Fusion::kept ? layout_.widest_kept(problem.shape) : 1) {}

    const Layout& layout() const { return layout_; }
    unsigned widest_fused() const { return widest_fused_; }

    unsigned piece_bytes(const Probe& probe) const {
        return std::clamp(std::gcd(widest_fused_, probe.base), probe.own_bytes, probe.request.bytes);
    }

    Passes passes(const Probe& probe) const {
        gpu::SharedRequest piece = probe.request;
        piece.bytes = piece_bytes(probe);
        Passes sum;
        for (unsigned offset = 0; offset < probe.request.bytes; offset += piece.bytes) {
            gpu::for_each_lane(piece.lanes, [&](unsigned lane) {
                piece.addresses[lane] = moved(probe.request.addresses[lane] + offset, probe.base);
            });
            sum.add(passes_of(piece, probe.form, problem_->banks), 1);
        }
        return sum;
    }

    /// The wavefronts beyond today's ideal. Splitting an access can add some that are no conflict.
    double loss(const Probe& probe) const {
        const Passes now = passes(probe);
        return std::max(now.excessive, now.all - (probe.today.all - probe.today.excessive));
    }

private:
    std::uint32_t moved(std::uint32_t address, std::uint32_t base) const {
        const Shape& shape = problem_->shape;
        if (address < base) return address;
        if (address - base >= shape.bytes()) return address + layout_.extra_bytes(shape);
        const std::uint32_t element = (address - base) / shape.element_bytes;
        const std::uint32_t row = element / shape.columns;
        const std::uint32_t column = layout_.column_of(shape, row, element % shape.columns);
        return address + (row * pitch_ + column - element) * shape.element_bytes;
    }

    const Problem* problem_;
    Layout layout_;
    std::uint32_t pitch_;
    unsigned widest_fused_;
};

class Search {
public:
    Search(const Problem& problem, FixKind kind, Fusion fusion)
        : problem_(problem), kind_(kind), fusion_(fusion) {
        std::map<std::pair<bool, std::size_t>, Group> groups;
        for (const Probe& probe : problem.probes) {
            Group& group = groups[{probe.today.excessive == 0, probe.line}];
            group.probes.push_back(&probe);
            group.weight += probe.weight;
            today_.add(probe.today, probe.weight);
            widest_own_ = std::max(widest_own_, probe.own_bytes);
            if (probe.request.bytes > probe.own_bytes)
                widest_fused_ = std::max(widest_fused_, probe.request.bytes);
            if (probe.base % probe.own_bytes != 0) is_misaligned_ = true;
        }
        for (auto& [key, group] : groups) groups_.push_back(std::move(group));
        for (const std::uint32_t bytes : common_strides(problem.probes)) {
            if (bytes % problem.shape.element_bytes == 0)
                strides_.insert(bytes / problem.shape.element_bytes);
        }
    }

    bool has_fused_accesses() const { return widest_fused_ != 0; }

    /// The best single term, and a second on top of it if that gains enough.
    std::optional<Solution> run() const {
        std::optional<Solution> first = improve({}, today_);
        if (!first || first->total.excessive == 0) return first;
        const std::optional<Solution> second = improve(first->layout, first->total);
        return second ? second : first;
    }

private:
    /// The requests of a line that conflict today, or those that do not.
    struct Group {
        std::vector<const Probe*> probes;
        double weight = 0;
    };

    std::optional<Solution> improve(const Layout& base, const Passes& before) const {
        const std::vector<Trial> trials = candidates(base);
        const Trial* best = first_perfect(trials);
        const double wanted = before.all - least_gain * before.excessive;
        if (best == nullptr) best = race(trials, wanted - (today_.all - today_.excessive));
        if (best == nullptr) return std::nullopt;
        Solution solution = try_layout(problem_, best->layout(), fusion_);
        const bool gains = solution.total.all <= wanted && solution.total.excessive < before.excessive;
        return gains ? std::optional(std::move(solution)) : std::nullopt;
    }

    bool suits_fragments(const Layout& layout) const {
        const Shape& shape = problem_.shape;
        return std::ranges::all_of(problem_.fragment_strides, [&](std::uint32_t stride) {
            if (!layout.xors.empty() || layout.widest_kept(shape) < 16) return false;
            if (shape.rows > 1) return layout.gaps.empty() && stride == shape.columns * shape.element_bytes;
            return layout.gaps.size() == 1 && stride == layout.gaps[0].every * shape.element_bytes;
        });
    }

    /// Those that are allowed, in the order in which a user would prefer them if they did equally well.
    std::vector<Trial> candidates(const Layout& base) const {
        const Shape& shape = problem_.shape;
        const unsigned period = problem_.banks.banks * problem_.banks.bank_bytes;
        std::vector<Trial> trials;
        if (is_misaligned_) return trials;
        for (Layout& layout : kind_ == FixKind::pad ? paddings(base, shape, period, strides_)
                                                    : swizzles(base, shape, period)) {
            if (layout.widest_kept(shape) >= widest_own_ && suits_fragments(layout) &&
                layout.extra_bytes(shape) <= problem_.most_extra_bytes)
                trials.emplace_back(problem_, std::move(layout), fusion_);
        }
        std::vector<std::tuple<bool, bool, std::uint32_t, std::size_t>> order;
        order.reserve(trials.size());
        for (const Trial& trial : trials) {
            order.emplace_back(trial.widest_fused() < widest_fused_, !trial.layout().is_transparent(),
                               trial.layout().extra_bytes(shape), order.size());
        }
        std::ranges::sort(order);
        std::vector<Trial> sorted;
        sorted.reserve(trials.size());
        for (const auto& key : order) sorted.push_back(std::move(trials[std::get<3>(key)]));
        return sorted;
    }

    /// A request that has failed one layout mostly fails the next too, so few are looked at.
    const Trial* first_perfect(const std::vector<Trial>& trials) const {
        std::vector<const Probe*> probes;
        for (const Group& group : groups_)
            probes.insert(probes.end(), group.probes.begin(), group.probes.end());
        for (const Trial& trial : trials) {
            const auto failed =
                std::ranges::find_if(probes, [&](const Probe* probe) { return trial.loss(*probe) > 0; });
            if (failed == probes.end()) return &trial;
            std::rotate(probes.begin(), failed, failed + 1);
        }
        return nullptr;
    }

    /// From the first `depth` requests of each group. It stops early once it is past `limit`.
    double estimated_loss(const Trial& trial, std::size_t depth, double limit) const {
        double total = 0;
        for (auto group = groups_.begin(); group != groups_.end() && total <= limit; ++group) {
            double loss = 0;
            double weight = 0;
            for (std::size_t i = 0; i < std::min(depth, group->probes.size()); ++i) {
                loss += group->probes[i]->weight * trial.loss(*group->probes[i]);
                weight += group->probes[i]->weight;
            }
            total += loss * (group->weight / weight);
        }
        return total;
    }

    /// Ever fewer layouts meet ever more requests. Null if the winner loses far more than `wanted`.
    const Trial* race(const std::vector<Trial>& trials, double wanted) const {
        std::vector<std::pair<double, const Trial*>> field;
        field.reserve(trials.size());
        for (const Trial& trial : trials) field.emplace_back(0, &trial);
        using Round = std::pair<std::size_t, std::size_t>;
        for (const auto& [depth, survivors] : {Round{4, 48}, Round{24, 8}, Round{256, 1}}) {
            // The least losses so far. A layout that passes them all is out, by however much.
            std::priority_queue<double> leading({}, std::vector(survivors, 2 * today_.excessive));
            for (auto& [loss, trial] : field) {
                loss = estimated_loss(*trial, depth, leading.top());
                leading.push(loss);
                leading.pop();
            }
            std::ranges::sort(field);
            field.resize(std::min(field.size(), survivors));
        }
        const bool has_chance = !field.empty() && field.front().first <= wanted * (1 + least_gain / 2);
        return has_chance ? field.front().second : nullptr;
    }

    const Problem& problem_;
    FixKind kind_;
    Fusion fusion_;
    std::vector<Group> groups_;
    std::set<std::uint32_t> strides_;
    Passes today_;
    unsigned widest_own_ = 1;
    unsigned widest_fused_ = 0;
    /// A wide access does not start at a multiple of its size from the array's start.
    bool is_misaligned_ = false;
};

}  // namespace

Passes passes_of(const gpu::SharedRequest& request, gpu::ptx::AtomicForm form, const gpu::BankLayout& banks) {
    // Nobody reads these, and to clear them would take longer than the count.
    thread_local gpu::BankTotals totals;
    Passes sum;
    gpu::for_each_round(request, form, [&](const gpu::SharedRequest& round) {
        const gpu::BankCost cost = gpu::tally(round, banks, totals);
        sum.all += cost.wavefronts;
        sum.excessive += cost.excessive();
    });
    return sum;
}

std::vector<std::uint32_t> common_strides(const std::vector<Probe>& probes) {
    constexpr std::size_t most_probes = 256;
    constexpr std::size_t most_strides = 3;
    constexpr double least_share = 0.05;
    std::map<std::uint32_t, double> costs;
    double all = 0;
    std::map<std::size_t, std::size_t> seen;
    for (const Probe& probe : probes) {
        if (probe.today.excessive == 0 || ++seen[probe.line] > most_probes) continue;
        const gpu::SharedRequest& request = probe.request;
        std::uint32_t previous = request.addresses[gpu::lowest_lane(request.lanes)];
        gpu::for_each_lane(request.lanes, [&](unsigned lane) {
            const std::uint32_t address = request.addresses[lane];
            const std::uint32_t before = std::exchange(previous, address);
            if (address <= before + request.bytes) return;
            costs[address - before] += probe.weight * probe.today.excessive;
            all += probe.weight * probe.today.excessive;
        });
    }
    std::vector<std::uint32_t> strides;
    for (const auto& [stride, cost] : costs) {
        if (cost >= least_share * all) strides.push_back(stride);
    }
    std::ranges::stable_sort(strides, std::greater{}, [&](std::uint32_t stride) { return costs.at(stride); });
    strides.resize(std::min(strides.size(), most_strides));
    return strides;
}

Solution try_layout(const Problem& problem, const Layout& layout, Fusion fusion) {
    const Trial trial(problem, layout, fusion);
    Solution solution{layout, fusion, false, std::vector<Passes>(problem.lines)};
    for (const Probe& probe : problem.probes) {
        const Passes passes = trial.passes(probe);
        solution.by_line[probe.line].add(passes, probe.weight);
        solution.total.add(passes, probe.weight);
        solution.splits |= trial.piece_bytes(probe) < probe.request.bytes;
    }
    return solution;
}

std::optional<Solution> best_layout(const Problem& problem, FixKind kind) {
    const Search cautious(problem, kind, Fusion::lost);
    std::optional<Solution> solution = cautious.run();
    return solution || !cautious.has_fused_accesses() ? solution : Search(problem, kind, Fusion::kept).run();
}

std::optional<LongerElements> longer_elements(const Problem& problem) {
    const Shape& shape = problem.shape;
    std::uint32_t member = gpu::word_bytes;
    Passes today;
    for (const Probe& probe : problem.probes) {
        member = std::max(member, probe.own_bytes);
        today.add(probe.today, probe.weight);
    }
    if (shape.element_bytes <= member || shape.element_bytes % member != 0 ||
        !problem.fragment_strides.empty() || shape.columns * shape.rows * member > problem.most_extra_bytes)
        return std::nullopt;
    Problem of_members = problem;
    of_members.shape = {member, shape.bytes() / member};
    Layout layout;
    layout.gaps.push_back({shape.element_bytes / member, 1});
    Solution solution = try_layout(of_members, layout, Fusion::lost);
    if (solution.total.all > today.all - least_gain * today.excessive) return std::nullopt;
    return LongerElements{member, std::move(solution)};
}

}  // namespace slicebank::banks
