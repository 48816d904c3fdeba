#include "platform/commands/cuda/command.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "models/core/trace/wave_file.hpp"
#include "platform/commands/explore/report_folder.hpp"
#include "platform/commands/explore/run.hpp"
#include "platform/cuda/server/program_file.hpp"
#include "platform/cuda/server/server.hpp"
#include "platform/report/layout.hpp"
#include "platform/run/gpu/kernel_sources.hpp"

namespace slicebank::cudart {
namespace {

namespace fs = std::filesystem;

using Setting = slicebank::Parameter;

constexpr std::int64_t most_launches = 1'000'000'000'000;

const Setting counts{"counts", "", "run what ptxas would make of a kernel, or its PTX as it is written",
                     Setting::Choice{{"machine", "ptx"}}, "machine"};
const Setting cycle_limit{"cycle_limit", "cycles", "a launch that runs longer is ended as endless",
                          Setting::Integer{1, 1'000'000'000'000}, std::int64_t{100'000'000}};
const Setting kernel_name{"kernel_name", "", "choose only launches of kernels that match",
                          Setting::Text{"a regular expression"}};
const Setting launch_skip{"launch_skip", "", "pass over so many of those",
                          Setting::Integer{0, most_launches}};
const Setting launch_count{"launch_count", "", "choose at most so many", Setting::Integer{1, most_launches}};
const Setting kills{"kill", "", "end the program after the last of them", Setting::Flag{}};
const Setting sanitize{"sanitize", "", "look for races, reads of unwritten memory, overruns and leaks",
                       Setting::Flag{}};
const std::vector all_settings{&counts,      &cycle_limit, &gpu_settings::timing(), &gpu_settings::reuse(),
                               &kernel_name, &launch_skip, &launch_count,           &kills,
                               &sanitize};

LaunchFilter::Options filter_in(const Settings& settings) {
    LaunchFilter::Options filter{
        settings.find<std::string>(kernel_name),
        static_cast<std::uint64_t>(settings.find<std::int64_t>(launch_skip).value_or(0))};
    if (const auto count = settings.find<std::int64_t>(launch_count))
        filter.count = static_cast<std::uint64_t>(*count);
    if (settings.find<bool>(kills).value_or(false) && !filter.count)
        throw Error("--kill ends the program after the last chosen launch, so it needs --launch-count.");
    return filter;
}

/// Those whose parents have ended come to us, once we are their reaper.
bool has_left_processes() {
    pid_t ended = 0;
    while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0) {
    }
    return ended == 0;
}

std::string findings_text(std::size_t count) {
    return fmt::format("the sanitizer has {} finding{}.", count, count == 1 ? "" : "s");
}

void note_ending(Report& report, const Program::Termination& termination) {
    if (termination.was_cut_short) {
        report.notes.emplace_back("--kill ended the program, before it could check its own results.");
        return;
    }
    report.results.push_back({"exit_status", std::int64_t{termination.status}});
    if (!has_left_processes()) return;
    report.results.push_back({"left_processes", true});
    report.notes.emplace_back(
        "The program left a process running. If that was to use the GPU, the report lacks it; wait for it.");
}

/// `program` has a value before the first launch.
Card::Options card_options(const Request& request, const Settings& settings,
                           std::optional<Program>& program) {
    // GCC 12 destroys a nested aggregate twice if a later member throws, so this comes first.
    LaunchFilter::Options filter = filter_in(settings);
    const GpuTiming timing = gpu_settings::timing_in(settings);
    std::string advice = gpu_settings::faster_than(timing);
    if (!advice.empty())
        advice += " --kernel-name, --launch-skip and --launch-count choose the launches to time.";
    Card::Options options{settings.get<std::string>(counts) == "machine",
                          static_cast<std::uint64_t>(settings.get<std::int64_t>(cycle_limit)),
                          {.waveform = request.waveform,
                           .traced_launch = request.traced_launch,
                           .should_stop = [&] { return program->is_over(); },
                           .timing = timing,
                           .reuses = settings.get<bool>(gpu_settings::reuse()),
                           .threads = request.threads,
                           .progress = {std::move(advice), true}},
                          std::move(filter)};
    if (settings.find<bool>(kills).value_or(false)) options.on_last_chosen = [&] { program->cut_short(); };
    options.sanitizes = settings.find<bool>(sanitize).value_or(false);
    return options;
}

Report::Source source_at(const Diagnosis::Place& place, const Card& card) {
    const auto ptx = std::ranges::find(card.ptx_files(), place.path, &File::name);
    if (ptx != card.ptx_files().end()) return {place.file, ptx->bytes};
    const auto built = card.build_times().find(place.path);
    if (built == card.build_times().end())
        return {place.file, "", "The program does not say where this source is."};
    Report::Source source = read_source(place.path);
    std::error_code unknown;
    // Python compiles its kernels as it runs.
    if (source.caveat.empty() && !place.file.ends_with(".py") &&
        fs::last_write_time(place.path, unknown) > built->second)
        source.caveat = "The source is newer than the program, so its lines may have moved.";
    return source;
}

/// There is no reference but the program's own checks.
std::optional<std::string> what_went_wrong(const Report& report, const Program::Termination& termination,
                                           const std::optional<std::string>& refusal) {
    if (refusal) return refusal;
    if (termination.signal)
        return fmt::format("the program was ended by signal {} ({}); this report has the launches so far.",
                           *termination.signal, strsignal(*termination.signal));
    if (termination.status != 0) return fmt::format("the program ended with status {}.", termination.status);
    if (std::ranges::any_of(report.findings, &Report::Finding::is_fault))
        return "a launch failed, though the program ended with status 0.";
    return std::nullopt;
}

}  // namespace

