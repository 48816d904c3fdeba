#include "platform/commands/explore/workers.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "platform/io/descriptor.hpp"
#include "platform/io/installation.hpp"
#include "platform/io/terminal.hpp"

namespace slicebank {
namespace {

constexpr std::size_t kept_message_bytes = 1U << 16U;
constexpr int check_interval_ms = 50;

int shell_status(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

/// What a worker writes. A pipe needs no room on a disk.
class Capture {
public:
    Capture() {
        require_system(pipe2(ends_.data(), O_CLOEXEC) == 0, "start a worker");
        fcntl(ends_[0], F_SETFL, O_NONBLOCK);
    }
    ~Capture() {
        for (const int end : ends_) close(end);
    }
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;

    int write_end() const { return ends_[1]; }
    void close_write_end() { close(std::exchange(ends_[1], -1)); }
    pollfd watch() const { return {ends_[0], POLLIN, 0}; }
    bool is_over() const { return ends_[0] < 0; }

    /// Takes as much as a pipe holds, and never waits.
    void take() {
        static std::array<char, 1U << 20U> chunk;
        const ssize_t size = is_over() ? -1 : read(ends_[0], chunk.data(), chunk.size());
        if (size > 0) text.append(chunk.data(), static_cast<std::size_t>(size));
        if (size == 0) close(std::exchange(ends_[0], -1));
    }

    std::string text;

private:
    std::array<int, 2> ends_{};
};

/// What a worker does. It returns the exit status, unless it has become another program.
using Task = std::function<int()>;

Task program_task(std::vector<std::string> command) {
    return [command = std::move(command)]() mutable {
        std::vector<char*> words(command.size() + 1);
        std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
        execvp(words[0], words.data());
        return not_started;
    };
}

Task with_threads(Task task, std::size_t threads) {
    return [task = std::move(task), threads] {
        setenv(jobs_variable, std::to_string(threads).c_str(), 1);
        return task();
    };
}

/// A program in a process group of its own. The group's leader only waits for the program, and kills the
/// group if we die first. Thus the children of a user's script end too, even if we get no chance to act.
class Worker {
public:
    Worker(const Task& task, const std::filesystem::path& folder) {
        std::signal(SIGCHLD, SIG_DFL);  // were it ignored, the status would be lost
        const pid_t driver = getpid();
        leader_ = fork();
        require_system(leader_ >= 0, "start a worker");
        if (leader_ == 0) lead(driver, task, folder.c_str());
        setpgid(leader_, leader_);  // on both sides, since either may come first
        for (Capture* capture : {&output_, &messages_, &liveness_}) capture->close_write_end();
    }
    ~Worker() {
        if (leader_ != 0) end();
    }
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    void watch(std::vector<pollfd>& watched) const {
        watched.insert(watched.end(), {output_.watch(), messages_.watch(), liveness_.watch()});
    }

    /// Has a value once the program has ended or passed its limit.
    std::optional<WorkerResult> service(std::optional<double> time_limit) {
        const std::chrono::duration<double> age = std::chrono::steady_clock::now() - start_;
        for (Capture* capture : {&liveness_, &output_, &messages_}) capture->take();
        std::string& messages = messages_.text;
        if (messages.size() > kept_message_bytes) messages.erase(0, messages.size() - kept_message_bytes);
        if (!liveness_.is_over() && (!time_limit || age.count() < *time_limit)) return std::nullopt;
        return WorkerResult{end(), std::move(output_.text), std::move(messages), !liveness_.is_over()};
    }

private:
    [[noreturn]] void lead(pid_t driver, const Task& task, const char* folder) const {
        setpgid(0, 0);
        for (const int number : {SIGTERM, SIGINT, SIGHUP})
            std::signal(number, [](int /*number*/) { kill(0, SIGKILL); });
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, nullptr);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != driver) _exit(EXIT_FAILURE);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(output_.write_end(), STDOUT_FILENO);
        dup2(messages_.write_end(), STDERR_FILENO);
        const pid_t program = chdir(folder) == 0 ? fork() : -1;
        if (program == 0 && prctl(PR_SET_PDEATHSIG, SIGTERM) == 0) _exit(task());
        int status = 0;
        while (program > 0 && waitpid(program, &status, 0) < 0) continue;
        _exit(program > 0 ? shell_status(status) : not_started);
    }

