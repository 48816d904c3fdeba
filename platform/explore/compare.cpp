#include "slicebank/explore/compare.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "slicebank/explore/compare_figures.hpp"
#include "slicebank/explore/compare_trust.hpp"
#include "slicebank/explore/report_folder.hpp"
#include "slicebank/explore/run.hpp"
#include "slicebank/explore/workers.hpp"
#include "slicebank/io/terminal.hpp"
#include "slicebank/workloads/workload.hpp"

namespace slicebank {
namespace {

/// One device's part in a comparison.
struct Entrant {
    Device device;
    std::string folder;
    std::vector<std::string> assignments = {};
    WorkerResult result = {};
};

/// The default device, and one of each other kind: one with outside figures for the workload, if there is
/// any.
std::vector<std::string> usual_devices(const Workload& workload) {
    std::vector<std::string> candidates = devices_with_outside_figures(workload.name);
    candidates.insert(candidates.begin(), workload.default_device);
    candidates.insert(candidates.end(), {"virtex6", "ultra96", "h100", "host"});
    std::set<DeviceKind> taken;
    std::vector<std::string> chosen;
    for (const std::string& name : candidates) {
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
std::string folder_for(const Device& device, const std::vector<Entrant>& earlier) {
    std::string stem = device.file().stem();
    std::ranges::replace_if(stem, !(boost::is_alnum(std::locale::classic()) || boost::is_any_of("-")), '_');
    std::string folder = stem;
    for (int copy = 2; std::ranges::count(earlier, folder, &Entrant::folder) > 0; ++copy)
        folder = fmt::format("{}-{}", stem, copy);
    return folder;
}

std::vector<Entrant> entrants_for(const Workload& workload, const CompareRequest& request) {
    std::vector<Entrant> entrants;
    for (const std::string& name :
         request.devices ? listed_devices(*request.devices) : usual_devices(workload)) {
        Device device = Device::load(name);
        require_mapping(workload, device);
        if (std::ranges::any_of(entrants,
                                [&](const Entrant& other) { return other.device.name() == device.name(); }))
            throw Error(fmt::format("--on names {} twice.", device.name()));
        std::string folder = folder_for(device, entrants);
        entrants.push_back({std::move(device), std::move(folder)});
    }
    return entrants;
}

/// Checks an assignment, and gives it to the devices that it acts on. Returns the others.
std::vector<std::string> hand_out(const std::string& assignment, const Workload& workload,
                                  std::vector<Entrant>& entrants) {
    Settings settings = default_settings(workload);
    const std::string name = split_assignment(assignment).name;
    std::vector<std::string> others;
    for (Entrant& entrant : entrants) {
        if (parameter_on(entrant.device, workload, name) == nullptr) {
            others.push_back(entrant.device.name());
            continue;
        }
        assign(settings, entrant.device, assignment);
        entrant.assignments.push_back(assignment);
    }
    // This refuses a name that is unknown. A model has constants to suggest in its place.
    if (others.size() == entrants.size()) {
        const auto is_real = [](const Entrant& entrant) { return is_native(entrant.device.kind()); };
        assign(settings, std::ranges::min_element(entrants, {}, is_real)->device, assignment);
    }
    return others;
}

std::vector<std::string> command_for(const Entrant& entrant, const Workload& workload,
                                     const CompareRequest& request) {
    // Joined by "=", a value that starts with a dash is not taken for an option.
    std::vector<std::string> command{"run", workload.name, "--json",
                                     fmt::format("--on={}", entrant.device.name())};
    if (request.input) command.push_back(fmt::format("--input={}", request.input->string()));
    if (request.out) command.push_back(fmt::format("--out={}", (*request.out / entrant.folder).string()));
    for (const std::string& assignment : entrant.assignments)
        command.push_back(fmt::format("--set={}", assignment));
    return command;
}

/// A native run is timed, so it has the machine to itself.
void run_entrants(std::vector<Entrant>& entrants, const Workload& workload, const CompareRequest& request) {
    std::vector<std::vector<Entrant*>> rounds(1);
    for (Entrant& entrant : entrants)
        (is_native(entrant.device.kind()) ? rounds.emplace_back() : rounds.front()).push_back(&entrant);
    for (const std::vector<Entrant*>& round : rounds) {
        std::vector<std::vector<std::string>> commands;
        commands.reserve(round.size());
        for (const Entrant* entrant : round) commands.push_back(command_for(*entrant, workload, request));
        std::vector<WorkerResult> results = run_workers(commands, std::filesystem::current_path());
        for (std::size_t i = 0; i < round.size(); ++i) round[i]->result = std::move(results.at(i));
    }
}

/// A worker's warnings, such as of colliding RAM ports. Its word on a mismatch is told with the table.
void pass_on_messages(const Entrant& entrant, const CompareTable::Run& run) {
    std::istringstream lines(entrant.result.messages);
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
    std::vector<Entrant> entrants = entrants_for(workload, request);
    std::vector<std::string> notes;
    for (const std::string& assignment : request.assignments) {
        if (const auto others = hand_out(assignment, workload, entrants); !others.empty())
            notes.push_back(fmt::format("note: {} has no effect on {}.", split_assignment(assignment).name,
                                        fmt::join(others, ", ")));
    }

    std::vector<std::filesystem::path> inputs;
    if (request.input) require_plain_file(inputs.emplace_back(*request.input));
    for (const Entrant& entrant : entrants) inputs.push_back(entrant.device.file());
    const ReportFolder folder({request.out, {}, inputs});
    for (const Entrant& entrant : entrants) {
        if (request.out)
            const ReportFolder tried({*request.out / entrant.folder, workload.file_names, inputs});
    }
    for (const std::string& note : notes) tell(note);

    run_entrants(entrants, workload, request);
    CompareTable table{.workload = workload.name,
                       .input = request.input ? request.input->filename().string() : "its own input",
                       .assignments = request.assignments};
    Json reports = Json::array();
    for (const Entrant& entrant : entrants) {
        Json report = Json::parse(entrant.result.output, nullptr, false);
        if (entrant.result.status > 1 || !report.is_object()) {
            table.failures.push_back({entrant.device.name(), cause_of_failure(entrant.result)});
            continue;
        }
        CompareTable::Run& run = table.runs.emplace_back(figures_of(report, entrant.device));
        run.folder = entrant.folder;
        add_trust(run, workload.name, entrant.device, report.value("/power/basis"_json_pointer, ""));
        pass_on_messages(entrant, run);
        reports.push_back(std::move(report));
    }
    if (table.runs.empty()) throw failure_of_all(table.failures);

    CompareResult result{std::move(table), dump(reports)};
    if (request.out) folder.write(to_html(result.table), result.json);
    return result;
}

}  // namespace slicebank
