#include "models/gpu/sampling/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/gpu/sm/activity.hpp"

namespace slicebank::gpu {
namespace {

/// The first wave after a gap is not measured, and the next three give two intervals.
constexpr std::uint64_t least_waves = 4;
constexpr std::uint64_t most_waves = 20;
/// A sample with so little noise shows a steady state.
constexpr double steady = 0.012;
/// Blocks are timed again when they are so unlike the samples, and have cast this much doubt on the launch.
constexpr double most_unlike = 0.03;
constexpr double most_doubt = 0.005;
/// A shift of a few cycles moves a kernel's time by about 1 %, and a sample's by more.
constexpr double least_doubt = 0.015;

std::uint64_t resident_blocks(const Grid& grid, const Config& config) {
    return std::uint64_t{grid.occupancy.blocks} * config.multiprocessors;
}

double real(std::uint64_t value) {
    return static_cast<double>(value);
}

std::uint64_t whole(double value) {
    return static_cast<std::uint64_t>(std::llround(std::max(value, 0.0)));
}

double cycle_of(const std::valarray<double>& reading) {
    return reading[reading.size() - 1];
}

double instructions_a_cycle(const Config& config) {
    return real(std::uint64_t{config.schedulers} * config.issue_width) / config.issue_cycles;
}

}  // namespace

bool Sampler::is_worthwhile(const Grid& grid, const Config& config) {
    return grid.launch.grid.size() >= (2 * least_waves + 3) * resident_blocks(grid, config);
}

Sampler::Sampler(Parts parts)
    : parts_(std::move(parts)),
      wave_(resident_blocks(parts_.grid, parts_.config)),
      placed_(parts_.grid.blocks_placed),
      untimed_before_(parts_.untimed.counts().executed.blocks) {
    constexpr std::uint64_t most_waves_a_grid = 800;
    wave_ *= 1 + parts_.grid.launch.grid.size() / wave_ / most_waves_a_grid;
    parts_.untimed.counts().declare(untimed_counters_.scope("untimed"));
    for (const auto& [counter, count] : parts_.counters.counts()) names_.push_back(counter);
    sum_.resize(names_.size() + 1);
    for (; timed_ < placed_; ++timed_) running_[timed_] = timed_;
}

// Blocks end in bursts, so a wave's mean is a far steadier mark than its last block. A kernel that writes
// faster than memory takes it has got only as far as its writes.
void Sampler::after_window(std::span<const Handover> handovers, std::uint64_t written_at) {
    written_at_ = written_at;
    if (handovers.empty()) return;
    const std::uint64_t size = parts_.grid.launch.grid.size();
    Reading reading(sum_.size());
    std::ranges::transform(parts_.counters.counts(), std::begin(reading),
                           [](const auto& each) { return real(each.second); });
    for (const Handover& handover : handovers) {
        note_end(handover);
        if (placed_ == size) continue;
        running_[placed_++] = timed_++;
        reading[names_.size()] = real(std::max(handover.ended_at, written_at));
        sum_ += reading;
        if (++placed_in_wave_ < wave_) continue;
        waves_.emplace_back(sum_ / real(wave_));
        sum_ = 0;
        placed_in_wave_ = 0;
    }
    if (size - placed_ < (least_waves + 1) * wave_ || !has_settled()) return;
    take_sample();
    skip(handovers.back().ended_at);
}

void Sampler::note_end(const Handover& handover) {
    running_.erase(handover.block);
    const auto next = std::ranges::upper_bound(gaps_, handover.block, {}, &Gap::first_block);
    std::uint64_t& latest = next == gaps_.end() ? ended_at_ : next->earlier_ended_at;
    latest = std::max(latest, handover.ended_at);
}

bool Sampler::has_settled() const {
    // A block that outlives its wave by so much needs the others around it, or it would run too fast.
    if (waves_.size() < least_waves || timed_ - running_.begin()->second > least_waves * wave_) return false;
    return waves_.size() >= most_waves || noise() <= steady;
}

/// The earlier ones let the GPU settle.
std::span<const Sampler::Reading> Sampler::measured_waves() const {
    return std::span(waves_).last(waves_.size() - 1 - waves_.size() / 10);
}

/// The standard error of the cycles for a block or for an instruction, whichever is less, as a share of them.
double Sampler::noise() const {
    const std::span measured = measured_waves();
    const double intervals = real(measured.size() - 1);
    const Reading mean = (measured.back() - measured.front()) / intervals;
    const std::size_t instructions = place_of(warp_instructions);
    double by_block = 0;
    double by_instruction = 0;
    for (std::size_t i = 1; i < measured.size(); ++i) {
        const Reading each = measured[i] - measured[i - 1];
        const double cycles = cycle_of(each) / std::max(cycle_of(mean), 1.0);
        by_block += std::pow(cycles - 1, 2);
        by_instruction += std::pow(cycles - each[instructions] / std::max(mean[instructions], 1.0), 2);
    }
    // Bursts shift instructions and cycles together, so the second counts only where blocks clearly differ.
    return std::sqrt(std::min(by_block, 2 * by_instruction) / intervals / (intervals - 1));
}

std::size_t Sampler::place_of(const Counter& counter) const {
    return static_cast<std::size_t>(std::ranges::find(names_, counter) - names_.begin());
}

void Sampler::take_sample() {
    const std::span measured = measured_waves();
    const std::size_t intervals = measured.size() - 1;
    const Reading each = (measured.back() - measured.front()) / real(intervals * wave_);
    Sample sample{.cycles = std::max(cycle_of(each), 1 / real(wave_)),
                  .noise = noise(),
                  .counts = {std::begin(each), std::end(each)}};
    sample.demand = demand_of([&](const Counter& counter) { return each[place_of(counter)]; });
    samples_.push_back(std::move(sample));
    waves_.clear();
    sum_ = 0;
    placed_in_wave_ = 0;
}

Demand Sampler::demand_of(const std::function<double(const Counter&)>& count) const {
    const Config& config = parts_.config;
    const double multiprocessors = config.multiprocessors;
    const double passes = count(shared_wavefronts) + count(constant_passes);
    const double dram_bytes_a_cycle =
        config.memory.dram_gb_per_s * 10 * config.memory.dram_percent / config.clock_mhz;
    constexpr double sectors_a_line = double{memory::line_bytes} / memory::sector_bytes;
    return {std::max(count(warp_instructions), 1.0) / instructions_a_cycle(config) / multiprocessors,
            passes * config.bank_timing.pass_cycles / multiprocessors,
            count(global_sectors) / sectors_a_line / multiprocessors,
            count(float64_operations) / config.rates.float64 / multiprocessors,
            count(special_operations) / config.rates.special / multiprocessors,
            (count(memory::dram_read_bytes) + count(memory::dram_write_bytes)) / dram_bytes_a_cycle};
}

/// Runs chunks untimed for as long as they are like the samples, but leaves enough for a last sample. No gap
/// takes more than half of a long grid, for blocks may differ in ways that their demand does not show.
void Sampler::skip(std::uint64_t cycle) {
    constexpr std::uint64_t most_chunks = 64;
    constexpr std::uint64_t waves_a_short_gap = 48;
    Grid& grid = parts_.grid;
    const std::uint64_t size = grid.launch.grid.size();
    const std::uint64_t end =
        std::min(size - least_waves * wave_, placed_ + std::max(size / 2, waves_a_short_gap * wave_));
    Gap& gap = gaps_.emplace_back(Gap{placed_, cycle, std::exchange(ended_at_, 0)});
    for (double doubt = 0; placed_ < end && !grid.stopped;) {
        const std::uint64_t usual = std::max(wave_, size / most_chunks);
        const Chunk& chunk =
            gap.chunks.emplace_back(run_chunk(end - placed_ < 2 * usual ? end - placed_ : usual));
        const Estimate each = estimate(chunk.demand, samples_);
        if (each.unlike <= most_unlike * each.cycles) continue;
        doubt += each.unlike * real(chunk.blocks);
        if (doubt > most_doubt * samples_.back().cycles * real(size)) break;
    }
}

Sampler::Chunk Sampler::run_chunk(std::uint64_t blocks) {
    Chunk chunk{blocks};
    const Counts before = untimed_counters_.counts();
    const std::uint64_t first = placed_;
    parts_.grid.blocks_placed = placed_ += blocks;
    BlockTrace so_far{};
    parts_.untimed.run(
        parts_.grid,
        {.first_block = first,
         .blocks = blocks,
         .should_stop = parts_.should_stop,
         .trace = [&](const BlockTrace& trace) {
             so_far = {trace.block, trace.warp_instructions +
                                        (trace.block == so_far.block ? so_far.warp_instructions : 0)};
             chunk.most_instructions = std::max(chunk.most_instructions, so_far.warp_instructions);
             warm(trace, chunk);
         }});
    Counts counts{{memory::dram_read_bytes, chunk.dram.read}, {memory::dram_write_bytes, chunk.dram.written}};
    add_increase(counts, before, untimed_counters_.counts());
    chunk.demand = demand_of([&](const Counter& counter) { return real(counts[counter]) / real(blocks); });
    return chunk;
}

/// The second-level cache sees all blocks, so that those that are timed hit and miss as they would.
void Sampler::warm(const BlockTrace& trace, Chunk& chunk) {
    constexpr std::size_t lead = 12;
    const Config::Memory& memory = parts_.config.memory;
    const bool whole_lines = memory.l1_holds_global && memory.l1_whole_lines;
    // Blocks go wherever one has ended, so no two are tied to the same partition.
    const auto scattered = static_cast<unsigned>(trace.block * 0x9e37'79b9'7f4a'7c15U >> 32U);
    const unsigned multiprocessor = (scattered ^ scattered >> 15U) % parts_.config.multiprocessors;
    const memory::Level& l2 = parts_.l2.seen_from(multiprocessor);
    const std::span accesses = trace.accesses;
    for (std::size_t i = 0; i < accesses.size() + lead; ++i) {
        if (i < accesses.size()) l2.foresee(accesses[i].sectors.line);
        if (i < lead) continue;
        auto [sectors, access] = accesses[i - lead];
        if (access == Access::load && whole_lines) sectors.mask = memory::Sectors::all;
        if (access != Access::store) parts_.l2.warm(multiprocessor, sectors, false, chunk.dram);
        if (access != Access::load) parts_.l2.warm(multiprocessor, sectors, true, chunk.dram);
    }
}

// A timed block ends later by the gaps before it. A long one runs beside the blocks of the gaps after it,
// which may slow it by anything up to their own time.
std::uint64_t Sampler::finish(std::uint64_t drained_at, Counts& estimated) {
    if (waves_.size() >= least_waves) take_sample();
    Sampling& sampling = parts_.grid.sampling;
    sampling.blocks_timed -= parts_.untimed.counts().executed.blocks - untimed_before_;
    const Config& config = parts_.config;
    std::vector<double> weights(samples_.size());
    L2::DramBytes dram;
    double added = 0;
    double doubt = 0;
    // By when the longest untimed blocks end: with a multiprocessor to themselves, or at the others' pace.
    double soonest_end = 0;
    double latest_end = 0;
    double end = real(drained_at);
    for (const Gap& gap : gaps_) {
        end = std::max(end, real(gap.earlier_ended_at) + added);
        for (const Chunk& chunk : gap.chunks) {
            const Estimate each = estimate(chunk.demand, samples_);
            const double blocks = real(chunk.blocks);
            const double alone = real(chunk.most_instructions) / instructions_a_cycle(config);
            const double among_others =
                alone * each.cycles / chunk.demand.front() * parts_.grid.occupancy.blocks;
            const double middle = real(gap.cycle) + added + each.cycles * blocks / 2;
            soonest_end = std::max(soonest_end, middle + alone);
            latest_end = std::max(latest_end, middle + std::max(alone, among_others));
            added += each.cycles * blocks;
            doubt += (each.unlike + each.noise + least_doubt * each.cycles) * blocks;
            for (std::size_t i = 0; i < weights.size(); ++i) weights[i] += each.weights[i] * blocks;
            dram = {dram.read + chunk.dram.read, dram.written + chunk.dram.written};
        }
    }
    if (gaps_.empty()) return drained_at;
    end = std::max(end, real(std::max(ended_at_, written_at_)) + added);
    soonest_end = std::max(soonest_end, end);
    latest_end = std::max(latest_end, real(drained_at) + added);
    sampling.uncertain_cycles = whole(doubt + (latest_end - soonest_end) / 2);
    add_estimated(weights, dram, estimated);
    return whole((soonest_end + latest_end) / 2);
}

void Sampler::add_estimated(const std::vector<double>& weights, L2::DramBytes dram, Counts& estimated) const {
    Counts counts;
    const Counts exact = untimed_counters_.counts();
    for (std::size_t name = 0; name < names_.size(); ++name) {
        double count = 0;
        for (std::size_t i = 0; i < samples_.size(); ++i) count += weights[i] * samples_[i].counts[name];
        if (!exact.contains(names_[name])) counts[names_[name]] = whole(count);
    }
    counts[memory::dram_read_bytes] = dram.read;
    counts[memory::dram_write_bytes] = dram.written;
    if (parts_.config.memory.l2_kib != 0) counts[l2_counters.misses] = dram.read / memory::sector_bytes;
    counts[warp_cycles] = counts[issue_cycles];
    for (const Counter& stall : stall_counters) counts[warp_cycles] += counts[stall];
    add_all(estimated, counts);
}

}  // namespace slicebank::gpu