    int end() {
        kill(-leader_, SIGKILL);
        int status = 0;
        while (waitpid(leader_, &status, 0) < 0 && errno == EINTR) continue;
        leader_ = 0;
        return shell_status(status);
    }

    Capture output_;
    Capture messages_;
    /// Only the leader holds it open, so it ends with the program, whatever that left running.
    Capture liveness_;
    pid_t leader_ = 0;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Each worker takes three of our descriptors.
std::size_t most_workers() {
    constexpr rlim_t reserve = 32;
    rlimit descriptors{};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    return (std::max(descriptors.rlim_cur, reserve + 3) - reserve) / 3;
}

void run_tasks(const WorkerPool& pool, std::size_t count, const std::function<Task(std::size_t)>& start,
               const std::function<void(std::size_t, WorkerResult)>& finish) {
    const std::size_t jobs = std::min(pool.jobs, most_workers());
    const std::size_t cores = std::min<std::size_t>(pool.jobs, default_threads());
    const std::size_t threads = std::max<std::size_t>(cores / std::max<std::size_t>(count, 1), 1);
    std::map<std::size_t, Worker> running;
    for (std::size_t next = 0; next < count || !running.empty();) {
        for (; next < count && running.size() < jobs; ++next)
            running.try_emplace(next, with_threads(start(next), threads), pool.folder);
        std::vector<pollfd> watched;
        for (const auto& [index, worker] : running) worker.watch(watched);
        poll(watched.data(), watched.size(), pool.time_limit ? check_interval_ms : -1);
        for (auto worker = running.begin(); worker != running.end();) {
            std::optional<WorkerResult> result = worker->second.service(pool.time_limit);
            if (result) finish(worker->first, std::move(*result));
            worker = result ? running.erase(worker) : std::next(worker);
        }
    }
}

std::vector<WorkerResult> run_with_progress(std::size_t count, const std::function<Task(std::size_t)>& start,
                                            const std::filesystem::path& folder) {
    Progress progress("running", count, "runs");
    std::vector<WorkerResult> results(count);
    std::size_t done = 0;
    run_tasks({folder}, count, start, [&](std::size_t index, WorkerResult result) {
        results[index] = std::move(result);
        progress.show(++done);
    });
    return results;
}

Task own_program_task(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), own_program());
    return program_task(std::move(arguments));
}

}  // namespace

std::string cause_of_failure(const WorkerResult& result) {
    if (result.status != 2) return fmt::format("it ended with status {} and no report.", result.status);
    const std::string said = result.messages.substr(0, result.messages.find_last_not_of('\n') + 1);
    constexpr std::string_view mark = "slicebank: ";
    const std::size_t last = said.rfind(mark);
    return said.substr(last == std::string::npos ? said.rfind('\n') + 1 : last + mark.size());
}

void run_workers(const WorkerPool& pool, std::size_t count,
                 const std::function<std::vector<std::string>(std::size_t)>& start,
                 const std::function<void(std::size_t, WorkerResult)>& finish) {
    run_tasks(
        pool, count, [&](std::size_t index) { return own_program_task(start(index)); }, finish);
}

std::vector<WorkerResult> run_workers(std::span<const std::vector<std::string>> commands,
                                      const std::filesystem::path& folder) {
    return run_with_progress(
        commands.size(), [&](std::size_t index) { return own_program_task(commands[index]); }, folder);
}

std::vector<WorkerResult> run_forked(std::size_t count, const std::function<std::string(std::size_t)>& work) {
    const auto call = [&](std::size_t index) {
        try {
            const std::string output = work(index);
            return write(STDOUT_FILENO, output.data(), output.size()) == std::ssize(output) ? 0 : 1;
        } catch (const std::exception& error) {
            tell(error.what());
            return 2;
        }
    };
    return run_with_progress(
        count, [&](std::size_t index) { return std::bind_front(call, index); }, "/");
}

WorkerResult run_tool(std::vector<std::string> command) {
    WorkerResult ended{};
    run_tasks(
        {"."}, 1, [&](std::size_t /*index*/) { return program_task(command); },
        [&](std::size_t /*index*/, WorkerResult result) { ended = std::move(result); });
    return ended;
}

}  // namespace slicebank
