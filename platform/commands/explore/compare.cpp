#include "platform/commands/explore/compare.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "platform/commands/explore/compare_figures.hpp"
#include "platform/commands/explore/compare_trust.hpp"
#include "platform/commands/explore/report_folder.hpp"
#include "platform/commands/explore/run.hpp"
#include "platform/commands/explore/workers.hpp"
#include "platform/io/file_checks.hpp"
#include "platform/io/terminal.hpp"
#include "platform/run/gpu/gpu_settings.hpp"
#include "platform/workloads/registry.hpp"

namespace slicebank {
namespace {

/// One device's part in a comparison.
struct Candidate {
    Device device;
    std::string folder;
    std::vector<std::string> assignments = {};
    WorkerResult result = {};
};

/// The default device, and one of each other kind: one with outside figures for the workload, if there is
/// any.
std::vector<std::string> usual_devices(const Workload& workload) {
    std::vector<std::string> usual = devices_with_outside_figures(workload.name);
    usual.insert(usual.begin(), workload.default_device);
    usual.insert(usual.end(), {"virtex6", "ultra96", "h100", "host"});
    std::set<DeviceKind> taken;
    std::vector<std::string> chosen;
    for (const std::string& name : usual) {
        const DeviceKind kind = Device::load(name).kind();
        if (workload.runs_on(kind) && taken.insert(mapping_for(kind)).second) chosen.push_back(name);
    }
    return chosen;
}

std::vector<std::string> listed_devices(const std::string& list) {
    std::vector<std::string> names;
    boost::split(names, list, boost::is_any_of(","));
    for (std::string& name : names) {
        boost::trim(name);
        if (name.empty())
            throw Error(fmt::format("--on takes devices with commas between them, not {}.", in_quotes(list)));
    }
    return names;
}

/// Needs no quoting in a link, and is no other device's.
std::string folder_for(const Device& device, const std::vector<Candidate>& earlier) {
    std::string stem = device.file().stem();
    std::ranges::replace_if(stem, !(boost::is_alnum(std::locale::classic()) || boost::is_any_of("-")), '_');
    std::string folder = stem;
    for (int copy = 2; std::ranges::count(earlier, folder, &Candidate::folder) > 0; ++copy)
        folder = fmt::format("{}-{}", stem, copy);
    return folder;
}

std::vector<Candidate> candidates_for(const Workload& workload, const CompareRequest& request) {
    std::vector<Candidate> candidates;
    for (const std::string& name :
         request.devices ? listed_devices(*request.devices) : usual_devices(workload)) {
        Device device = Device::load(name);
        require_mapping(workload, device);
        if (std::ranges::any_of(candidates,
                                [&](const Candidate& other) { return other.device.name() == device.name(); }))
            throw Error(fmt::format("--on names {} twice.", device.name()));
        std::string folder = folder_for(device, candidates);
        candidates.push_back({std::move(device), std::move(folder)});
    }
    return candidates;
}

/// Checks an assignment, and gives it to the devices that it acts on. Returns the others.
std::vector<std::string> hand_out(const std::string& assignment, const Workload& workload,
                                  std::vector<Candidate>& candidates) {
    Settings settings = default_settings(workload);
    const std::string name = split_assignment(assignment).name;
    std::vector<std::string> others;
    for (Candidate& candidate : candidates) {
        if (parameter_on(candidate.device, workload, name) == nullptr) {
            others.push_back(candidate.device.name());
            continue;
        }
        assign(settings, candidate.device, assignment);
        if (name == gpu_settings::timing().name && gpu_settings::timing_in(settings) == GpuTiming::off)
            throw Error("with timing=off there is no time to compare; try timing=sampled.");
        candidate.assignments.push_back(assignment);
    }
    // This refuses a name that is unknown. A model has constants to suggest in its place.
    if (others.size() == candidates.size()) {
        const auto is_real = [](const Candidate& candidate) { return is_native(candidate.device.kind()); };
        assign(settings, std::ranges::min_element(candidates, {}, is_real)->device, assignment);
    }
    return others;
}

std::vector<std::string> command_for(const Candidate& candidate, const Workload& workload,
                                     const CompareRequest& request) {
    // Joined by "=", a value that starts with a dash is not taken for an option.
    std::vector<std::string> command{"run", workload.name, "--json",
                                     fmt::format("--on={}", candidate.device.name())};
    if (request.input) command.push_back(fmt::format("--input={}", request.input->string()));
    if (request.out) command.push_back(fmt::format("--out={}", (*request.out / candidate.folder).string()));
    for (const std::string& assignment : candidate.assignments)
        command.push_back(fmt::format("--set={}", assignment));
    return command;
}

/// A native run is timed, so it has the machine to itself.
void run_candidates(std::vector<Candidate>& candidates, const Workload& workload,
                    const CompareRequest& request) {
    std::vector<std::vector<Candidate*>> rounds(1);
    for (Candidate& candidate : candidates)
        (is_native(candidate.device.kind()) ? rounds.emplace_back() : rounds.front()).push_back(&candidate);
    for (const std::vector<Candidate*>& round : rounds) {
        std::vector<std::vector<std::string>> commands;
        commands.reserve(round.size());
        for (const Candidate* candidate : round)
            commands.push_back(command_for(*candidate, workload, request));
        std::vector<WorkerResult> results = run_workers(commands, std::filesystem::current_path());
        for (std::size_t i = 0; i < round.size(); ++i) round[i]->result = std::move(results.at(i));
    }
}

/// A worker's warnings, such as of colliding RAM ports. Its word on a mismatch is told with the table.
void pass_on_messages(const Candidate& candidate, const CompareTable::Run& run) {
    std::istringstream lines(candidate.result.messages);
    for (std::string line; std::getline(lines, line);) {
        const std::string message = line.substr(line.find(' ') + 1);
        if (message != run.mismatch) tell(fmt::format("{}: {}", run.device, message));
    }
}

/// A cause that all devices share lies in the request, and is told once.
Error failure_of_all(const std::vector<CompareTable::Failure>& failures) {
    std::vector<std::string> causes;
    causes.reserve(failures.size());
    for (const auto& [device, cause] : failures) causes.push_back(fmt::format("{}: {}", device, cause));
    const std::string& first = failures.front().cause;
    const bool is_shared =
        std::ranges::count(failures, first, &CompareTable::Failure::cause) == std::ssize(failures);
    return Error{is_shared ? first : fmt::format("no device could run it. {}", fmt::join(causes, " "))};
}

}  // namespace

CompareResult compare_devices(const CompareRequest& request) {
    const Workload& workload = find_workload(request.workload);
    std::vector<Candidate> candidates = candidates_for(workload, request);
    std::vector<std::string> notes;
    for (const std::string& assignment : request.assignments) {
        if (const auto others = hand_out(assignment, workload, candidates); !others.empty())
            notes.push_back(fmt::format("note: {} has no effect on {}.", split_assignment(assignment).name,
                                        fmt::join(others, ", ")));
    }

    std::vector<std::filesystem::path> inputs;
    if (request.input) require_plain_file(inputs.emplace_back(*request.input));
    for (const Candidate& candidate : candidates)
        inputs.insert(inputs.end(), candidate.device.files().begin(), candidate.device.files().end());
    const ReportFolder folder({request.out, {}, inputs});
    for (const Candidate& candidate : candidates) {
        if (request.out)
            const ReportFolder tried({*request.out / candidate.folder, workload.file_names, inputs});
    }
    for (const std::string& note : notes) tell(note);

    run_candidates(candidates, workload, request);
    CompareTable table{.workload = workload.name,
                       .input = request.input ? request.input->filename().string() : "its own input",
                       .assignments = request.assignments};
    Json reports = Json::array();
    for (const Candidate& candidate : candidates) {
        Json report = try_parse_json(candidate.result.output);
        if (candidate.result.status > 1 || !report.is_object()) {
            table.failures.push_back({candidate.device.name(), cause_of_failure(candidate.result)});
            continue;
        }
        CompareTable::Run& run = table.runs.emplace_back(figures_of(report, candidate.device));
        run.folder = candidate.folder;
        add_trust(run, workload.name, candidate.device, report);
        pass_on_messages(candidate, run);
        reports.push_back(std::move(report));
    }
    if (table.runs.empty()) throw failure_of_all(table.failures);

    CompareResult result{std::move(table), dump(reports)};
    if (request.out) folder.write(to_html(result.table), result.json);
    return result;
}

}  // namespace slicebank
