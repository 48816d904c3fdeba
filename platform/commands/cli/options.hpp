#pragma once

#include <CLI/CLI.hpp>

#include "platform/commands/cli/commands.hpp"

namespace slicebank::cli {

/// Declares each command with its options and help. Parsing then fills `given`, runs the command that was
/// typed, and leaves its exit status in `status`.
void add_commands(CLI::App& app, Arguments& given, int& status);

}  // namespace slicebank::cli
