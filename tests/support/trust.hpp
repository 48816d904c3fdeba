#pragma once

#include <cmath>
#include <map>
#include <set>

#include <fmt/core.h>

#include "tests/support/cli.hpp"

namespace slicebank::test {

/// Holds what `compare` says of a topic against `validate`: a label is `calibrated` if any of its rows is.
inline void expect_trust_to_follow(const Json& rows) {
    int labels = 0;
    for (const Json& workload : Json::parse(contents(SLICEBANK_SOURCE "/traces/trust.json"))) {
        for (const Json& device : workload) {
            for (const std::string figure : {"time", "power"}) {
                if (device.at("topic") != rows.at(0).at("topic") || !device.contains(figure)) continue;
                const auto names_it = testing::ContainsRegex(device.at(figure + "_rows").get<std::string>());
                std::set<std::string> found;
                for (const Json& row : rows) {
                    if (testing::Value(row.at("quantity").get<std::string>(), names_it))
                        found.insert(row.at("label").get<std::string>());
                }
                if (found.contains("calibrated")) found.erase("predicted");
                EXPECT_THAT(found, testing::ElementsAre(device[figure].get<std::string>())) << device;
                ++labels;
            }
        }
    }
    EXPECT_GT(labels, 0);
}

inline Json recorded_summary() {
    return Json::parse(contents(SLICEBANK_SOURCE "/traces/accuracy.json"));
}

/// Holds the source of the README's table against what `validate TOPIC --json` gave.
inline void expect_summary_to_be_recorded(const Json& table) {
    const auto topic = table.at("rows").at(0).at("topic").get<std::string>();
    Json lines = table.at("summary");
    for (Json& line : lines) line.erase("topic");
    EXPECT_FALSE(lines.empty());
    EXPECT_EQ(lines, recorded_summary().value(topic, Json::array())) << "run ./dev docs " << topic;
}

/// The rows of `validate TOPIC --json` by their quantities, once they have passed the two checks above.
inline std::map<std::string, Json> checked_rows(const Finished& run) {
    EXPECT_EQ(run.status, 0) << run.err;
    const Json table = Json::parse(run.out);
    expect_trust_to_follow(table["rows"]);
    expect_summary_to_be_recorded(table);
    std::map<std::string, Json> rows;
    for (const Json& row : table["rows"]) rows[row["quantity"]] = row;
    return rows;
}

/// In percent.
inline double mean_error_of(const Json& rows) {
    double sum = 0;
    for (const Json& row : rows) sum += std::abs(row.at("error_percent").get<double>());
    return sum / static_cast<double>(rows.size());
}

/// What a GPU's report has to say of the rows that are its family's evidence.
inline std::string stated_error_of(const Json& rows) {
    return fmt::format("devices' times are {} % off", std::ceil(mean_error_of(rows)));
}

}  // namespace slicebank::test
