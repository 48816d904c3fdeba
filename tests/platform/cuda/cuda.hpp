#pragma once

#include <filesystem>
#include <sstream>

#include "tests/support/cli.hpp"

namespace slicebank::test {

/// For tests that run the CUDA programs which the build has made.
class Cuda : public Cli {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(built("counts"))) GTEST_SKIP() << "there is no nvcc on the PATH";
    }

    static std::string built(const std::string& name) { return std::filesystem::path(CUDA_PROGRAMS) / name; }

    struct Run : Finished {
        Json report;
    };

    /// `cuda OPTIONS -- NAME ARGUMENTS`, with the report that it wrote.
    Run cuda(const std::string& name, const Words& arguments = {}, const Words& options = {}) const {
        // An earlier run's report must not pass for this one's.
        const std::string report = folder / "out/report.json";
        std::filesystem::remove(report);
        const Finished run =
            slicebank(Words{"cuda", "--out", "out"} + options + Words{"--", built(name)} + arguments);
        return {run,
                std::filesystem::exists(report) ? Json::parse(contents(report), nullptr, false) : Json()};
    }

    /// The number of the line that ends with the comment `mark`.
    static unsigned line_marked(const std::string& file, const std::string& mark) {
        std::istringstream lines(
            contents(std::filesystem::path(SLICEBANK_SOURCE) / "tests/platform/cuda" / file));
        unsigned number = 1;
        for (std::string line; std::getline(lines, line) && !line.ends_with(std::string("// ").append(mark));)
            ++number;
        return number;
    }
};

}  // namespace slicebank::test
