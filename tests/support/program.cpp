#include "tests/support/program.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <thread>

namespace slicebank::test {

Process::Process(std::vector<std::string> command, const std::filesystem::path& folder) : id_(fork()) {
    if (id_ < 0) throw std::runtime_error("cannot start " + command.front());
    if (id_ > 0) return;
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    // A shell, nohup or CTest may have us ignore them.
    for (const int number : {SIGINT, SIGHUP, SIGPIPE}) std::signal(number, SIG_DFL);
    dup2(creat((captured_ / "out").c_str(), 0600), STDOUT_FILENO);
    dup2(creat((captured_ / "err").c_str(), 0600), STDERR_FILENO);
    if (chdir(folder.c_str()) == 0) execvp(arguments.front(), arguments.data());
    _exit(127);
}

bool Process::catches(int signal) const {
    const std::string status = contents(std::filesystem::path("/proc") / std::to_string(id_) / "status");
    const std::string key = "SigCgt:";
    return (std::stoull(status.substr(status.find(key) + key.size()), nullptr, 16) >> (signal - 1) & 1U) != 0;
}

void Process::send(int signal) const {
    kill(id_, signal);
}

Finished Process::wait() const {
    int status = 0;
    waitpid(id_, &status, 0);
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), contents(captured_ / "out"),
            contents(captured_ / "err")};
}

bool soon(const std::function<bool()>& holds) {
    for (int tries = 0; !holds(); ++tries) {
        if (tries == 12'000) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return true;
}

void wait_until(const std::function<bool()>& holds) {
    if (!soon(holds)) throw std::runtime_error("what the test waits for did not come");
}

}  // namespace slicebank::test
