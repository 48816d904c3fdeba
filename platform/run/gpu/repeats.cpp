#include "platform/run/gpu/repeats.hpp"

#include <algorithm>
#include <utility>

namespace slicebank {
namespace {

constexpr std::size_t most_printed_bytes = 1U << 20U;

/// The bytes that could be hashed in the time that its simulation took, roughly.
double cost_of(const LaunchOutcome& outcome, GpuTiming timing) {
    constexpr std::uint64_t overhead_instructions = 2000;
    const double an_instruction = timing == GpuTiming::off ? 50 : 500;
    return an_instruction *
           static_cast<double>(outcome.counts.at(gpu::warp_instructions) + overhead_instructions);
}

Fingerprint key_of(const Fingerprint& identity, const std::map<std::uint64_t, Fingerprint>& state) {
    std::vector<std::uint64_t> words(identity.begin(), identity.end());
    for (const auto& [part, fingerprint] : state)
        words.insert(words.end(), {part, fingerprint[0], fingerprint[1]});
    return fingerprint_of_all(words);
}

}  // namespace

LaunchOutcome Repeats::run(gpu::ptx::Launch launch, GpuTiming timing, const Simulate& simulate) {
    state_.take_reached();
    Fingerprint identity = fingerprint_of(launch);
    identity[0] += static_cast<std::uint64_t>(timing);
    Series& series = series_of(identity);
    const bool searches = is_worth_searching(series) && !reads_clock(*launch.kernel);

    Fingerprints before;
    Record record{};
    if (searches) {
        for (const std::uint64_t part : series.parts) before[part] = fingerprint(series, part);
        record.key = key_of(identity, before);
        if (const auto found = records_by_key_.find(record.key); found != records_by_key_.end())
            return replay(series, found->second, launch);
        ++series.misses;
        launch.print = [&record, print = std::move(launch.print)](std::string_view text) {
            if (record.printed.size() <= most_printed_bytes) record.printed += text;
            if (print) print(text);
        };
    }

    const std::uint64_t heap_calls = memory_.heap_calls();
    const std::size_t parts_before = series.parts.size();
    if (timing != GpuTiming::off) {
        state_.hand_over_caches();
        series.parts.insert(GpuState::caches);
    }
    LaunchOutcome outcome = simulate(std::move(launch));
    for (const std::uint64_t address : state_.take_reached()) series.parts.insert(address);
    parts_listed_ += series.parts.size() - parts_before;
    series.cost = cost_of(outcome, timing);

    if (searches && outcome.completed && series.parts.size() == parts_before &&
        memory_.heap_calls() == heap_calls && record.printed.size() <= most_printed_bytes) {
        record.outcome = outcome;
        keep(series, before, std::move(record));
    }
    return outcome;
}

void Repeats::forget() {
    series_.clear();
    parts_listed_ = 0;
    records_by_key_.clear();
    records_.clear();
    bytes_ = 0;
}

Repeats::Series& Repeats::series_of(const Fingerprint& identity) {
    constexpr std::size_t most_entries = 200'000;
    if (series_.size() + parts_listed_ > most_entries) {
        series_.clear();
        parts_listed_ = 0;
    }
    return series_[identity];
}

// Each launch earns a part of what it would save, and less after each search in vain. So a short kernel in
// a large allocation, or one whose data never repeats, is hardly slowed.
bool Repeats::is_worth_searching(Series& series) {
    if (series.cost == 0) return false;
    series.allowance += series.cost / ((series.misses + 1.0) * (series.misses + 1.0));
    std::erase_if(series.parts, [&](std::uint64_t part) { return !state_.exists(part); });
    std::uint64_t price = 0;
    for (const std::uint64_t part : series.parts) {
        if (host_is_concurrent && state_.is_exposed(part)) return false;
        price += state_.weight_of(part) * (state_.is_known(part) ? 1 : 2);
    }
    // Hashing makes the host provide even the pages that nobody uses.
    constexpr std::uint64_t most_weight = std::uint64_t{4} << 30U;
    return price <= most_weight && series.allowance >= static_cast<double>(price);
}

Fingerprint Repeats::fingerprint(Series& series, std::uint64_t part) {
    if (!state_.is_known(part)) series.allowance -= static_cast<double>(state_.weight_of(part));
    return state_.fingerprint(part);
}

LaunchOutcome Repeats::replay(Series& series, std::list<Record>::iterator record,
                              const gpu::ptx::Launch& launch) {
    for (const GpuState::Copy& change : record->changes) {
        if (change.part != GpuState::caches)
            series.allowance -= static_cast<double>(state_.weight_of(change.part));
        state_.restore(change);
    }
    if (launch.print && !record->printed.empty()) launch.print(record->printed);
    records_.splice(records_.end(), records_, record);
    series.misses = 0;
    ++reused_;
    return record->outcome;
}

void Repeats::keep(Series& series, const Fingerprints& before, Record record) {
    constexpr std::uint64_t bytes_a_counter = 128;
    record.bytes = sizeof record + record.printed.capacity() +
                   record.outcome.counts.size() * bytes_a_counter +
                   record.outcome.shared_use.size() * sizeof(gpu::SharedUse) +
                   record.outcome.breakdown.bytes() + record.outcome.requests->bytes();
    Fingerprints changed;
    for (const auto& [part, old] : before) {
        if (const Fingerprint now = fingerprint(series, part); now != old) {
            changed[part] = now;
            record.bytes += state_.weight_of(part);
        }
    }
    if (record.bytes > most_bytes) return;
    for (bytes_ += record.bytes; bytes_ > most_bytes; records_.pop_front()) {
        bytes_ -= records_.front().bytes;
        records_by_key_.erase(records_.front().key);
    }
    for (const auto& [part, now] : changed) record.changes.push_back(state_.save(part, now));
    const Fingerprint key = record.key;
    records_by_key_[key] = records_.insert(records_.end(), std::move(record));
}

}  // namespace slicebank
