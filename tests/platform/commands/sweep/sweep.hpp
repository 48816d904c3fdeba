#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "tests/support/cli.hpp"

namespace slicebank::test {

/// The study and its files lie in a folder other than the current one.
class Sweep : public Cli {
protected:
    using CsvRow = std::map<std::string, std::string>;

    Sweep() { std::filesystem::create_directory(folder / "team"); }

    Words study(const std::string& text) const {
        folder.write("team/study.toml", text);
        return {"sweep", "team/study.toml", "--out", "out"};
    }

    /// A study of a script that notes each of its starts in team/started, and then runs `body` with the
    /// point's number as $point. The number comes from the command of the worker, which is the script's
    /// parent.
    Words scripted(const std::string& body, int points, const std::string& top = "") const {
        const std::string script = folder.write("team/point.sh", R"(#!/bin/sh
point=$(tr '\0' '\n' </proc/$PPID/cmdline | sed -n 's/^cycle_limit=//p')
echo $point >>"$1"
)" + body);
        std::filesystem::permissions(script, std::filesystem::perms::owner_all);
        return study(top + "\nprogram = ['./point.sh', 'started']\ndevices = ['gtx280']\n[sweep]\n" +
                     "cycle_limit = {from = 1, to = " + std::to_string(points) + "}\n");
    }

    /// For `scripted`: that point hangs in a child until there is a file team/go.
    static std::string hanging_at(int point) {
        return "[ $point != " + std::to_string(point) +
               R"( ] || [ -e go ] || { sleep 100 & echo $! >pid; mv pid hanging; wait; })";
    }

    Words words_of(const std::string& name) const {
        std::istringstream text(read(name));
        return {std::istream_iterator<std::string>(text), {}};
    }

    bool has(const std::string& name) const { return std::filesystem::exists(folder / name); }

    bool hanging_child_has_ended() const {
        // The file is gone once the child has been reaped.
        std::ifstream file("/proc/" + words_of("team/hanging").at(0) + "/stat");
        std::string state;
        std::getline(file, state);
        return state.empty() || state.find(") Z ") != std::string::npos;
    }

    std::vector<CsvRow> rows() const {
        const std::string csv = read("out/results.csv");
        std::vector<Words> lines{{""}};
        bool quoted = false;
        for (std::size_t at = 0; at < csv.size(); ++at) {
            if (csv[at] == '"' && (!quoted || csv[at + 1] != '"')) {
                quoted = !quoted;
            } else if (!quoted && csv[at] == '\n') {
                lines.push_back({""});
            } else if (!quoted && csv[at] == ',') {
                lines.back().emplace_back();
            } else {
                lines.back().back() += csv[csv[at] == '"' ? ++at : at];
            }
        }
        std::vector<CsvRow> table;
        for (std::size_t line = 1; line + 1 < lines.size(); ++line) {
            EXPECT_EQ(lines[line].size(), lines[0].size());
            CsvRow& row = table.emplace_back();
            for (std::size_t at = 0; at < lines[0].size(); ++at) row[lines[0][at]] = lines[line].at(at);
        }
        return table;
    }

    Words column(const std::string& name) const {
        Words cells;
        for (const CsvRow& row : rows()) cells.push_back(row.at(name));
        return cells;
    }

    /// Runs a sweep that must succeed, and returns its results.csv.
    std::string results_of(const Words& arguments) const {
        const Finished run = slicebank(arguments);
        EXPECT_EQ(run.status, 0) << run.err;
        return read("out/results.csv");
    }

    /// The same, from nothing.
    std::string fresh_results_of(const Words& arguments) const {
        std::filesystem::remove_all(folder / "out");
        return results_of(arguments);
    }
};

}  // namespace slicebank::test
