#include "platform/commands/regression/caveats.hpp"

#include <set>

#include <fmt/format.h>

#include "platform/commands/regression/figures.hpp"

namespace slicebank::regression {

std::vector<std::string> caveats_of(const Json& report) {
    const Json& results = member(report, "results");
    std::vector<std::string> caveats;
    if (const Json& others = member(results, "other_launches"); others.is_number())
        caveats.push_back(
            fmt::format("Its figures leave out {} of the program's launches.", dump_line(others)));
    if (member(member(report, "settings"), "kill") == true && !results.contains("exit_status"))
        caveats.emplace_back("--kill ended the program before it could check its results.");
    if (const Json& calls = member(results, "calls_not_simulated"); calls.is_number())
        caveats.push_back(
            fmt::format("Its figures leave out {} library calls, which ran on the host.", dump_line(calls)));
    if (const Json& share = member(member(report, "sampling"), "uncertainty");
        share.is_number() && share != 0)
        caveats.push_back(fmt::format(
            "Its cycles are sampled, and may be {:.2g} % off. Stalls and cache counts are estimates too.",
            100 * share.get<double>()));
    if (const Json& lines = member(results, "unsure_lines"); lines.is_number())
        caveats.push_back(fmt::format(
            "At {} of its lines the model is unsure where lanes rejoin, so a card may count more conflicts.",
            dump_line(lines)));
    if (results.contains("left_processes"))
        caveats.emplace_back("The program left a process running, whose launches its figures would lack.");
    if (report.contains("unchecked"))
        caveats.push_back("Its result was not checked: " + text_in(report, "unchecked"));
    if (member(report, "fits") == false) caveats.emplace_back("The design does not fit its device.");
    std::set<std::string> kinds;
    for (const Json& finding : member(report, "findings")) kinds.insert(text_in(finding, "kind"));
    if (!kinds.empty())
        caveats.push_back(fmt::format("Its report has findings: {}.", fmt::join(kinds, ", ")));
    return caveats;
}

}  // namespace slicebank::regression
