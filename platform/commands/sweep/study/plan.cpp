#include "platform/commands/sweep/study/plan.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "models/core/declare/family.hpp"
#include "platform/commands/cuda/command.hpp"
#include "platform/commands/explore/run.hpp"
#include "platform/commands/sweep/study/figures.hpp"
#include "platform/commands/sweep/study/space.hpp"
#include "platform/commands/systemc/command.hpp"
#include "platform/cuda/server/program_file.hpp"
#include "platform/io/child_program.hpp"
#include "platform/io/file_checks.hpp"
#include "platform/io/input_file.hpp"
#include "platform/report/layout.hpp"
#include "platform/run/gpu/on_gpu.hpp"
#include "platform/workloads/registry.hpp"

namespace slicebank::sweep {
namespace {

/// Of a longer range, these first values and the last stand for all, until its points are made.
constexpr std::uint64_t checked_range_start = 100;

/// So many combinations of the other settings are tried with a value, before it counts as impossible.
constexpr std::size_t tried_combinations = 1000;

std::uint64_t next_to_check(const Values& values, std::uint64_t index) {
    return values.is_range() && index + 1 == checked_range_start ? std::max(index + 1, values.size() - 1)
                                                                 : index + 1;
}

/// A user's CUDA program, described as far as a plan needs.
Workload program_as_workload() {
    Workload program{.name = "cuda",
                     .default_device = cudart::default_device,
                     .show_design = [](const auto& inspect) { show_gpu_design("cuda", inspect); },
                     .results = {{.names = {"launches", "other_launches", "exit_status"}}}};
    for (const Parameter* parameter : cudart::settings()) program.settings.push_back({parameter});
    return program;
}

class Planner {
public:
    explicit Planner(Study study) : plan_{std::move(study), std::filesystem::current_path()} {}

    Plan finish() && {
        Study& study = plan_.study;
        study.at_line(study.line_of(study.program.empty() ? "workload" : "program"), [&] { find_subject(); });
        if (study.devices.empty()) study.devices = {workload_.default_device};
        for (const std::string& name : study.devices)
            study.at_line(study.line_of("devices"), [&] { add_device(name); });
        if (study.input) study.at_line(study.line_of("input"), [&] { require_plain_file(*study.input); });
        for (const std::string& file : study.depends)
            study.at_line(study.line_of("depends"), [&] { require_plain_file(file); });
        for (const Study::Setting& setting : study.settings)
            study.at_line(setting.line, [&] { add_setting(setting); });
        for (const Place& place : places()) add_point(place);
        check_combinations();
        if (study.input) study.at_line(study.line_of("input"), [&] { check_input(*study.input); });
        if (!plan_.program_file) study.at_line(study.line_of("workload"), [&] { add_other_inputs(); });
        plan_.figures =
            description_ ? possible_figures(description_->report) : possible_figures(workload_, devices_);
        return std::move(plan_);
    }

private:
    struct Axis {
        const Study::Setting* setting;
        /// For each device.
        std::vector<const Parameter*> parameters;
    };

    void find_subject() {
        Study& study = plan_.study;
        if (study.program.empty()) {
            workload_ = find_workload(study.workload);
            study.workload = workload_.name;
            return;
        }
        plan_.program_file = find_program(study.program.front());
        if (has_a_board()) {
            description_ = systemc::describe(study.program);
            workload_ = {.name = "the program", .default_device = description_->report.device};
            for (const Parameter& parameter : description_->settings)
                workload_.settings.push_back({&parameter});
        } else {
            workload_ = program_as_workload();
            plan_.notes = cudart::inspect_linking(*plan_.program_file);
        }
        plan_.program_command = description_ ? "systemc" : "cuda";
    }

    /// What a script runs shows only in its devices.
    bool has_a_board() const {
        const std::vector<std::string>& devices = plan_.study.devices;
        return systemc::is_systemc_program(*plan_.program_file) ||
               (!devices.empty() && Device::find_file(devices.front()) &&
                applies(DeviceKind::fpga, Device::load(devices.front()).kind()));
    }

