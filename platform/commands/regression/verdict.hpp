// Whether a run of a baseline passes, and if not, why.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "platform/commands/explore/workers.hpp"
#include "platform/commands/regression/baseline.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::regression {

// NOLINTNEXTLINE(bugprone-exception-escape): moving a Json throws nothing
struct Verdict {
    std::string run;
    double wall_seconds = 0;
    /// Why there was no report to judge.
    std::optional<std::string> error;

    std::size_t values = 0;
    /// Each has the value's path, what was expected, what was got, and a remark.
    std::vector<Row> misses;
    /// The program's faults, and the source lines that got worse, ready to print.
    std::string explanation;
    /// What even a pass does not show.
    std::vector<std::string> caveats;

    /// Why --update must not record this run.
    std::optional<std::string> unsound;
    /// What it records otherwise.
    Json expect;
    Json source_lines;
    bool drops_values = false;
};

/// With `is_update`, a run may still lack expectations.
Verdict judge(const Baseline::Run& run, const WorkerResult& result, bool is_update);

/// The misses of all, under a heading. Empty if there are none.
std::string table_of(std::span<const Verdict> verdicts);

}  // namespace slicebank::regression
