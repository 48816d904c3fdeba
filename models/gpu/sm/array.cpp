#include "models/gpu/sm/array.hpp"

#include "models/gpu/sm/bank_socket.hpp"

namespace slicebank::gpu {
namespace {

unsigned quanta_a_window(const Config& config, const L2& l2, std::uint64_t most_cycles) {
    const std::uint64_t unseen = std::min(l2.least_latency(), config.latencies.block_start);
    const std::uint64_t cycles = std::min(unseen, std::max(most_cycles, quantum_cycles));
    return static_cast<unsigned>(std::min<std::uint64_t>(cycles / quantum_cycles, Window::most_quanta));
}

}  // namespace

MultiprocessorArray::MultiprocessorArray(const Config& config, ptx::GlobalMemory& contents, L2& l2,
                                         std::uint64_t most_cycles, unsigned threads, bool banks_as_modules)
    : config_(config),
      window_quanta_(quanta_a_window(config, l2, most_cycles)),
      shown_(config.multiprocessors),
      workers_(banks_as_modules ? 1 : std::min(threads, config.multiprocessors)) {
    for (unsigned i = 0; i < workers_.size(); ++i) threads_.emplace_back(config);
    for (unsigned i = 0; i < config.multiprocessors; ++i) {
        if (banks_as_modules)
            sockets_.push_back(std::make_unique<BankSocket>(sc_core::sc_gen_unique_name("banks"), config));
        all_.emplace_back(config, i, contents, l2.seen_from(i),
                          banks_as_modules ? sockets_.back().get() : nullptr);
    }
}

MultiprocessorArray::~MultiprocessorArray() = default;

void MultiprocessorArray::start(Grid& grid, std::uint64_t cycle) {
    const Ordering& ordering = ordering_.emplace(*grid.launch.kernel);
    inspector_ = grid.launch.inspector;
    const Timetable& timetable = timetable_.emplace(config_, *grid.launch.kernel);
    for (Multiprocessor& each : all_) each.prepare(grid, ordering, timetable, cycle);
    for (Multiprocessor::HostThread& thread : threads_) thread.begin(*grid.launch.kernel);
    const std::uint64_t first_wave = std::min(grid.launch.grid.size(), grid.occupancy.blocks * all_.size());
    for (std::uint64_t i = 0; i < first_wave; ++i) all_[i % all_.size()].add_block();
}

std::span<const Handover> MultiprocessorArray::run_window(std::uint64_t start, bool keeps_views) {
    const Window window{start, std::max(window_quanta_, 1U), window_quanta_ != 0, keeps_views};
    busy_.clear();
    handovers_.clear();
    for (Multiprocessor& each : all_) {
        if (each.has_work_before(window.end())) busy_.push_back(&each);
    }
    if (inspector_ != nullptr) inspector_->fork(ptx::Inspector::Apart::multiprocessors);
    workers_.for_each(static_cast<unsigned>(busy_.size()), [&](unsigned item, unsigned thread) {
        busy_[item]->run_ahead(window, threads_[thread]);
    });
    if (inspector_ != nullptr) inspector_->join(true);
    for (Multiprocessor* const each : busy_) each->publish();
    for (unsigned quantum = 0; quantum < window.quanta; ++quantum) {
        for (std::size_t i = 0; i < busy_.size(); ++i) {
            if (i + 1 < busy_.size()) busy_[i + 1]->foresee_turn(quantum);
            busy_[i]->take_turn(quantum, threads_.front(), handovers_);
        }
    }
    return handovers_;
}

std::uint64_t MultiprocessorArray::drained_at() const {
    return std::ranges::max_element(all_, {}, &Multiprocessor::drained_at)->drained_at();
}

std::uint64_t MultiprocessorArray::written_at() const {
    return std::ranges::max_element(all_, {}, &Multiprocessor::written_at)->written_at();
}

std::optional<ptx::Diagnostic> MultiprocessorArray::diagnose_running_warp(
    const std::string& description) const {
    for (const Multiprocessor& each : all_) {
        if (auto diagnostic = each.diagnose_running_warp(description)) return diagnostic;
    }
    return std::nullopt;
}

void MultiprocessorArray::finish(Grid& grid) {
    for (Multiprocessor& each : all_) each.finish();
    for (Multiprocessor::HostThread& thread : threads_) thread.finish(grid);
}

void MultiprocessorArray::show(std::uint64_t cycle) {
    for (std::size_t i = 0; i < all_.size(); ++i) shown_[i] = all_[i].view(cycle);
}

void MultiprocessorArray::declare(const Scope& scope) const {
    for (std::size_t i = 0; i < all_.size(); ++i) {
        const Scope multiprocessor = scope.child("sm" + std::to_string(i));
        shown_[i].declare(multiprocessor, config_);
        all_[i].declare(multiprocessor);
    }
}

std::vector<std::uint64_t> MultiprocessorArray::accesses_by_bank() const {
    std::vector<std::uint64_t> totals(config_.banks.banks);
    for (const Multiprocessor::View& view : shown_) {
        for (std::size_t bank = 0; bank < totals.size(); ++bank)
            totals[bank] += view.banks.accesses_by_bank()[bank];
    }
    return totals;
}

void MultiprocessorArray::settle() {
    for (Multiprocessor* const each : busy_) each->settle();
}

void MultiprocessorArray::declare_counters(const Scope& scope) const {
    for (const Multiprocessor& each : all_) each.declare_counters(scope);
}

}  // namespace slicebank::gpu