    void add_device(const std::string& name) {
        const Device& device = devices_.emplace_back(Device::load(name));
        if (description_ && !applies(DeviceKind::fpga, device.kind()))
            throw Error(fmt::format("a Board is an FPGA or a Zynq, and {} is neither.", device.name()));
        if (plan_.program_file && !description_ && !device.traits().simulates_ptx)
            throw Error(fmt::format("a program needs a simulated GPU, and {} is none.", device.name()));
        if (!plan_.program_file) require_mapping(workload_, device);
        if (std::ranges::count(devices_, device.name(), &Device::name) > 1)
            throw Error(fmt::format("{} is given twice.", in_quotes(device.name())));
        require_plain_file(device.file());
        plan_.targets.push_back({device.name(), device.files(), is_native(device.kind()), {}});
    }

    void require_known(const std::string& name) const {
        std::vector<std::string> known;
        for (const Workload::Setting& setting : workload_.settings) {
            if (parameter_named(*setting.parameter, name) != nullptr) return;
            known.push_back(setting.parameter->name);
        }
        for (const Device& device : devices_) {
            for (const Settings::Entry& constant : device.constants().entries())
                known.push_back(device_prefix + constant.parameter->name);
        }
        if (std::ranges::find(known, name) != known.end()) return;
        if (name == "device" || is_study_key(name)) {
            throw Error(fmt::format("{} belongs at the top of the study, above [set] and [sweep].",
                                    name == "device" ? "devices" : name));
        }
        throw Error(fmt::format("{} is no setting of {} or of these devices; {}", in_quotes(name),
                                workload_.name, suggest(name, known)));
    }

    /// As the report would spell it.
    std::string parsed(const Axis& axis, std::size_t device, std::uint64_t index) const {
        try {
            std::string value = to_string(axis.parameters[device]->parse(axis.setting->values.at(index)));
            if (value.empty()) throw Error(fmt::format("{} has an empty value.", axis.setting->name));
            return value;
        } catch (const Error& refusal) {
            if (!axis.setting->name.starts_with(device_prefix)) throw;
            throw Error(fmt::format("on {}, {}", devices_[device].name(), refusal.what()));
        }
    }

    void check_values(const Axis& axis, std::size_t device) const {
        const Study::Setting& setting = *axis.setting;
        const Parameter& parameter = *axis.parameters[device];
        if (setting.is_joined && !std::holds_alternative<Parameter::Text>(parameter.domain))
            throw Error(
                fmt::format("{} takes one value at a time; a plain list goes under [sweep].", setting.name));
        std::set<std::string> seen;
        for (std::uint64_t index = 0; index < setting.values.size();
             index = next_to_check(setting.values, index)) {
            const std::string value = parsed(axis, device, index);
            if (!seen.insert(value).second)
                throw Error(fmt::format("{} has the value {} twice.", setting.name, in_quotes(value)));
        }
    }

    void add_setting(const Study::Setting& setting) {
        require_known(setting.name);
        if (!named_.insert(setting.name).second)
            throw Error(fmt::format("{} is given twice; keep it under [set] or [sweep].", setting.name));
        Axis axis{&setting, {}};
        std::vector<std::string> passed_over;
        for (std::size_t device = 0; device < devices_.size(); ++device) {
            if (axis.parameters.emplace_back(parameter_on(devices_[device], workload_, setting.name)) ==
                nullptr) {
                passed_over.push_back(devices_[device].name());
                continue;
            }
            check_values(axis, device);
            if (!setting.is_swept)
                plan_.targets[device].assignments.push_back(
                    fmt::format("{}={}", setting.name, parsed(axis, device, 0)));
        }
        const std::string idle =
            fmt::format("{} has no effect on {}", setting.name, fmt::join(passed_over, ", "));
        if (setting.is_swept && passed_over.size() == devices_.size())
            throw Error(fmt::format("{}, so there is nothing to sweep.", idle));
        if (!passed_over.empty()) plan_.notes.push_back(fmt::format("{}, and is left out there.", idle));
        if (!setting.is_swept) return;
        plan_.swept.push_back(setting.name);
        axes_.push_back(std::move(axis));
    }

