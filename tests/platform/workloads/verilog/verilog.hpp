#pragma once

#include "tests/support/cli.hpp"

namespace slicebank::test {

class Verilog : public Cli {
protected:
    static Words command(const std::string& input, const Words& settings) {
        return Words{"run", "verilog", "--input", input} + set_flags(settings);
    }

    /// Of a run into the folder "out".
    Json report_of(const std::string& input, const Words& settings, const Words& flags = {},
                   int status = 0) const {
        const Finished run = slicebank(command(input, settings) + Words{"--json", "--out", "out"} + flags);
        EXPECT_EQ(run.status, status) << run.err;
        return Json::parse(run.out);
    }

    std::string outputs_of(const std::string& input, const Words& settings) const {
        report_of(input, settings);
        return read("out/outputs.csv");
    }

    /// With only these programs on the PATH.
    Finished slicebank_with(const Words& tools, const Words& arguments) const {
        const Scratch links;
        for (const std::string& tool : tools)
            shell({"sh", "-c", R"sh(ln -s "$(command -v "$0")" "$1")sh", tool, links.path()});
        return shell(Words{"env", "PATH=" + links.path().string(), program} + arguments);
    }
};

}  // namespace slicebank::test
