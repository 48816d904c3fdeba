#include "platform/cuda/server/card.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "platform/banks/fixes/advice.hpp"
#include "platform/devices/gpu_energy.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::cudart {
namespace {

namespace ptx = gpu::ptx;

constexpr std::size_t max_printed_bytes = 32U << 20U;

struct FaultKind {
    const char* name;
    Status status;
};

/// By Diagnostic::Kind. On a card, a deadlock would run into the watchdog.
constexpr auto fault_kinds = std::to_array<FaultKind>({
    {"out_of_range", Status::illegal_address},
    {"misaligned", Status::misaligned_address},
    {"deadlock", Status::launch_timeout},
    {"trap", Status::launch_failure},
    {"assertion", Status::assertion},
    {"stack_overflow", Status::illegal_address},
    {"unwritten_shared", Status::success},
    {"cycle_limit", Status::launch_timeout},
});

/// These find nothing wrong with the program, and have no entry above.
bool doubts_the_model(const ptx::Diagnostic& diagnostic) {
    return diagnostic.kind == ptx::Diagnostic::Kind::divergence ||
           diagnostic.kind == ptx::Diagnostic::Kind::clock;
}

const FaultKind& kind_of(const ptx::Diagnostic& diagnostic) {
    return fault_kinds.at(static_cast<std::size_t>(diagnostic.kind));
}

Report::Triple triple_of(const ptx::Dim3& shape) {
    return {shape.x, shape.y, shape.z};
}

Report::Finding finding_of(const ptx::Diagnostic& diagnostic) {
    std::string message = diagnostic.message();
    if (diagnostic.kind == ptx::Diagnostic::Kind::endless)
        message += " If it is not endless, raise --set cycle_limit.";
    return {kind_of(diagnostic).name, kind_of(diagnostic).status != Status::success, diagnostic.kernel,
            std::move(message), place_of(diagnostic)};
}

void account_unsimulated(Report& report, const std::map<std::string, std::uint64_t>& calls) {
    if (calls.empty()) return;
    std::string list;
    std::uint64_t total = 0;
    for (const auto& [name, count] : calls) {
        list += fmt::format("{}{} ({} call{})", total == 0 ? "" : ", ", name, with_separators(count),
                            count == 1 ? "" : "s");
        total += count;
    }
    report.results.push_back({"calls_not_simulated", static_cast<std::int64_t>(total)});
    report.notes.push_back(fmt::format(
        "Computed on the host and not simulated: {}. Any time or speed that the program gives for that means "
        "nothing.",
        list));
}

}  // namespace

Card::Card(const Device& device, Options options)
    : device_(device),
      options_(std::move(options)),
      filter_(options_.filter),
      gpu_(device, options_.simulation) {
    memory().provide = std::bind_front(&MemoryFile::provide, &memory_file_);
    if (options_.sanitizes) audit_.emplace();
}

DeviceFacts Card::facts() const {
    const gpu::Config& all = config();
    const gpu::Config::Limits& limits = all.limits;
    DeviceFacts facts{
        .major = all.banks.generation,
        .minor = all.generation_minor,
        .multiprocessors = all.multiprocessors,
        .clock_khz = std::llround(1e3 * all.clock_mhz),
        .warps = limits.warps,
        .blocks = limits.blocks,
        .threads_per_block = limits.threads_per_block,
        .grid_width = limits.grid_width,
        .registers = limits.registers,
        .float32_over_float64 = all.rates.float32 / all.rates.float64,
        .shared_bytes = limits.shared_bytes,
        .shared_bytes_per_block = limits.shared_bytes_per_block,
        .usual_shared_bytes = limits.usual_shared_bytes(),
        .shared_reserved = limits.shared_reserved,
        .l2_bytes = std::int64_t{all.memory.l2_kib} << 10U,
        .dram_bytes = std::int64_t{all.memory.dram_mib} << 20U,
        .dram_bus_bits = all.memory.dram_bus_bits,
        // Programs work out the bandwidth as twice the clock times the width.
        .dram_clock_khz = std::llround(1e6 * all.memory.dram_gb_per_s * 8 / all.memory.dram_bus_bits / 2),
        .l1_holds_global = all.memory.l1_holds_global ? 1 : 0,
        .dram_bytes_per_second = 1e9 * all.memory.dram_gb_per_s * all.memory.dram_percent / 100,
        .host_bytes_per_second = 1e9 * all.memory.host_gb_per_s,
        .start_seconds = 1e-6 * all.launch_us,
        .sanitizes = options_.sanitizes};
    const std::string& description = device_.description().empty() ? device_.name() : device_.description();
    fmt::format("{} (simulated)", description.substr(0, description.find(" (")))
        .copy(facts.name.data(), facts.name.size() - 1);
    return facts;
}

