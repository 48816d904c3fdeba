// Talking to the user. Standard output carries results only; all else goes to standard error.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace slicebank {

/// Writes a result. Throws an Error if it cannot.
void print(std::string_view text);

/// Writes "slicebank: MESSAGE" on a line of standard error.
void tell(const std::string& message);

/// The same for a signal handler.
void tell_of_interruption() noexcept;

/// On a terminal, names the step under way until anything else is shown.
void show_step(std::string_view step);

/// A bar for long work. It appears only on a terminal and only after a moment, and leaves nothing behind.
class Progress {
public:
    Progress(std::string label, std::uint64_t total, std::string unit);
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    /// While nothing is done yet, it shows the `cycles` clocked, if there are any.
    void show(std::uint64_t done, std::uint64_t cycles = 0);

private:
    using Clock = std::chrono::steady_clock;

    std::string label_;
    std::uint64_t total_;
    std::string unit_;
    bool on_terminal_;
    Clock::time_point start_ = Clock::now();
    Clock::time_point last_drawn_ = start_;
};

}  // namespace slicebank
