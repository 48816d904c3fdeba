#include "platform/commands/cli/commands.hpp"

#include <limits>

#include <fmt/core.h>

#include "models/core/clock/toggles.hpp"
#include "platform/commands/cuda/build.hpp"
#include "platform/commands/cuda/command.hpp"
#include "platform/commands/explore/compare.hpp"
#include "platform/commands/explore/listing.hpp"
#include "platform/commands/explore/run.hpp"
#include "platform/commands/regression/check.hpp"
#include "platform/commands/regression/diff/diff.hpp"
#include "platform/commands/replay/replay.hpp"
#include "platform/commands/systemc/command.hpp"
#include "platform/commands/validate/command.hpp"
#include "platform/io/cores.hpp"
#include "platform/io/file_checks.hpp"
#include "platform/io/installation.hpp"
#include "platform/io/terminal.hpp"
#include "platform/report/kernels_text.hpp"

namespace slicebank::cli {
namespace {

std::uint64_t whole_number(const std::string& name, std::string_view text, std::int64_t most,
                           std::int64_t least = 0) {
    const Parameter number{name, "", "", Parameter::Integer{least, most}};
    return static_cast<std::uint64_t>(std::get<std::int64_t>(number.parse(text)));
}

unsigned threads_of(const Arguments& given) {
    return given.jobs ? static_cast<unsigned>(whole_number("--jobs", *given.jobs, most_threads, 1))
                      : default_threads();
}

std::optional<WaveformRequest> waveform_request(const Arguments& given) {
    if (!given.vcd) return std::nullopt;
    WaveformRequest request{.file = *given.vcd, .signals = given.signals, .trigger = given.trigger};
    if (!given.cycles) return request;

    const std::string_view window = *given.cycles;
    const std::size_t colon = window.find(':');
    if (colon == std::string_view::npos)
        throw Error(fmt::format("--cycles takes FROM:TO, not {}.", in_quotes(window)));
    constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
    if (colon > 0) request.from = whole_number("FROM in --cycles", window.substr(0, colon), most);
    if (colon + 1 < window.size())
        request.to = whole_number("TO in --cycles", window.substr(colon + 1), most);
    if (request.from >= request.to)
        throw Error(fmt::format("--cycles {} is empty: TO must be greater than FROM.", window));
    return request;
}

Stepping stepping_for(const Arguments& given) {
    const Parameter forms{"--form", "", "", Parameter::Choice{{"blocks", "reference", "modules"}}};
    const auto form = std::get<std::string>(forms.parse(given.form.value_or("blocks")));
    if (form == "blocks") {
        if (!given.block_cycles) return {};
        return {whole_number("--block-cycles", *given.block_cycles, max_block_cycles)};
    }
    if (given.block_cycles)
        throw Error(fmt::format("--form {} takes no blocks; leave out --block-cycles.", form));
    return {.block_cycles = 0, .modules = form == "modules"};
}

void show_program_report(const Report& report, const Arguments& given) {
    if (given.json) print(to_json(report));
    // Standard output is the program's.
    std::string text = given.json ? findings_text(report) : fmt::format("\n{}", to_text(report));
    if (given.out && !given.json) text += fmt::format("report.html and report.json are in {}\n", *given.out);
    fmt::print(stderr, "{}", text);
}

}  // namespace

int list_command(const Arguments& given) {
    print(listing(given.subject, given.json));
    return done;
}

int run_command(const Arguments& given) {
    RunRequest request{*given.subject,    given.device, given.input,
                       given.assignments, given.out,    waveform_request(given)};
    request.stepping = stepping_for(given);
    request.threads = threads_of(given);
    if (given.instruction_set) select_instruction_set(*given.instruction_set);

    const Report report = run_workload(request);
    print(given.json ? to_json(report) : to_text(report));
    if (given.out && !given.json)
        print(fmt::format("Pictures, tables and report.html are in {}\n", *given.out));
    if (report.mismatch) tell(*report.mismatch);
    return report.mismatch ? differs : done;
}

int compare_command(const Arguments& given) {
    const auto [table, json] =
        compare_devices({*given.subject, given.device, given.input, given.assignments, given.out});
    print(given.json ? json : to_text(table));
    if (given.out && !given.json)
        print(fmt::format("report.html and each device's files are in {}\n", *given.out));
    for (const std::string& problem : table.problems()) tell(problem);
    if (!table.failures.empty()) return cannot_serve;
    return table.differs() ? differs : done;
}

int cuda_command(const Arguments& given) {
    cudart::Request request{given.program, given.device, given.assignments, given.out,
                            waveform_request(given)};
    request.quiet = given.json;
    request.threads = threads_of(given);
    if (given.kernel_name) request.assignments.push_back("kernel_name=" + *given.kernel_name);
    if (given.launch_skip) request.assignments.push_back("launch_skip=" + *given.launch_skip);
    if (given.launch_count) request.assignments.push_back("launch_count=" + *given.launch_count);
    if (given.kill) request.assignments.emplace_back("kill=true");
    if (given.sanitize) request.assignments.emplace_back("sanitize=true");
    if (given.launch)
        request.traced_launch =
            whole_number("--launch", *given.launch, std::numeric_limits<std::int64_t>::max(), 1);

    const auto [report, status, refusal] = cudart::run_program(request);
    show_program_report(report, given);
    if (report.mismatch) tell(*report.mismatch);
    return refusal ? cannot_serve : status;
}

int systemc_command(const Arguments& given) {
    const auto [report, status, message] = systemc::run_program(
        {given.program, given.device, given.assignments, given.out, waveform_request(given), given.json});
    if (report) show_program_report(*report, given);
    if (message) tell(*message);
    return status;
}

int build_command(const Arguments& given) {
    return cudart::run_build(given.program, given.device);
}

int sweep_command(const Arguments& given) {
    sweep::Request request = given.sweep;
    request.study = *given.subject;
    request.out = *given.out;
    if (given.jobs) request.jobs = whole_number("--jobs", *given.jobs, sweep::most_jobs, 1);
    print(sweep::run_study(request));
    return done;
}

int sweep_task_command(const Arguments& given) {
    sweep::run_task(*given.subject, given.task, whole_number("cores", *given.jobs, sweep::most_jobs, 1));
    return done;
}

int replay_command(const Arguments& given) {
    if (given.vcd) refuse_overwriting(*given.subject, *given.vcd);
    const replay::Verdict verdict = replay::run(*given.subject, waveform_request(given));
    print(verdict.message + "\n");
    return verdict.matches ? done : differs;
}

int check_command(const Arguments& given) {
    const std::filesystem::path own =
        std::filesystem::weakly_canonical(data_folder() / "traces" / "baseline.json");
    regression::CheckRequest request{given.subject.value_or(own), given.update, given.junit};
    if (given.time_limit)
        request.time_limit =
            static_cast<double>(whole_number("--time-limit", *given.time_limit, 1'000'000'000, 1));
    return regression::check_baseline(request) ? done : differs;
}

int diff_command(const Arguments& given) {
    print(regression::diff_reports({*given.subject, *given.after, given.out, given.json}));
    return done;
}

int validate_command(const Arguments& given) {
    return validate::run_command({given.subject, given.out, given.json}) ? done : differs;
}

int banks_command(const Arguments& given) {
    const banks::Answer answer = banks::answer(given.query);
    print(given.json ? to_json(answer) : to_text(answer));
    return done;
}

}  // namespace slicebank::cli
