#include "platform/commands/sweep/record.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>

#include <fmt/format.h>

#include "platform/report/json.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::sweep {
namespace {

constexpr std::size_t longest_text = 500;
constexpr std::array figure_keys{"cycles",  "seconds",  "fits",     "power",    "resources",
                                 "results", "counters", "sampling", "unchecked"};

/// Short, on one line, and in UTF-8.
std::string one_line(const std::string& text) {
    std::string line = shortened(text, longest_text);
    std::ranges::replace_if(
        line, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
    return as_utf8(line);
}

Record::Figures figures_in(const Json& report) {
    Record::Figures figures;
    const auto add = [&](const std::string& path, const Json& value) {
        if (path.starts_with("power.windows.")) return;
        if (value.is_string()) figures.emplace_back(path, one_line(value.get<std::string>()));
        if (value.is_number() || value.is_boolean()) figures.emplace_back(path, dump_line(value));
    };
    for (const char* key : figure_keys) {
        if (report.contains(key)) for_each_path(report[key], add, ListKeys::indices, key);
    }
    for (const auto& [key, between] : {std::pair("misfits", "; "), std::pair("notes", " ")}) {
        if (report.contains(key)) add(key, fmt::format("{}", fmt::join(report[key].get<Lines>(), between)));
    }
    return figures;
}

Record failure(Record::Termination termination, std::string_view kind, std::string_view reason) {
    return {termination, one_line(fmt::format("{}: {}", kind, reason))};
}

}  // namespace

Record::Figures figures_of(const Report& report) {
    return figures_in(parse_json(to_json(report)));
}

Record record_of(const WorkerResult& result, std::optional<double> time_limit) {
    using enum Record::Termination;
    if (result.timed_out)
        return failure(timed_out, "timeout", fmt::format("it passed the time limit of {} s.", *time_limit));
    if (const int number = result.status - 128; number > 0 && number < SIGRTMIN) {
        const bool from_outside =
            number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP;
        return failure(from_outside ? killed : failed, from_outside ? "killed" : "crashed",
                       fmt::format("it was ended by signal {} ({}).", number, strsignal(number)));
    }
    const auto without_launches = [](int depth, Json::parse_event_t event, const Json& parsed) {
        return depth != 1 || event != Json::parse_event_t::key ||
               parsed != "launches";  // there may be very many
    };
    const Json report = try_parse_json(result.output, without_launches);
    if (!report.is_object())
        return failure(result.status == not_started ? killed : failed, "failed", cause_of_failure(result));

    const std::string mismatch = report.value("mismatch", "");
    // A program that stopped short has the figures of only some of its work.
    if (!mismatch.empty() && report.contains("program")) return failure(failed, "failed", mismatch);
    Record record = mismatch.empty() ? Record{ok, "ok"} : failure(failed, "mismatch", mismatch);
    record.figures = figures_in(report);
    return record;
}

}  // namespace slicebank::sweep
