#pragma once

#include <span>
#include <string>

#include "platform/commands/regression/verdict.hpp"

namespace slicebank::regression {

/// JUnit's XML, as CI servers read it: one suite, with a test case for each run.
std::string to_junit(const std::string& suite, std::span<const Verdict> verdicts);

}  // namespace slicebank::regression
