#include "slicebank/explore/run.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "slicebank/io/terminal.hpp"
#include "slicebank/workloads/workload.hpp"

namespace slicebank {
namespace {

namespace fs = std::filesystem;

const std::string json_name = "report.json";
const std::string html_name = "report.html";

Job make_job(const Workload& workload, const RunRequest& request) {
    std::vector<const Parameter*> parameters;
    for (const Workload::Setting& setting : workload.settings) parameters.push_back(setting.parameter);
    Job job{Device::load(request.device.value_or(workload.default_device)),
            Settings(workload.name, parameters),
            request.input,
            request.out.has_value(),
            request.waveform,
            request.stepping};
    if (!workload.runs_on(job.device.kind())) {
        throw Error(fmt::format("{} has no mapping onto {}; it runs on {}.", workload.name, job.device.name(),
                                fmt::join(workload.devices(), ", ")));
    }
    for (const std::string& assignment : request.assignments) assign(job.settings, job.device, assignment);
    if (job.waveform && is_native(job.device.kind())) {
        throw Error(fmt::format("a native run on {} has no waveform; leave out --vcd or simulate a device.",
                                job.device.name()));
    }
    return job;
}

/// No output may land on an input, or on another output.
void refuse_clashes(const Job& job, std::vector<fs::path> outputs) {
    if (job.waveform) {
        for (const fs::path& output : outputs) refuse_overwriting(output, job.waveform->file);
        outputs.push_back(job.waveform->file);
    }
    for (const fs::path& output : outputs) {
        if (job.input) refuse_overwriting(*job.input, output);
        refuse_overwriting(job.device.file(), output);
    }
}

void describe(Report& report, const Workload& workload, const Job& job) {
    report.workload = workload.name;
    report.device = job.device.name();
    for (const auto& [parameter, only_on] : workload.settings) {
        const Settings::Entry& entry = job.settings.entry(*parameter);
        if (only_on && !applies(*only_on, job.device.kind())) {
            if (entry.given)
                tell(fmt::format("note: {} has no effect on {}.", parameter->name, job.device.name()));
        } else if (entry.value) {
            report.settings.emplace_back(parameter->name, *entry.value);
        }
    }
    add_overridden_constants(report, job.device);
}

}  // namespace

Report run_workload(const RunRequest& request) {
    const Workload& workload = find_workload(request.workload);
    Job job = make_job(workload, request);

    std::vector<std::string> names = workload.file_names;
    names.insert(names.end(), {json_name, html_name});
    std::vector<fs::path> outputs;
    if (request.out) {
        for (const std::string& name : names) outputs.push_back(*request.out / name);
    }
    refuse_clashes(job, outputs);
    std::optional<OutputFolder> folder;
    if (request.out) folder.emplace(*request.out, names);

    auto [report, files] = workload.run(job);
    describe(report, workload, job);
    if (folder) {
        files.push_back({html_name, to_html(report, files)});
        files.push_back({json_name, to_json(report)});
        folder->write(files);
    }
    return report;
}

void assign(Settings& settings, Device& device, const std::string& assignment) {
    const auto [name, value] = split_assignment(assignment);
    if (name.starts_with(device_prefix)) return assign_constant(device, assignment);
    for (const Settings::Entry& constant : device.constants().entries()) {
        if (constant.parameter->name != name) continue;
        throw Error(
            fmt::format("{0} is a constant of the device; did you mean '{1}{0}'?", name, device_prefix));
    }
    settings.set(name, value);
}

void add_overridden_constants(Report& report, const Device& device) {
    for (const Settings::Entry& entry : device.constants().entries()) {
        if (device.origin(*entry.parameter).overridden) {
            report.settings.emplace_back(device_prefix + entry.parameter->name, *entry.value);
        }
    }
}

void refuse_overwriting(const fs::path& input, const fs::path& output) {
    std::error_code unresolved;
    const fs::path kept = fs::weakly_canonical(fs::absolute(input, unresolved), unresolved);
    if (!unresolved && kept == fs::weakly_canonical(fs::absolute(output, unresolved), unresolved)) {
        throw Error(
            fmt::format("writing {} would overwrite {}, which this run also uses; choose another place.",
                        output.string(), input.string()));
    }
}

}  // namespace slicebank
