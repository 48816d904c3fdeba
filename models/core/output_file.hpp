#pragma once

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace slicebank {

/// Holds back Ctrl-C and its like while it lives, so that a step ends whole or never starts.
class SignalBlocker {
public:
    enum class Signals : std::uint8_t { interrupts, all };

    explicit SignalBlocker(Signals signals = Signals::interrupts);
    ~SignalBlocker();
    SignalBlocker(const SignalBlocker&) = delete;
    SignalBlocker& operator=(const SignalBlocker&) = delete;

private:
    sigset_t previous_{};
};

/// A file that is written under another name until `publish` puts it in place in one step. If that
/// never happens, what was there before stays. A pipe or device cannot be replaced and is written directly.
///
/// Every failure throws an Error with the path and the cause.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    /// Throws now what writing to `path` would throw later, and leaves nothing behind.
    static void check_writable(const std::filesystem::path& path);

    /// Adds all of `bytes` or none, before or after `publish`.
    void append(std::string_view bytes);

    void publish();

private:
    [[noreturn]] void fail(int error) const;

    std::filesystem::path path_;
    std::filesystem::path target_;     // behind any symbolic link; empty for a pipe or device
    std::filesystem::path temporary_;  // empty once published
    int descriptor_ = -1;
    std::int64_t size_ = 0;
};

}  // namespace slicebank
