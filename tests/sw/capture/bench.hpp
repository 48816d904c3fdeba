#pragma once

#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/support/cli.hpp"
#include "tests/sw/capture/stand_in/card.hpp"

namespace slicebank::test {

namespace fs = std::filesystem;

using Document = nlohmann::json;

constexpr const char* traces = SLICEBANK_SOURCE "/traces";

inline std::string pinned(const std::string& file) {
    return contents(fs::path(traces) / "ptx" / file);
}

/// The message of the std::runtime_error that `action` throws.
inline std::string complaint_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    return "no complaint";
}

/// Programs started from here find the stand-in card, and no other.
class OnStandIn : public testing::Test {
protected:
    void SetUp() override {
        if (!fs::exists(SLICEBANK_STAND_INS "/libcuda.so.1")) GTEST_SKIP() << "there is no CUDA Toolkit";
    }

    Finished run(const Words& command, const std::string& fault = "") const {
        const Words environment{
            "env", "LD_LIBRARY_PATH=" SLICEBANK_STAND_INS,
            std::string("PATH=" SLICEBANK_SOURCE "/tests/sw/capture/stand_in:") + std::getenv("PATH"),
            std::string("STAND_IN_FAULT=") + fault};
        return Process(environment + command, folder.path()).wait();
    }

    /// Options for a short capture, written to the folder "captures".
    static Words brief(const std::string& workload = "hough copies=1") {
        return {"--traces", traces,      "--out", "captures",         "--patterns", "96",         "--rounds",
                "1",        "--repeats", "1",     "--energy-seconds", "0.1",        "--workload", workload};
    }

    Finished kit(const Words& options, const std::string& fault = "") const {
        return run(Words{SLICEBANK_KIT} + options, fault);
    }

    /// The file whose name the kit printed.
    Document written(const Finished& taken) const {
        return Document::parse(contents(folder / taken.out.substr(0, taken.out.find('\n'))));
    }

    Scratch folder;
};

}  // namespace slicebank::test
