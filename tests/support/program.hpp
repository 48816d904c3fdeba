#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "tests/support/files.hpp"

namespace slicebank::test {

struct Finished {
    /// The exit status, or 128 plus the signal that ended it.
    int status;
    std::string out;
    std::string err;
};

/// A program started in `folder`, with its output kept.
class Process {
public:
    Process(std::vector<std::string> command, const std::filesystem::path& folder);

    bool catches(int signal) const;
    void send(int signal) const;
    Finished wait() const;

private:
    Scratch captured_;
    pid_t id_;
};

/// Whether it comes to hold within a minute. It is not asked again once it does.
bool soon(const std::function<bool()>& holds);
/// Throws if it does not.
void wait_until(const std::function<bool()>& holds);

}  // namespace slicebank::test
