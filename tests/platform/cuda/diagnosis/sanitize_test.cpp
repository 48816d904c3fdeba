#include <map>
#include <set>

#include <fmt/core.h>

#include "tests/platform/cuda/cuda.hpp"

namespace slicebank::test {
namespace {

class Sanitize : public Cuda {
protected:
    /// The findings of a case, which must all be of that kind.
    Json findings_of(const std::string& name, const std::string& kind, const Words& options = {}) const {
        const Run run = cuda("flawed", {name}, Words{"--sanitize"} + options);
        EXPECT_EQ(run.status, 1) << run.err;
        EXPECT_EQ(run.report["matches_reference"], false);
        for (const Json& finding : run.report["findings"]) {
            if (finding["severity"] == "warning") continue;
            EXPECT_EQ(finding["kind"], kind);
            EXPECT_THAT(run.err, HasSubstr(finding["message"]));
        }
        Json errors = Json::array();
        std::ranges::copy_if(run.report["findings"], std::back_inserter(errors),
                             [](const Json& each) { return each["severity"] != "warning"; });
        return errors;
    }

    static unsigned line(const std::string& mark) { return line_marked("diagnosis/flawed.cu", mark); }
};

TEST_F(Sanitize, ReportsARaceOnceWithBothPartiesAndChangesNoCount) {
    for (const Words& options : {Words{"--set", "timing=off"}, Words{"--set", "timing=sampled"},
                                 Words{"--kernel-name", "hoard"}, Words{}}) {
        const Json races = findings_of("race", "race", options);
        ASSERT_EQ(races.size(), 1) << races;
        const Json& other = races[0]["other"];
        EXPECT_EQ((std::set<unsigned>{races[0]["line"], other["line"]}),
                  (std::set{line("store"), line("load")}));
        EXPECT_EQ(races[0]["thread"][0].get<int>() + other["thread"][0].get<int>(), 127);
    }
    EXPECT_THAT(read("out/report.html"), HasSubstr("with no barrier between them"));
    const Json sanitized = Json::parse(read("out/report.json"));
    const Run plain = cuda("flawed", {"race"});
    EXPECT_EQ(plain.status, 0);
    EXPECT_EQ(plain.report["cycles"], sanitized["cycles"]);
    EXPECT_EQ(plain.report["counters"], sanitized["counters"]);
}

TEST_F(Sanitize, DoesNotTakeAWalkAlongAVolatileArrayForAPoll) {
    EXPECT_FALSE(findings_of("walk", "race", {"--set", "timing=off"}).empty());
}

TEST_F(Sanitize, ReportsOverrunsAndUnwrittenReadsAtTheirLines) {
    const Json overruns = findings_of("overrun", "out_of_range");
    ASSERT_EQ(overruns.size(), 1);
    EXPECT_EQ(overruns[0]["line"], line("overrun"));
    EXPECT_THAT(overruns[0]["message"], HasSubstr("offset 512 of shared 'first'"));
    for (const char* name : {"unwritten", "copied"}) {
        const Json reads = findings_of(name, "unwritten_global", {"--set", "timing=off"});
        ASSERT_EQ(reads.size(), 1) << name;
        EXPECT_EQ(reads[0]["line"], line("copy"));
        EXPECT_EQ(reads[0]["thread"][0], 64);
    }
}

TEST_F(Sanitize, NamesWhatLeaksAndWhatWasFreed) {
    const Json leaks = findings_of("leak", "leak");
    ASSERT_EQ(leaks.size(), 2);
    EXPECT_EQ(leaks[0]["line"], line("malloc"));
    EXPECT_THAT(leaks[1]["message"], testing::AllOf(HasSubstr("number 1: 512 bytes"), HasSubstr("1 more")));
    EXPECT_EQ(findings_of("reset", "leak").size(), 1);
    EXPECT_THAT(findings_of("freed", "out_of_range")[0]["message"],
                HasSubstr("512 bytes that has been freed: the program's allocation number 3"));
}

TEST_F(Sanitize, KnowsEveryWayOfWritingMemory) {
    const Run sound = cuda("flawed", {"sound"}, {"--sanitize", "--set", "timing=off"});
    EXPECT_EQ(sound.status, 0) << sound.err;
    EXPECT_GT(sound.report["host"]["reused_launches"], 0);
}

TEST_F(Sanitize, FailsACheckThatWouldOtherwisePass) {
    for (const bool sanitizes : {false, true}) {
        const Words args = Words{"cuda"} + (sanitizes ? Words{"--sanitize"} : Words{}) +
                           Words{"--", built("flawed"), "unwritten"};
        folder.write(
            "gate.json",
            Json{{"format", 1},
                 {"runs", {{{"name", "a"}, {"args", args}, {"expect", {{"counters.shared.excessive", 0}}}}}}}
                .dump());
        EXPECT_EQ(slicebank({"check", "gate.json"}).status, sanitizes ? 1 : 0);
    }
}

/// Where a program's PTX has barriers, by the line of its own source and that of a header's, if any.
std::map<std::string, std::vector<std::size_t>> barriers_in(const std::string& program,
                                                            const std::string& name) {
    const std::size_t named = program.rfind("\n.file\t", program.find(fmt::format("programs/{}.cu\"", name)));
    const std::string own = fmt::format("\n.loc\t{} ", std::stoi(program.substr(named + 7, 8)));
    const auto line_at = [&](std::size_t start) {
        return std::stoi(program.substr(program.find(' ', start), 8));
    };
    std::map<std::string, std::vector<std::size_t>> barriers;
    for (const char* opcode : {"\nbar.sync", "\nbarrier.sync", "\nbar.warp.sync"}) {
        for (std::size_t at = program.find(opcode); at != std::string::npos;
             at = program.find(opcode, at + 1)) {
            const std::size_t outer = program.rfind(own, at);
            const std::size_t inner = program.rfind("\n.loc\t", at);
            const std::string within =
                inner == outer || name != "cub_block" ? "" : fmt::format("/{}", line_at(inner));
            barriers[fmt::format("{}:{}{}", name, line_at(outer), within)].push_back(at + 1);
        }
    }
    return barriers;
}

class Barriers : public Cuda, public testing::WithParamInterface<std::string> {};

TEST_P(Barriers, LeaveNoFindingAndARaceWhereOneIsRemoved) {
    // CUB's sort starts with a barrier of its own. At the other two, the layouts in the union happen to give
    // each word that is used on both sides to one thread.
    const std::set<std::string> redundant{"cub_block:35", "cub_block:40", "cub_block:42"};
    const Words untimed{"cuda",       "--json", "--sanitize",          "--set",
                        "timing=off", "--set",  "cycle_limit=2000000", "--"};
    const Finished whole = slicebank(untimed + Words{built(GetParam())});
    EXPECT_EQ(whole.status, 0) << whole.err;

    const std::string program = contents(built(GetParam()));
    ASSERT_THAT(program.find(".entry"), testing::Ne(std::string::npos));
    const auto barriers = barriers_in(program, GetParam());
    const std::string source = contents(fmt::format("{}/tests/programs/{}.cu", SLICEBANK_SOURCE, GetParam()));
    ASSERT_TRUE(!barriers.empty() || source.find("__syncthreads") == std::string::npos)
        << "none of its barriers was found";
    for (const auto& [line, places] : barriers) {
        std::string without = program;
        for (const std::size_t at : places) {
            const std::size_t length = program.find(';', at) + 1 - at;
            without.replace(at, length, length, ' ');
        }
        folder.write("without", without);
        std::filesystem::permissions(folder / "without", std::filesystem::perms::owner_all);
        const Finished run = slicebank(untimed + Words{"./without"});
        if (redundant.contains(line)) {
            EXPECT_EQ(run.status, 0) << line << run.err;
        } else {
            EXPECT_THAT(Json::parse(run.out)["findings"].dump(), HasSubstr(R"("kind":"race")"))
                << line << " has status " << run.status;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Cuda, Barriers, testing::Values(SELF_CHECKING),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace slicebank::test
