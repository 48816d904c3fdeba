#include "platform/commands/systemc/command.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>

#include <fmt/format.h>

#include "models/core/trace/wave_file.hpp"
#include "platform/commands/explore/report_folder.hpp"
#include "platform/commands/explore/workers.hpp"
#include "platform/commands/systemc/account.hpp"
#include "platform/io/child_program.hpp"
#include "platform/io/descriptor.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::systemc {
namespace {

namespace fs = std::filesystem;

constexpr int cannot_serve = 2;

/// While it lasts, a program that we start is given the request, and a log that needs no room on a disk. It
/// opens that by a path, since a script in between may close what it inherits.
class Exchange {
public:
    explicit Exchange(api::exchange::Request request)
        : log_(memfd_create("slicebank-log", MFD_CLOEXEC), "make the program's log"),
          path_(fmt::format("/proc/{}/fd/{}", getpid(), log_.number())) {
        request.log = path_;
        setenv(api::exchange::request_variable, text_of(request).c_str(), 1);
    }
    ~Exchange() { unsetenv(api::exchange::request_variable); }
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;

    Log read() const { return Log((std::ostringstream() << std::ifstream(path_).rdbuf()).str()); }

private:
    Descriptor log_;
    std::string path_;
};

Device fpga_named(const std::string& name) {
    Device device = Device::load(name);
    if (!applies(DeviceKind::fpga, device.kind()))
        throw Error(fmt::format("a Board is an FPGA or a Zynq, and {} is neither; see 'slicebank list'.",
                                device.name()));
    return device;
}

/// Adds the user's device and assignments to `asked`. Returns those that are the device's.
std::vector<std::string> ask_for_settings(api::exchange::Request& asked, const Request& request) {
    // The program's device is not known yet, but a Zynq has every constant that any board can have.
    Device device = fpga_named(request.device.value_or("ultra96"));
    if (request.device) {
        asked.device = device.name();
        asked.constants = constants_of(device);
    }
    std::vector<std::string> of_the_device;
    for (const std::string& assignment : request.assignments) {
        const auto [name, value] = split_assignment(assignment);
        if (!name.starts_with(device_prefix)) {
            asked.settings[name] = value;
            continue;
        }
        assign_constant(device, of_the_device.emplace_back(assignment));
        const std::string constant = name.substr(device_prefix.size());
        asked.overrides[constant] = constants_of(device).at(constant).value;
    }
    return of_the_device;
}

ChildProgram::Termination run_to_its_end(const fs::path& file, const Request& request) {
    ChildProgram program(file, request.command, request.quiet);
    for (pollfd watched{program.signal_descriptor(), POLLIN, 0}; !program.is_over();) poll(&watched, 1, -1);
    return program.finish();
}

double cpu_seconds_of_children() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

std::string ending_of(const ChildProgram::Termination& termination) {
    if (!termination.signal) return fmt::format("ended with status {}", termination.status);
    return fmt::format("was ended by signal {} ({})", *termination.signal, strsignal(*termination.signal));
}

/// Why no simulation started. Throws an Error if the request was at fault.
std::string why_nothing_ran(const Log& log, const std::string& program,
                            const ChildProgram::Termination& termination) {
    if (log.refusal) throw Error(*log.refusal);
    if (log.error && termination.status != 0) throw Error(*log.error);
    if (log.made_a_board) {
        return fmt::format("{} {} before the simulation of its Board started, so there is nothing to report.",
                           program, ending_of(termination));
    }
    return fmt::format(
        "{} {} and made no Board, so there is nothing to report. It needs a slicebank::api::Board, and "
        "rebuilding if it "
        "was built with an older slicebank.",
        program, ending_of(termination));
}

Report blank_report(const std::vector<std::string>& command) {
    Report report{.workload = "systemc", .input = fmt::format("{}", fmt::join(command, " "))};
    report.program = command;
    return report;
}

}  // namespace

Result run_program(const Request& request) {
    api::exchange::Request asked{.waveform = request.waveform};
    const std::vector<std::string> device_assignments = ask_for_settings(asked, request);
    const fs::path file = find_program(request.command.front());
    ReportFolder::Plan plan{request.out, {}, {file}};
    if (request.device)
        std::ranges::copy(Device::load(*request.device).files(), std::back_inserter(plan.inputs));
    if (request.waveform) plan.waveform = request.waveform->file;
    const ReportFolder folder(std::move(plan));
    if (asked.waveform) {
        WaveFile::check_writable(asked.waveform->file);
        asked.waveform->file = absolute(asked.waveform->file);  // the program may change its folder
    }

    const Exchange exchange(asked);
    const ChildProgram::Termination termination = run_to_its_end(file, request);
    Log log = exchange.read();
    std::erase_if(log.boards, [](const Log::Board& board) { return board.readings.empty(); });
    if (log.boards.empty()) {
        return {std::nullopt, termination.status != 0 ? termination.status : cannot_serve,
                why_nothing_ran(log, request.command.front(), termination)};
    }

    Report report = blank_report(request.command);
    account(report, log, device_assignments);
    report.simulation_cpu_seconds = cpu_seconds_of_children();
    report.results.push_back({"exit_status", std::int64_t{termination.status}});
    report.mismatch = log.refusal;
    if (!log.refusal && termination.status != 0) {
        report.mismatch = fmt::format("the program {}; this report has its {} cycles so far.",
                                      ending_of(termination), with_separators(*report.cycles));
    }
    folder.write(report, {});
    const std::optional<std::string> message = report.mismatch;
    return {std::move(report), log.refusal ? cannot_serve : termination.status, message};
}

Description describe(const std::vector<std::string>& command) {
    const Exchange exchange({.only_describes = true});
    const int status = run_tool(command).status;
    Log log = exchange.read();
    if (log.boards.empty() || log.refusal) throw Error(why_nothing_ran(log, command.front(), {status}));
    for (Log::Board& board : log.boards)
        board.readings = {{true, 1, std::vector<std::uint64_t>(board.sources.size())}};

    Description description{{}, blank_report(command)};
    for (const auto& [parameter, value] : log.settings) description.settings.push_back(parameter);
    account(description.report, log, {});
    description.report.results.push_back({"exit_status", std::int64_t{0}});
    return description;
}

bool is_systemc_program(const fs::path& file) {
    std::ifstream bytes(file, std::ios::binary);
    for (std::string text; std::getline(bytes, text, '\0');) {
        if (text.starts_with("libsystemc") || text.ends_with(api::exchange::request_variable)) return true;
    }
    return false;
}

}  // namespace slicebank::systemc
