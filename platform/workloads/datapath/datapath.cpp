#include "platform/workloads/datapath/datapath.hpp"

#include <iterator>

#include <fmt/format.h>

#include "platform/dataflow/language/equations.hpp"
#include "platform/dataflow/language/rebalance.hpp"
#include "platform/io/terminal.hpp"
#include "platform/io/text_file.hpp"
#include "platform/run/fpga/on_dataflow.hpp"
#include "platform/run/fpga/on_stream.hpp"
#include "platform/workloads/datapath/output_check.hpp"
#include "platform/workloads/datapath/pictures.hpp"
#include "platform/workloads/datapath/word_choice.hpp"

namespace slicebank::datapath {
namespace {

using dataflow::Graph;

const Parameter error{"error", "", "the most by which an output may differ from double precision",
                      Parameter::Real{1e-40, 1e30}, 1e-4};
const Parameter samples{
    "samples", "", "your own, in place of uniform ones",
    Parameter::Text{"a CSV with a column for each input, or an image for a single input"}};
const Parameter style = dataflow::style_parameter(dataflow::Style::compact);
const Parameter points{"points", "", "samples to simulate, each input uniform in its range",
                       Parameter::Integer{1, 1'000'000'000}, std::int64_t{10'000}};
const Parameter seed{"seed", "", "of those samples", Parameter::Integer{0, 1'000'000'000}, std::int64_t{1}};
const Parameter spare_bits{"spare_bits", "", "to add to each word that the search chose",
                           Parameter::Integer{0, dataflow::Format::max_digits}, std::int64_t{0}};

constexpr const char* name = "datapath";
constexpr const char* outputs_file = "outputs.csv";
constexpr std::size_t max_file_megabytes = 1;

constexpr const char* own_equations =
    "input x, y in [-1, 1]\n"
    "output length = sqrt(1 + x^2 + y^2)\n"
    "output blend = (0.3 * x + 0.7 * y) / length\n";

std::string header_of(const Graph& graph) {
    std::vector<std::string_view> names;
    for (const dataflow::Port& port : graph.inputs()) names.emplace_back(port.name);
    for (const dataflow::Port& port : graph.outputs()) names.emplace_back(port.name);
    return fmt::format("{}\n", fmt::join(names, ","));
}

void append_row(std::string& csv, std::span<const double> inputs, std::span<const double> outputs) {
    for (const std::span<const double> values : {inputs, outputs}) {
        for (const double value : values) fmt::format_to(std::back_inserter(csv), "{},", value);
    }
    csv.back() = '\n';
}

/// Sets `points` to their number.
std::optional<SamplesFile> samples_of(Job& job, const Graph& graph) {
    const auto path = job.settings.find<std::string>(samples);
    if (!path) return std::nullopt;
    SamplesFile file(*path, graph);
    const auto count = static_cast<std::int64_t>(file.count());
    if (job.settings.entry(points).given && job.settings.get<std::int64_t>(points) != count)
        tell("note: points has no effect with samples.");
    job.settings.set(points.name, std::to_string(count));
    return file;
}

Outcome run(Job& job) {
    const Settings& settings = job.settings;
    Graph written;
    read_equations(written, job.input ? read_text(*job.input, max_file_megabytes) : own_equations,
                   job.input.value_or(name).string());
    const std::optional<SamplesFile> given = samples_of(job, written);
    const auto count = static_cast<std::uint64_t>(settings.get<std::int64_t>(points));
    dataflow::limit_rows(job, count, 2 * (written.inputs().size() + written.outputs().size()));
    const Request request{settings.get<double>(error), dataflow::style_of(job, style),
                          static_cast<unsigned>(settings.get<std::int64_t>(spare_bits)), given};
    Graph rebalanced;
    if (request.style == dataflow::Style::compact) rebalance(written, rebalanced);
    const Graph& graph = request.style == dataflow::Style::compact ? rebalanced : written;

    // The equations as they were written are the reference, so that it checks their rebalancing too.
    OutputCheck check(written, request.allowed, given.has_value());
    std::string csv = header_of(graph);
    std::optional<Pictures> pictures;
    if (job.wants_files && given && given->image()) pictures.emplace(graph, *given->image());
    const dataflow::Stream stream{
        count,
        given ? given->source()
              : uniform_samples(graph, static_cast<std::uint64_t>(settings.get<std::int64_t>(seed))),
        [&](std::span<const double> inputs, std::span<const double> outputs) {
            check.take(inputs, outputs);
            if (job.wants_files) append_row(csv, inputs, outputs);
            if (pictures) pictures->take(outputs);
        }};
    Outcome outcome;
    Report& report = outcome.report;
    report.input = job.input ? job.input->filename().string() : "built-in equations";
    if (given) given->account(outcome, job.wants_files);
    const Choice choice = words_for(graph, request, report);
    if (choice.bound) report.results.push_back({"error_bound", *choice.bound});
    run_on_fpga(job, name, graph, lower(graph, choice.words, request.style), stream, outcome);
    if (pictures) pictures->account(outcome);
    check.account(report, request.spare_bits, choice.sure_of);
    if (job.wants_files) outcome.files.push_back({outputs_file, std::move(csv)});
    return outcome;
}

std::vector<std::filesystem::path> other_inputs(const Job& job) {
    if (const auto path = job.settings.find<std::string>(samples)) return {*path};
    return {};
}

void show_design(const std::function<void(const Design&)>& inspect) {
    Graph graph;
    // A long delay brings the counters of block RAM.
    read_equations(graph, fmt::format("{}output late = delay(x, 1000)\n", own_equations), name);
    show_pipeline(name, graph, inspect);
}

}  // namespace

Workload workload() {
    return {.name = name,
            .description = "turns your equations into a fixed-point pipeline, and simulates it",
            .default_device = "virtex6",
            .mappings = {DeviceKind::fpga},
            .settings = stream::with_settings(
                {{&error}, {&samples}, {&points}, {&seed}, {&spare_bits}, {&style}}, stream::Feed::direct),
            .file_names = dataflow::with_design_files({outputs_file, Pictures::first_file}),
            .run = run,
            .show_design = show_design,
            .check_input =
                [](const std::filesystem::path& file) {
                    Graph graph;
                    read_equations(graph, read_text(file, max_file_megabytes), file.string());
                },
            .check_settings = stream::check_settings,
            .results = {{.names = {"points", "worst_error", "ties", "out_of_range", "error_bound"}},
                        dataflow::design_results()},
            .other_inputs = other_inputs};
}

}  // namespace slicebank::datapath
