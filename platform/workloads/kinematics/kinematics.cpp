#include "platform/workloads/kinematics/kinematics.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "platform/dataflow/analysis/word_search.hpp"
#include "platform/io/cores.hpp"
#include "platform/io/terminal.hpp"
#include "platform/run/fpga/on_dataflow.hpp"
#include "platform/run/fpga/on_stream.hpp"
#include "platform/run/gpu/on_gpu.hpp"
#include "platform/run/mappings.hpp"
#include "platform/run/on_host.hpp"
#include "platform/workloads/kinematics/pipeline.hpp"
#include "platform/workloads/kinematics/pose_check.hpp"
#include "platform/workloads/kinematics/targets_file.hpp"
#include "sw/kinematics/kinematics.hpp"

namespace slicebank::kinematics {
namespace {

constexpr Parameter::Real arm_length{0.1, 20};

const Parameter phi{"phi", "rad", "the swivel angle: the elbow's place on its circle, from the top",
                    Parameter::Real{-1000, 1000}, ik::Arm{}.swivel};
const Parameter d1{"d1", "", "the length of the upper arm, in units of 100 mm", arm_length, ik::Arm{}.upper};
const Parameter d2{"d2", "", "the length of the forearm, in units of 100 mm", arm_length, ik::Arm{}.fore};
const Parameter points{"points", "", "targets to draw from the reachable shell, if there is no input",
                       Parameter::Integer{1, 1'000'000'000}, std::int64_t{20'000}};
const Parameter seed{"seed", "", "of those targets", Parameter::Integer{0, 1'000'000'000}, std::int64_t{1}};
const Parameter margin{"margin", "", "the word search aims at errors this many times below the tolerance",
                       Parameter::Real{0.01, 1000}, 1.0};
const Parameter style = dataflow::style_parameter(dataflow::Style::as_written);
const Parameter threads{"threads", "", "that share the targets; one for each core if not set",
                        Parameter::Integer{1, 256}};

constexpr const char* name = "kinematics";
constexpr const char* joints_file = "joints.csv";
constexpr const char* raw_joints_file = "joints_raw.csv";

/// The targets of a run, and where their poses go.
struct Task {
    ik::Arm arm;
    std::uint64_t count;
    dataflow::Source targets;
    PoseCheck check;
};

void solve_on_fpga(Job& job, Task& task, Outcome& outcome) {
    dataflow::Graph graph;
    build_graph(graph, task.arm);
    const dataflow::Style built = dataflow::style_of(job, style);
    show_step("choosing word lengths");
    dataflow::WordLengths words = uniform_words(graph);
    try {
        dataflow::Goal goal = forward_goal(graph, task.arm);
        goal.error = [error = goal.error, factor = job.settings.get<double>(margin)](const auto& sample) {
            return factor * error(sample);
        };
        words = choose_words(graph, goal, {built});
    } catch (const dataflow::Unreachable&) {
        outcome.report.notes.emplace_back(
            "For this arm the search found no margin, so every word has its full length.");
    }
    const dataflow::Stream samples{task.count, task.targets,
                                   [&](std::span<const double> in, std::span<const double> out) {
                                       task.check.take({in[0], in[1], in[2]}, pose_from(out));
                                   }};
    dataflow::run_on_fpga(job, name, graph, lower(graph, words, built), samples, outcome);
}

/// Hands `solve` at most `most` targets at a time, so that memory does not grow with their number.
void solve_in_batches(Task& task, std::uint64_t most, const std::function<void(ik::Batch&)>& solve) {
    dataflow::Source replay = task.targets;
    ik::Vector target{};
    for (std::uint64_t done = 0; done < task.count; done += most) {
        ik::Batch batch(std::min(most, task.count - done));
        for (std::size_t i = 0; i < batch.points; ++i) {
            task.targets(target);
            batch.set_target(i, target);
        }
        solve(batch);
        for (std::size_t i = 0; i < batch.points; ++i) {
            replay(target);
            task.check.take(target, batch.pose(i));
        }
    }
}

void solve_on_host(Job& job, Task& task, Outcome& outcome) {
    constexpr std::uint64_t batch_points = 1U << 17U;
    if (!job.settings.find<std::int64_t>(threads))
        job.settings.set(threads.name, std::to_string(std::min<std::size_t>(usable_cores(), 256)));
    const auto thread_count = static_cast<unsigned>(job.settings.get<std::int64_t>(threads));
    Progress progress("solving", task.count, "points");
    std::uint64_t done = 0;
    solve_in_batches(task, batch_points, [&](ik::Batch& batch) {
        done += timed_on_host(outcome.report, [&] {
            solve_on_cpu(task.arm, batch, thread_count);
            return batch.points;
        });
        progress.show(done);
    });
}

void solve_on_gpu(const Job& job, Task& task, Outcome& outcome) {
    constexpr std::uint64_t launch_points = 1U << 20U;
    run_on_gpu(job, name, outcome.report, [&](sw::Gpu& gpu) {
        const std::uint64_t all_threads = ik::threads_on(gpu);
        solve_in_batches(task, std::max(all_threads, launch_points / all_threads * all_threads),
                         [&](ik::Batch& batch) { ik::solve_on_gpu(gpu, task.arm, batch); });
    });
}

const Mappings<void(Job&, Task&, Outcome&)> mappings{
    .fpga = solve_on_fpga, .gpu = solve_on_gpu, .host = solve_on_host};

Outcome run(Job& job) {
    Settings& settings = job.settings;
    const ik::Arm arm{settings.get<double>(d1), settings.get<double>(d2), settings.get<double>(phi)};
    Task task{
        arm, static_cast<std::uint64_t>(settings.get<std::int64_t>(points)), {}, {arm, job.wants_files}};
    const std::vector<ik::Vector> given = job.input ? read_targets(*job.input) : std::vector<ik::Vector>{};
    if (job.input) {
        if (settings.entry(points).given) tell("note: points has no effect with --input.");
        task.count = given.size();
        settings.set(points.name, std::to_string(task.count));
        task.targets = [arm, next = given.begin()](std::span<double> to) mutable {
            std::ranges::copy(limited(arm, *next++), to.begin());
        };
    } else {
        task.targets = [drawn =
                            ik::Targets(arm, static_cast<std::uint64_t>(settings.get<std::int64_t>(seed)))](
                           std::span<double> to) mutable { std::ranges::copy(drawn.next(), to.begin()); };
    }
    dataflow::limit_rows(job, task.count, 7);

    Outcome outcome;
    Report& report = outcome.report;
    report.input = job.input ? job.input->filename().string() : "targets drawn from the reachable shell";
    mappings.on(job.device)(job, task, outcome);
    task.check.account(report);
    if (job.wants_files) {
        outcome.files.push_back({joints_file, task.check.take_csv()});
        outcome.files.push_back({raw_joints_file, task.check.take_raw_csv()});
    }
    return outcome;
}

void show_design(const std::function<void(const Design&)>& inspect) {
    dataflow::Graph graph;
    build_graph(graph, {});
    dataflow::show_pipeline(name, graph, inspect);
    show_gpu_design(name, inspect);
}

}  // namespace

Workload workload() {
    return {.name = name,
            .description = "finds the joints that put an arm's wrist at each target",
            .default_device = "virtex5",
            .mappings = mappings.kinds(),
            .settings = stream::with_settings({{&phi},
                                               {&d1},
                                               {&d2},
                                               {&points},
                                               {&seed},
                                               {&margin, DeviceKind::fpga},
                                               {&style, DeviceKind::fpga},
                                               {&threads, DeviceKind::host}}),
            .file_names = dataflow::with_design_files({joints_file, raw_joints_file}),
            .run = run,
            .show_design = show_design,
            .check_input = read_targets,
            .check_settings = stream::check_settings,
            .results = {{.names = {"points", "worst_wrist_error"}},
                        {std::vector<std::string>(ik::status_names.begin(), ik::status_names.end())},
                        dataflow::design_results()}};
}

}  // namespace slicebank::kinematics