Device simulated_gpu(const std::string& name) {
    Device device = Device::load(name);
    if (!device.traits().simulates_ptx)
        throw Error(fmt::format("{} is not a simulated GPU; try --on {}, or see 'slicebank list'.",
                                device.name(), default_device));
    return device;
}

Result run_program(const Request& request) {
    Device device = simulated_gpu(request.device.value_or(default_device));
    Settings settings("cuda", all_settings);
    for (const std::string& assignment : request.assignments) assign(settings, device, assignment);
    const fs::path file = find_program(request.command.front());
    Report report{.workload = "cuda",
                  .device = device.name(),
                  .input = fmt::format("{}", fmt::join(request.command, " ")),
                  .notes = inspect_linking(file)};
    report.program = request.command;
    for (const Settings::Entry& entry : settings.entries()) {
        if (entry.value) report.settings.emplace_back(entry.parameter->name, *entry.value);
    }
    add_overridden_constants(report, device);
    std::vector<std::filesystem::path> inputs = device.files();
    inputs.insert(inputs.begin(), file);
    const ReportFolder folder(
        {request.out, {}, inputs, request.waveform ? std::optional(request.waveform->file) : std::nullopt});
    if (request.waveform) WaveFile::check_writable(request.waveform->file);

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    Server server;
    std::optional<Program> program;
    Card card(device, card_options(request, settings, program));
    program.emplace(file, request.command, server.socket_name(), request.quiet);
    std::optional<std::string> refusal = server.serve(*program, card);
    const Program::Termination termination = program->finish();

    if (!refusal && !termination.was_cut_short && termination.status == 0) card.note_leaks();
    card.account(report);
    if (refusal && report.launches.empty()) throw Error(*refusal);
    note_ending(report, termination);
    report.mismatch = what_went_wrong(report, termination, refusal);
    const bool is_flawed = settings.find<bool>(sanitize).value_or(false) && !report.findings.empty();
    if (is_flawed && !report.mismatch) report.mismatch = findings_text(report.findings.size());
    if (!report.mismatch && server.was_outlived() && !termination.was_cut_short)
        report.mismatch =
            "the program ended while a process that it started was still using the GPU; wait for it.";
    if (const std::optional<std::string> complaint = card.filter().complaint();
        complaint && !termination.signal) {
        // A failure may be why the launch never came, and the report shows it.
        if (!report.mismatch) throw Error(*complaint);
        refusal = report.mismatch = fmt::format("{} Also, {}", *report.mismatch, *complaint);
    }
    if (!server.was_called())
        report.notes.emplace_back(
            "Nothing called the CUDA runtime or driver. If the program uses them, build it with 'slicebank "
            "build -- COMMAND'.");
    if (request.waveform && report.counters.at(gpu::launches) < request.traced_launch)
        report.notes.push_back(
            fmt::format("There is no waveform, because there was no launch {}.", request.traced_launch));
    add_sources(report, [&](const Diagnosis::Place& place) { return source_at(place, card); });
    folder.write(report, card.ptx_files());
    return {std::move(report), is_flawed ? 1 : termination.status, refusal};
}

const std::vector<const Setting*>& settings() {
    return all_settings;
}

std::string settings_help() {
    std::vector<Row> rows;
    rows.reserve(all_settings.size());
    for (const Setting* setting : all_settings) {
        if (!setting->default_value) continue;
        rows.push_back({fmt::format("{}={}", setting->name, to_string(*setting->default_value)),
                        fmt::format("{} ({})", setting->description, setting->allowed())});
    }
    return join(align(rows, "lw"), "  ");
}

}  // namespace slicebank::cudart
