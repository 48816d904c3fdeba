#include "platform/commands/explore/run.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "models/axi/port/monitor.hpp"
#include "models/core/declare/family.hpp"
#include "platform/commands/explore/report_folder.hpp"
#include "platform/io/terminal.hpp"
#include "platform/workloads/registry.hpp"

namespace slicebank {
namespace {

Job make_job(const Workload& workload, const RunRequest& request) {
    Job job{Device::load(request.device.value_or(workload.default_device)),
            default_settings(workload),
            request.input,
            request.out.has_value(),
            request.waveform,
            request.stepping,
            request.threads};
    require_mapping(workload, job.device);
    for (const std::string& assignment : request.assignments) assign(job.settings, job.device, assignment);
    if (job.waveform && is_native(job.device.kind())) {
        throw Error(fmt::format("a native run on {} has no waveform; leave out --vcd or simulate a device.",
                                job.device.name()));
    }
    if (job.stepping.modules && is_native(job.device.kind())) {
        throw Error(fmt::format("a native run on {} has no modules; leave out --form or simulate a device.",
                                job.device.name()));
    }
    return job;
}

/// Logic with no port is handed its data, and a Zynq's needs its processor to start it.
void add_fpga_omissions(Report& report, const Device& device) {
    if (mapping_for(device.kind()) != DeviceKind::fpga) return;
    const auto is_launch = [](const auto& setting) { return setting.first == "launch_us"; };
    if (!report.counters.contains(axi::read_bytes)) {
        report.left_out.push_back({"moving the data in and out"});
    } else if (std::ranges::none_of(report.settings, is_launch)) {
        report.left_out.push_back({"the launch"});
    }
}

void describe(Report& report, const Workload& workload, const Job& job) {
    report.workload = workload.name;
    report.device = job.device.name();
    for (const Workload::Setting& setting : workload.settings) {
        const Parameter* const parameter = setting.parameter;
        const Settings::Entry& entry = job.settings.entry(*parameter);
        if (!setting.acts_on(job.device.kind())) {
            if (entry.given)
                tell(fmt::format("note: {} has no effect on {}.", parameter->name, job.device.name()));
        } else if (entry.value) {
            report.settings.emplace_back(parameter->name, *entry.value);
        }
    }
    // The members of families follow the workload's own.
    for (const Settings::Entry& member : std::span(job.settings.entries()).subspan(workload.settings.size()))
        report.settings.emplace_back(member.parameter->name, *member.value);
    add_overridden_constants(report, job.device);
    add_fpga_omissions(report, job.device);
}

}  // namespace

Report run_workload(const RunRequest& request) {
    const Workload& workload = find_workload(request.workload);
    Job job = make_job(workload, request);

    ReportFolder::Plan plan{request.out, workload.file_names, job.device.files()};
    if (job.input) plan.inputs.push_back(*job.input);
    std::ranges::copy(workload.other_inputs(job), std::back_inserter(plan.inputs));
    if (job.waveform) plan.waveform = job.waveform->file;
    const ReportFolder folder(std::move(plan));

    auto [report, files] = workload.run(job);
    describe(report, workload, job);
    folder.write(report, std::move(files));
    return report;
}

void require_mapping(const Workload& workload, const Device& device) {
    if (workload.runs_on(device.kind())) return;
    throw Error(fmt::format("{} has no mapping onto {}; it runs on {}.", workload.name, device.name(),
                            fmt::join(workload.devices(), ", ")));
}

Settings default_settings(const Workload& workload) {
    std::vector<const Parameter*> parameters(workload.settings.size());
    std::ranges::transform(workload.settings, parameters.begin(), &Workload::Setting::parameter);
    return {workload.name, parameters};
}

const Parameter* parameter_on(const Device& device, const Workload& workload, const std::string& name) {
    for (const Workload::Setting& setting : workload.settings) {
        const Parameter* const parameter = parameter_named(*setting.parameter, name);
        if (parameter != nullptr && setting.acts_on(device.kind())) return parameter;
    }
    for (const Settings::Entry& constant : device.constants().entries()) {
        if (device_prefix + constant.parameter->name == name) return constant.parameter;
    }
    return nullptr;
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

}  // namespace slicebank