    std::vector<Grid> all_grids() const {
        std::vector<Grid> grids(devices_.size());
        for (std::size_t device = 0; device < grids.size(); ++device) {
            for (const Axis& axis : axes_)
                grids[device].push_back(axis.parameters[device] != nullptr ? axis.setting->values.size() : 1);
        }
        return grids;
    }

    std::vector<Place> places() {
        const Study& study = plan_.study;
        const std::vector<Grid> grids = all_grids();
        const long double size = size_of(grids);
        const std::string count =
            size < 1e19L ? with_separators(static_cast<std::uint64_t>(size)) : fmt::format("{:.3g}", size);
        if (study.sample && static_cast<long double>(*study.sample) < size) {
            plan_.notes.push_back(
                fmt::format("These points are a sample of {}, drawn with seed {}.", count, study.seed));
            return sample_places(grids, *study.sample, study.seed);
        }
        if (size <= most_points) return every_place(grids);
        throw error_at(study.file, study.line_of("sweep"),
                       fmt::format("the study has {} points, and the limit is {}; narrow it, or run a sample "
                                   "of it with 'sample = 1000' at the top.",
                                   count, with_separators(most_points)));
    }

    void add_point(const Place& place) {
        Plan::Point& point =
            plan_.points.emplace_back(Plan::Point{place.grid, std::vector<std::string>(axes_.size())});
        for (std::size_t at = 0; at < axes_.size(); ++at) {
            if (axes_[at].parameters[place.grid] == nullptr) continue;
            plan_.study.at_line(axes_[at].setting->line,
                                [&] { point.values[at] = parsed(axes_[at], place.grid, place.indices[at]); });
        }
    }

    /// Why a run would refuse these settings on this device, as far as that shows beforehand.
    std::optional<std::string> refusal_of(const Place& place) const {
        slicebank::Job job{devices_[place.grid], default_settings(workload_)};
        try {
            for (const std::string& assignment : plan_.targets[place.grid].assignments)
                assign(job.settings, job.device, assignment);
            for (std::size_t at = 0; at < axes_.size(); ++at) {
                if (axes_[at].parameters[place.grid] == nullptr) continue;
                assign(
                    job.settings, job.device,
                    fmt::format("{}={}", plan_.swept[at], parsed(axes_[at], place.grid, place.indices[at])));
            }
            job.device.traits().check_constants(job.device);
            workload_.check_settings(job);
        } catch (const Error& refusal) {
            return refusal.what();
        }
        return std::nullopt;
    }

    /// The first refusal, if all are refused. Else the place that passed comes first, since it often does
    /// again.
    std::optional<std::string> refusal_of_all(std::vector<Place>& places) const {
        const auto passing =
            std::ranges::find_if(places, [&](const Place& place) { return !refusal_of(place); });
        if (passing == places.end()) return refusal_of(places.front());
        std::iter_swap(places.begin(), passing);
        return std::nullopt;
    }

    /// On the devices that the axis acts on, with its first value.
    std::vector<Place> places_across(std::size_t axis) const {
        std::vector<Grid> grids = all_grids();
        std::vector<Place> places;
        for (std::size_t device = 0; device < grids.size(); ++device) {
            if (axes_[axis].parameters[device] == nullptr) continue;
            grids[device][axis] = 1;
            for (Place& place : sample_places({&grids[device], 1}, tried_combinations, 1))
                places.push_back({device, std::move(place.indices)});
        }
        return places;
    }

