#pragma once

#include <algorithm>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/support/program.hpp"

namespace slicebank::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
using testing::HasSubstr;

constexpr const char* program = SLICEBANK_BUILD "/slicebank";

inline Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
    return text;
}

/// Each NAME=VALUE after a `--set` of its own.
inline Words set_flags(const Words& settings) {
    Words flags;
    for (const std::string& setting : settings) flags.insert(flags.end(), {"--set", setting});
    return flags;
}

inline void expect_within_80_columns(const std::string& text) {
    EXPECT_NE(text, "");
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 80U) << line;
}

/// Runs the program as a user would, in an empty folder.
class Cli : public testing::Test {
protected:
    Finished shell(const Words& command) const { return Process(command, folder.path()).wait(); }
    Finished slicebank(const Words& arguments) const { return shell(Words{program} + arguments); }

    /// The report of `run hough ARGUMENTS`, which must succeed.
    Json hough(const Words& arguments) const {
        const Finished run = slicebank(Words{"run", "hough", "--json"} + arguments);
        EXPECT_EQ(run.status, 0) << run.err;
        return Json::parse(run.out);
    }

    /// Status 2, one line of message, and nothing made or removed.
    void expect_refusal(const Words& arguments, const std::string& cause) const {
        SCOPED_TRACE(testing::PrintToString(arguments));
        const Words before = folder.names();
        const Finished run = slicebank(arguments);
        EXPECT_EQ(run.status, 2);
        EXPECT_EQ(run.out, "");
        EXPECT_THAT(run.err, testing::AllOf(testing::StartsWith("slicebank: "), HasSubstr(cause)));
        EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
        EXPECT_EQ(folder.names(), before);
    }

    /// A PGM file with a diagonal and a row of white on black.
    std::string draw(const std::string& name, std::size_t width, std::size_t height) const {
        std::string pixels(width * height, '\0');
        for (std::size_t i = 0; i < std::min(width, height); ++i) pixels[i * width + i] = '\xff';
        std::fill_n(&pixels[height / 3 * width], width, '\xff');
        folder.write(name, "P5 " + std::to_string(width) + " " + std::to_string(height) + " 255\n" + pixels);
        return name;
    }

    std::string read(const std::string& name) const { return contents(folder / name); }

    /// The lines of a CSV file that has no quotes and no empty field.
    std::vector<Words> read_fields(const std::string& name) const {
        std::vector<Words> rows;
        std::istringstream lines(read(name));
        for (std::string line; std::getline(lines, line);) {
            std::istringstream fields(replaced(line, ",", " "));
            rows.emplace_back(std::istream_iterator<std::string>(fields),
                              std::istream_iterator<std::string>());
        }
        return rows;
    }

    Scratch folder;
};

/// For tests that read the reference data.
class Reference : public Cli {
protected:
    void SetUp() override {
        if (!reference_data()) GTEST_SKIP() << no_reference_data;
    }

    static std::string reference(const std::string& name) {
        return std::filesystem::absolute(*reference_data() / name);
    }
};

}  // namespace slicebank::test
