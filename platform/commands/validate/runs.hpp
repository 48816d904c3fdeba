// Runs for the table, made through the command line as a user would make them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "platform/commands/validate/comparison.hpp"
#include "sw/common/image.hpp"

namespace slicebank::validate {

struct Run {
    std::string workload;
    std::string device;
    /// NAME=VALUE.
    std::vector<std::string> settings = {};
    /// Without it, the workload makes its own.
    std::optional<sw::GreyImage> input = std::nullopt;
    std::optional<std::string> input_file = std::nullopt;
};

/// A report's numbers by dotted path, such as "counters.shared.excessive". The entries of a list go by their
/// names, as in "kernels.edges_thin.seconds". True is 1.
class Numbers {
public:
    explicit Numbers(std::map<std::string, double> by_path) : by_path_(std::move(by_path)) {}

    bool has(const std::string& path) const { return by_path_.contains(path); }

    /// Throws an Error if the report has no such number.
    double at(const std::string& path) const;

private:
    std::map<std::string, double> by_path_;
};

/// Runs each in a worker. They are awaited in order, so put the longest last.
/// Throws an Error if one gives no report.
std::vector<Numbers> run_all(std::span<const Run> runs);

/// Calls `simulate` with each index below `count`, in a worker, and gives what it returned. Throws its Error.
std::vector<double> simulate_all(std::size_t count, const std::function<double(std::size_t)>& simulate);

/// Likewise, for simulations that give several figures each.
std::vector<std::vector<double>> simulate_several(
    std::size_t count, const std::function<std::vector<double>(std::size_t)>& simulate);

/// Counts the runs that passed their own check against the CPU reference.
Comparison agreement(std::string quantity, std::span<const Numbers> reports, std::string source);

}  // namespace slicebank::validate