std::uint64_t Card::allocate(std::uint64_t bytes, Purpose purpose) {
    const std::uint64_t address = memory().allocate(bytes);
    if (purpose == Purpose::object) return address;
    memory().peek(address)->number = ++allocations_;
    if (!audit_) return address;
    audit_->allocate({address, bytes, allocations_, purpose});
    // A launch that is not run again marks nothing as written, which is right only in the same allocations.
    if (std::exchange(last_address_, address) >= address) gpu_.forget_outcomes();
    return address;
}

void Card::abandon(std::uint64_t address) {
    if (audit_) audit_->abandon(address);
}

void Card::release(std::uint64_t address) {
    if (audit_) audit_->release(address);
    memory().release(address);
}

std::unique_ptr<ptx::Module> Card::load(DeviceCode code, BuildTime built_at) {
    std::string& ptx = code.ptx;
    std::string name = fmt::format("module{}.ptx", ++modules_);
    if (ptx.find(".loc\t") == std::string::npos && ptx.find(".loc ") == std::string::npos &&
        ptx.find(".entry") != std::string::npos) {
        // A program that resets the device loads its modules again.
        const auto known = std::ranges::find(ptx_files_, ptx, &File::bytes);
        name = known != ptx_files_.end() ? known->name : ptx_files_.emplace_back(File{name, ptx}).name;
    }
    ptx::Target target = options_.imitates_ptxas
                             ? config().target()
                             : ptx::Target{.plain_capability = config().target().capability()};
    target.allocations = std::move(code.allocations);
    target.lines = std::move(code.lines);
    target.options = code.options;
    auto module = std::make_unique<ptx::Module>(std::move(ptx), name, memory(), std::move(target));
    for (const auto& [index, path] : module->source().files) {
        BuildTime& oldest =
            build_times_.try_emplace(std::filesystem::path(path).lexically_normal(), built_at).first->second;
        oldest = std::min(oldest, built_at);
    }
    return module;
}

void Card::unload(const ptx::Module& module) {
    gpu_.forget_kernels();
    if (audit_) audit_->sanitizer.forget_kernels();
    module.release(memory());
}

void Card::note(const HostAccesses& accesses) {
    gpu_.set_host_concurrent(accesses.has_threads);
    for (const std::uint64_t address : accesses.exposed) {
        if (ptx::GlobalMemory::Allocation* allocation = memory().peek(address)) allocation->is_exposed = true;
        memory().at_or_below(address);
    }
    for (const std::uint64_t address : accesses.reached) memory().at_or_below(address);
    if (audit_ && audit_->note(accesses.writes)) gpu_.forget_outcomes();
}

Card::Outcome Card::run(ptx::Launch launch) {
    Outcome outcome;
    launch.cycle_limit = options_.cycle_limit;
    launch.inspector = audit_ ? &audit_->sanitizer : nullptr;
    launch.warn = [this](const ptx::Diagnostic& diagnostic) {
        if (!doubts_the_model(diagnostic)) return note(finding_of(diagnostic));
        if (diagnostic.kind == ptx::Diagnostic::Kind::divergence)
            unsure_lines_.emplace(diagnostic.line.file, diagnostic.line.line);
        notes.insert(fmt::format("At {}:{}, a thread of kernel {} {}.", diagnostic.line.file,
                                 diagnostic.line.line, diagnostic.kernel, diagnostic.description));
    };
    launch.print = [&](std::string_view text) {
        const bool fits = outcome.printed.size() + text.size() <= max_printed_bytes;
        if (fits) outcome.printed += text;
        printing_was_cut_ |= !fits;
    };
    const bool is_chosen = filter_.chooses(launch.kernel->name);
    const std::string label =
        fmt::format("launch {}, {}", filter_.launches(), shortened(launch.kernel->name, 16));
    const LaunchOutcome result = gpu_.run(launch, label, is_chosen);
    if (audit_) {
        for (Report::Finding& finding : audit_->take_findings(launch, memory())) note(std::move(finding));
    }
    if (result.fault) {
        outcome.status = kind_of(*result.fault).status;
        note(finding_of(*result.fault));
    }
    // Programs divide by what their events measure, so even an untimed launch takes some time.
    outcome.seconds = result.cycles > 0 ? config().seconds_of(result.cycles) : 1e-6 * config().launch_us;
    if (is_chosen) {
        record(launch, result);
        if (filter_.is_spent() && options_.on_last_chosen) options_.on_last_chosen();
    } else {
        excessive_left_out_ += result.counts.at(gpu::shared_excessive);
    }
    return outcome;
}

