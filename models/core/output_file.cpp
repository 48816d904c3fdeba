#include "models/core/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <optional>
#include <random>
#include <system_error>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "models/core/temporary_paths.hpp"

namespace slicebank {

namespace fs = std::filesystem;

SignalBlocker::SignalBlocker(Signals signals) {
    sigset_t held;
    sigemptyset(&held);
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&held, number);
    if (signals == Signals::all) sigfillset(&held);
    pthread_sigmask(SIG_BLOCK, &held, &previous_);
}

SignalBlocker::~SignalBlocker() {
    pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
    std::error_code error;
    const fs::file_status status = fs::status(path_, error);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
        descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
        if (descriptor_ < 0) fail(errno);
        return;
    }
    target_ = fs::weakly_canonical(path_, error);
    if (error) fail(error.value());
    if (!target_.has_filename()) fail(ENOENT);
    if (fs::exists(status) && access(target_.c_str(), W_OK) != 0) fail(errno);
    temporary_ = target_.parent_path() / fmt::format(".slicebank-{:08x}.part", std::random_device{}());
    const SignalBlocker blocker;
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail(errno);
    temporary_paths::add(temporary_);
    if (fs::exists(status)) fs::permissions(temporary_, status.permissions(), error);
}

OutputFile::~OutputFile() {
    close(descriptor_);
    if (temporary_.empty()) return;
    unlink(temporary_.c_str());
    temporary_paths::forget(temporary_);
}

void OutputFile::check_writable(const fs::path& path) {
    // Opening a pipe would wait for its reader, and closing it would send the reader away.
    std::error_code ignored;
    if (fs::is_fifo(path, ignored)) return;
    const SignalBlocker blocker;
    const OutputFile trial(path);
}

void OutputFile::append(std::string_view bytes) {
    // A pipe may block for ever, so Ctrl-C has to get through.
    std::optional<SignalBlocker> blocker;
    if (!target_.empty()) blocker.emplace();
    for (std::string_view rest = bytes; !rest.empty();) {
        const ssize_t written = write(descriptor_, rest.data(), rest.size());
        if (written < 0) {
            const int error = errno;
            if (ftruncate(descriptor_, size_) == 0) lseek(descriptor_, size_, SEEK_SET);
            fail(error);
        }
        rest.remove_prefix(static_cast<std::size_t>(written));
    }
    // A network file system tells of a full disk or quota only when a descriptor closes.
    if (!temporary_.empty() && close(dup(descriptor_)) != 0) fail(errno);
    size_ += std::ssize(bytes);
}

void OutputFile::publish() {
    if (temporary_.empty()) return;
    if (rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
    temporary_paths::forget(temporary_);
    temporary_.clear();
}

void OutputFile::fail(int error) const {
    throw Error(fmt::format("cannot write {}: {}.", path_.string(), std::generic_category().message(error)));
}

}  // namespace slicebank
