#include "platform/workloads/verilog/synthesis/tool.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "platform/io/child_program.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

namespace fs = std::filesystem;

constexpr int workshop_descriptor = 9;
/// What a staged source calls itself, in the link to its folder.
constexpr std::string_view staged_name = "_.v";

void lower_limit(int resource, rlim_t most) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, most);
    setrlimit(resource, &limit);
}

/// In the child. Its limits and its workshop pass on to the programs that it starts.
[[noreturn]] void become(const Tool& tool, char** words, int input, int log, int folder) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    lower_limit(RLIMIT_CPU, tool.cpu_seconds);
    lower_limit(RLIMIT_AS, rlim_t{most_tool_gigabytes} << 30U);
    lower_limit(RLIMIT_FSIZE, rlim_t{most_tool_gigabytes} << 30U);
    lower_limit(RLIMIT_CORE, 0);
    dup2(input, STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    dup2(folder, workshop_descriptor);
    fcntl(workshop_descriptor, F_SETFD, 0);
    setenv("TMPDIR", workshop.data(), 1);
    setenv("LC_ALL", "C", 1);
    unsetenv("HOME");  // Yosys keeps a history there
    execv(tool.program.c_str(), words);
    perror(tool.program.c_str());
    _exit(127);
}

}  // namespace

MemoryFile::MemoryFile() : descriptor_(memfd_create("slicebank", MFD_CLOEXEC), "make a file in memory") {}

void MemoryFile::append(std::span<const std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t written = write(number(), &bytes[done], bytes.size() - done);
        require_system(written > 0, "write to a file in memory");
        done += static_cast<std::size_t>(written);
    }
}

std::size_t MemoryFile::size() const {
    return static_cast<std::size_t>(lseek(number(), 0, SEEK_END));
}

void MemoryFile::read(std::span<std::byte> bytes, std::size_t offset) const {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t got =
            pread(number(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
        require_system(got > 0, "read a file in memory");
        done += static_cast<std::size_t>(got);
    }
}

std::optional<Tool> Tool::find(const std::string& name, std::uint64_t cpu_seconds) {
    try {
        return Tool{find_program(name), cpu_seconds};
    } catch (const Error&) {
        return std::nullopt;
    }
}

Tool::Outcome Tool::run(const CacheEntry& entry, std::vector<std::string> arguments,
                        const MemoryFile* data) const {
    const std::string name = program.filename();
    arguments.insert(arguments.begin(), program);
    std::vector<char*> words(arguments.size() + 1);
    std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
    const MemoryFile nothing;
    const MemoryFile log;
    const Descriptor folder(open(entry.folder().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                            "open the cache");

    std::signal(SIGCHLD, SIG_DFL);  // were it ignored, the status would be lost
    const pid_t child = fork();
    require_system(child >= 0, "run " + name);
    if (child == 0)
        become(*this, words.data(), (data != nullptr ? *data : nothing).number(), log.number(),
               folder.number());
    int status = 0;
    rusage usage{};
    while (wait4(child, &status, 0, &usage) < 0) require_system(errno == EINTR, "wait for " + name);

    Outcome outcome{status == 0, std::string(log.size(), '\0')};
    log.read(std::as_writable_bytes(std::span(outcome.log)));
    if (outcome.succeeded) return outcome;
    const bool was_stopped = WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU;
    if (was_stopped ||
        static_cast<std::uint64_t>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) >= cpu_seconds) {
        throw Error(
            fmt::format("{} ran into the limit of {} CPU seconds; raise it with --set tool_seconds=N.", name,
                        cpu_seconds));
    }
    if (has(outcome.log, "std::bad_alloc"))
        throw Error(
            fmt::format("{} ran out of memory, of which it may take {} GB.", name, most_tool_gigabytes));
    return outcome;
}

std::string staged_folder(std::size_t index) {
    return fmt::format("{}/d{}", workshop, index);
}

std::vector<std::string> stage(const CacheEntry& entry, const Sources& sources, bool all_systemverilog) {
    const std::vector<fs::path> folders = sources.folders();
    for (std::size_t at = 0; at < folders.size(); ++at) {
        const fs::path link = entry.folder() / fs::path(staged_folder(at)).filename();
        fs::remove(link);
        fs::create_directory_symlink(fs::absolute(folders[at] / "."), link);
    }
    std::vector<std::string> copies;
    const auto copy = [&](const std::string& name, const std::string& text) {
        entry.write(name, text);
        copies.push_back(fmt::format("{}/{}", workshop, name));
    };
    std::string macros = "\n";
    for (const auto& [name, text] : sources.macros) macros += fmt::format("`define {} {}\n", name, text);
    copy("macros.v", macros);
    for (std::size_t at = 0; at < sources.files.size(); ++at) {
        const auto& [path, text] = sources.files[at];
        const bool is_systemverilog =
            all_systemverilog || lower_case(path.extension().string()).starts_with(".sv");
        copy(fmt::format("{}.{}", at, is_systemverilog ? "sv" : "v"),
             fmt::format("`line 1 \"{}/{}\" 0\n{}\n", staged_folder(at), staged_name, text));
    }
    return copies;
}

std::string unstaged(std::string_view text, const Sources& sources) {
    const std::string opening = fmt::format("{}/d", workshop);
    std::string result;
    for (std::size_t at = text.find(opening); at != std::string_view::npos; at = text.find(opening)) {
        result += text.substr(0, at);
        text.remove_prefix(at + opening.size());
        const std::size_t index = leading_number(take_until(text, '/'));
        const std::size_t files = sources.files.size();
        if (index < files && text.starts_with(staged_name)) {
            text.remove_prefix(staged_name.size());
            result += sources.files[index].path.string();
        } else if (index < files) {
            result += (sources.files[index].path.parent_path() / "").string();
        } else if (index - files < sources.include_folders.size()) {
            result += (sources.include_folders[index - files] / "").string();
        }
    }
    return result.append(text);
}

}  // namespace slicebank::verilog