    /// A value that only some devices or combinations refuse gives failed rows. One that all refuse is a
    /// typo.
    void check_combinations() const {
        const Study& study = plan_.study;
        std::vector<Place> any = sample_places(all_grids(), tried_combinations, 1);
        if (const auto refusal = refusal_of_all(any)) {
            throw error_at(study.file, study.line_of(study.lines.contains("set") ? "set" : "sweep"),
                           fmt::format("no point can run: {}", *refusal));
        }
        for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
            const Study::Setting& setting = *axes_[axis].setting;
            std::vector<Place> places = places_across(axis);
            for (std::uint64_t index = 0; index < setting.values.size();
                 index = next_to_check(setting.values, index)) {
                for (Place& place : places) place.indices[axis] = index;
                if (const auto refusal = refusal_of_all(places)) {
                    throw error_at(study.file, setting.line,
                                   fmt::format("no point can run with {} {}: {}", setting.name,
                                               in_quotes(setting.values.at(index)), *refusal));
                }
            }
        }
    }

    /// Only a setting that is text can name a file.
    void add_other_inputs() {
        std::set<std::vector<std::string>> asked;
        std::set<std::string> files;
        for (const Plan::Point& point : plan_.points) {
            std::vector<std::string> assignments = plan_.targets[point.target].assignments;
            for (std::size_t at = 0; at < axes_.size(); ++at) {
                const Parameter* const parameter = axes_[at].parameters[point.target];
                if (parameter != nullptr && std::holds_alternative<Parameter::Text>(parameter->domain))
                    assignments.push_back(fmt::format("{}={}", plan_.swept[at], point.values[at]));
            }
            if (!asked.insert(assignments).second) continue;
            slicebank::Job job{devices_[point.target], default_settings(workload_), plan_.study.input};
            for (const std::string& assignment : assignments) assign(job.settings, job.device, assignment);
            for (const std::filesystem::path& file : workload_.other_inputs(job)) files.insert(file);
        }
        for (const std::string& file : files) require_plain_file(plan_.study.depends.emplace_back(file));
    }

    void check_input(const std::string& file) const {
        if (!workload_.check_input)
            throw Error(fmt::format("{} takes no input; leave it out.", workload_.name));
        workload_.check_input(file);
    }

    Plan plan_;
    /// Of a program with a Board.
    std::optional<systemc::Description> description_;
    Workload workload_;
    std::vector<Device> devices_;
    std::vector<Axis> axes_;
    std::set<std::string> named_;
};

/// With `base` before each path.
std::vector<std::string> arguments_from(const std::filesystem::path& base, const Plan& plan,
                                        const Plan::Point& point) {
    const Study& study = plan.study;
    const Plan::Target& target = plan.targets[point.target];
    std::vector<std::string> words{"run", study.workload};
    if (plan.program_file) words = {plan.program_command};
    words.insert(words.end(),
                 {"--on", target.files.front() == target.name ? (base / target.name).string() : target.name});
    if (study.input) words.insert(words.end(), {"--input", base / *study.input});
    for (const std::string& assignment : target.assignments) words.insert(words.end(), {"--set", assignment});
    for (std::size_t at = 0; at < plan.swept.size(); ++at) {
        if (!point.values[at].empty())
            words.insert(words.end(), {"--set", fmt::format("{}={}", plan.swept[at], point.values[at])});
    }
    if (plan.program_file) words.emplace_back("--");
    words.insert(words.end(), study.program.begin(), study.program.end());
    return words;
}

}  // namespace

std::vector<std::string> Plan::arguments(const Point& point) const {
    std::vector<std::string> words = arguments_from({}, *this, point);
    words.insert(words.begin() + 1, "--json");
    return words;
}

std::string Plan::command(const Point& point) const {
    std::vector<std::string> words = arguments_from(folder, *this, point);
    std::ranges::transform(words, words.begin(), shell_word);
    const std::string line = fmt::format("slicebank {}", fmt::join(words, " "));
    return program_file ? fmt::format("(cd {} && {})", shell_word(folder), line) : line;
}

Plan make_plan(Study study) {
    return Planner(std::move(study)).finish();
}

std::string shell_word(const std::string& text) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("_-+=.,/:").find(static_cast<char>(letter)) != std::string_view::npos;
    };
    if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
    std::string word = "'";
    for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return word += '\'';
}

}  // namespace slicebank::sweep