void Card::record(const ptx::Launch& launch, const LaunchOutcome& outcome) {
    const std::size_t kernel = profile_.add(launch, outcome);
    recording_.add(launch, outcome.shared_use, outcome.requests);
    if (launches_.size() == max_listed_launches) return;
    const Counts& counts = outcome.counts;
    const double seconds = config().seconds_of(outcome.cycles);
    launches_.push_back(
        {kernel,
         triple_of(launch.grid),
         triple_of(launch.block),
         launch.dynamic_shared_bytes,
         outcome.completed,
         outcome.cycles,
         seconds,
         gpu_.timing() == GpuTiming::off ? 0 : gpu_device::energy(device_, counts, seconds).joules(),
         counts.at(gpu::warp_instructions),
         {counts.at(gpu::shared_requests), counts.at(gpu::shared_wavefronts), counts.at(gpu::shared_ideal)},
         outcome.uncertain_cycles});
}

void Card::note_bad_launch(const std::string& kernel, const std::string& message) {
    note({"bad_launch", true, kernel, message});
}

// After a fault, every call that would free anything fails.
void Card::note_leaks() {
    const auto ended_a_launch = [](const Report::Finding& finding) {
        return finding.is_fault && finding.place;
    };
    if (!audit_ || std::ranges::any_of(findings_, ended_a_launch)) return;
    for (Report::Finding& leak : audit_->leaks()) note(std::move(leak));
}

/// One of each kind and severity for a line of a kernel, or for a pair of lines.
void Card::note(Report::Finding finding) {
    const auto line_of = [](const std::optional<Report::Finding::Place>& place) {
        return place ? Line{place->file, place->line} : Line{};
    };
    const Line own = finding.is_error && !finding.place ? Line{finding.message, 0} : line_of(finding.place);
    const Line other = line_of(finding.other);
    const bool is_new = places_found_
                            .emplace(finding.kind + finding.severity(), finding.kernel, std::min(own, other),
                                     std::max(own, other))
                            .second;
    if (is_new && (finding.is_fault || findings_.size() < max_findings))
        findings_.push_back(std::move(finding));
}

void Card::note_untimed_launches(Report& report) const {
    const std::uint64_t others = filter_.launches() - filter_.chosen();
    if (others > 0) {
        report.results.push_back({"other_launches", static_cast<std::int64_t>(others)});
        report.notes.push_back(fmt::format(
            "This report covers {} of {} launches. The others, with {} excessive wavefronts, ran untimed and "
            "left the caches as they were.",
            with_separators(filter_.chosen()), with_separators(filter_.launches()),
            with_separators(excessive_left_out_)));
    }
    if (others > 0 || report.is_untimed)
        report.notes.emplace_back(
            "The program's own timings mean nothing, as its events see an untimed launch as empty.");
}

void Card::account(Report& report) {
    gpu_.finish();
    profile_.account(report, device_, gpu_);
    banks::add_fixes(report, recording_, config());
    report.launches = std::move(launches_);
    report.findings = findings_;

    const std::uint64_t launches = report.counters.at(gpu::launches);
    report.results.push_back({"launches", static_cast<std::int64_t>(launches)});
    if (!unsure_lines_.empty())
        report.results.push_back({"unsure_lines", std::int64_t{std::ssize(unsure_lines_)}});
    note_untimed_launches(report);
    account_unsimulated(report, unsimulated_calls);
    report.notes.insert(report.notes.end(), notes.begin(), notes.end());
    if (launches > max_listed_launches)
        report.notes.push_back(fmt::format("All launches are summed, and the first {} listed.",
                                           with_separators(max_listed_launches)));
    if (places_found_.size() > findings_.size())
        report.notes.push_back(
            fmt::format("{} more findings are left out.", places_found_.size() - findings_.size()));
    if (printing_was_cut_)
        report.notes.push_back(
            fmt::format("What a launch printed past {} MiB was dropped.", max_printed_bytes >> 20U));
    if (!ptx_files_.empty()) {
        report.notes.push_back(fmt::format(
            "Lines of {} are lines of PTX, which --out saves. For source lines, build with 'nvcc -lineinfo', "
            "as 'slicebank build' does.",
            ptx_files_.front().name));
    }
}

}  // namespace slicebank::cudart
