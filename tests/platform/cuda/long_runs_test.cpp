// Reusing, choosing and sampling launches, and running them untimed.
#include "tests/platform/cuda/cuda.hpp"

namespace slicebank::test {
namespace {

using testing::ElementsAre;
using testing::Not;

class LongRuns : public Cuda {
protected:
    /// On a small GPU, whose cache does not hold all of the program's arrays.
    Run repeats(const Words& arguments, const Words& options = {}) const {
        return cuda("repeats", arguments,
                    Words{"--on", "a4500", "--set", "device.multiprocessors=2", "--set", "device.l2_kib=64"} +
                        options);
    }

    /// Returns how many launches were reused.
    int expect_same_without_reuse(const Words& arguments, const std::string& timing) const {
        SCOPED_TRACE(timing);
        Run with = repeats(arguments, {"--set", "timing=" + timing});
        Run without =
            repeats(arguments, {"--set", "timing=" + timing, "--set", "reuse=false", "--jobs", "1"});
        EXPECT_EQ(with.status, 0) << with.err;
        EXPECT_EQ(with.out, without.out);
        EXPECT_EQ(without.report["host"]["reused_launches"], 0);
        const int reused = with.report["host"]["reused_launches"];
        for (Json* report : {&with.report, &without.report}) {
            report->erase("host");
            report->at("settings").erase("reuse");
        }
        EXPECT_EQ(Json::diff(with.report, without.report), Json::array());
        return reused;
    }

    /// Each as its kernel and its blocks.
    static Words launches_of(const Json& report) {
        Words launches;
        for (const Json& launch : report["launches"])
            launches.push_back(launch["kernel"].get<std::string>() + " " + launch["grid"][0].dump());
        return launches;
    }

    Finished check(const Words& options, const Words& command, const Json& expect,
                   const Words& flags = {}) const {
        const Json run{
            {"name", "app"}, {"args", Words{"cuda"} + options + Words{"--"} + command}, {"expect", expect}};
        const std::string text = Json{{"format", 1}, {"runs", Json::array({run})}}.dump();
        folder.write("gate.json", text);
        Finished finished = slicebank(Words{"check", "gate.json"} + flags);
        EXPECT_TRUE(finished.status == 0 || read("gate.json") == text);
        return finished;
    }
};

TEST_F(LongRuns, EqualLaunchesAreSimulatedOnlyAFewTimes) {
    for (const std::string timing : {"full", "sampled", "off"})
        EXPECT_GE(expect_same_without_reuse({"equal", "100"}, timing), 95);
}

TEST_F(LongRuns, ReuseChangesNothingWhateverTheHostWritesInBetween) {
    for (const std::string timing : {"full", "sampled", "off"})
        EXPECT_GT(expect_same_without_reuse({"shuffle", std::to_string(timing.size())}, timing), 50);
}

TEST_F(LongRuns, ReuseKeepsPrintingTheClockAndTheHeap) {
    for (const std::string timing : {"full", "off"})
        EXPECT_GT(expect_same_without_reuse({"side_effects"}, timing), 10);
}

TEST_F(LongRuns, ReuseNoticesRoomOnTheHeapAndAnotherSizeOfSharedMemory) {
    EXPECT_GT(expect_same_without_reuse({"change_unseen"}, "off"), 0);
}

TEST_F(LongRuns, AKernelThatTalksToAnotherThreadIsNeverReused) {
    const Run run = repeats({"hand_shake"}, {"--set", "timing=off", "--set", "cycle_limit=1000000000000"});
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.out, testing::AllOf(HasSubstr("answered"), Not(HasSubstr("never asked"))));
}

TEST_F(LongRuns, AnUntimedReportHasExactCountsAndNoTime) {
    const Run timed = repeats({"alternate"});
    const Run untimed = repeats({"alternate"}, {"--set", "timing=off"});
    EXPECT_EQ(untimed.out, timed.out);
    for (const char* key : {"source_lines", "bank_accesses", "results"})
        EXPECT_EQ(untimed.report.at(key), timed.report.at(key));
    for (const auto& counter : untimed.report["counters"].items())
        EXPECT_EQ(counter.value(), timed.report["counters"][counter.key()]) << counter.key();
    EXPECT_GT(untimed.report["counters"]["shared.excessive"], 0);
    for (const Json& part : {untimed.report, untimed.report["kernels"][0], untimed.report["launches"][0]}) {
        for (const char* key : {"cycles", "seconds", "joules", "power", "warp_cycles"})
            EXPECT_FALSE(part.contains(key)) << key;
    }
    EXPECT_THAT(untimed.err, testing::AllOf(HasSubstr("Untimed"), Not(HasSubstr("Warp cycles"))));
    EXPECT_THAT(read("out/report.html"),
                testing::AllOf(HasSubstr("untimed"), HasSubstr("Lanes against banks")));
}

TEST_F(LongRuns, SamplingTimesFewOfManyAlikeLaunchesAndOwnsUpToASurprise) {
    std::vector<int> blocks_timed;
    for (const std::string growth : {"1", "5"}) {
        const Run full = repeats({"accumulate", growth});
        const Run sampled = repeats({"accumulate", growth}, {"--set", "timing=sampled"});
        EXPECT_EQ(sampled.out, full.out);
        EXPECT_EQ(sampled.report["counters"]["global.sectors"], full.report["counters"]["global.sectors"]);
        const Json& sampling = sampled.report["sampling"];
        EXPECT_LT(3 * sampling["blocks_timed"].get<int>(), sampling["blocks"]);
        blocks_timed.push_back(sampling["blocks_timed"]);
        const double cycles = full.report["cycles"];
        EXPECT_NEAR(sampled.report["cycles"], cycles, 0.03 * cycles);
        const Json& eleventh = sampled.report["launches"][10];
        EXPECT_NEAR(eleventh["cycles"], full.report["launches"][10]["cycles"], eleventh["uncertain_cycles"]);
    }
    EXPECT_GT(blocks_timed[1], blocks_timed[0]) << "after a surprise, launches are timed again";
}

TEST_F(LongRuns, SkipAndCountGoByTheLaunchesThatMatch) {
    const Run all = repeats({"alternate"});
    const Run some =
        repeats({"alternate"}, {"--kernel-name", "^mix$", "--launch-skip", "1", "--launch-count", "2"});
    EXPECT_THAT(launches_of(some.report), ElementsAre("mix 2", "mix 3"));
    EXPECT_EQ(some.out, all.out);
    EXPECT_EQ(some.report["results"]["other_launches"], 6);
    const auto over_both = [&](const Json& launches, std::size_t first, std::size_t second, const char* key) {
        return launches[first][key].get<int>() + launches[second][key].get<int>();
    };
    EXPECT_EQ(some.report["cycles"], over_both(some.report["launches"], 0, 1, "cycles"));
    const int wavefronts = over_both(all.report["launches"], 3, 5, "wavefronts");
    EXPECT_EQ(some.report["counters"]["shared.wavefronts"], wavefronts);
    const int left_out = all.report["counters"]["shared.excessive"].get<int>() -
                         some.report["counters"]["shared.excessive"].get<int>();
    EXPECT_THAT(some.report["notes"].dump(), HasSubstr("with " + std::to_string(left_out) + " excessive"));

    EXPECT_THAT(
        launches_of(repeats({"alternate"}, {"--kernel-name", "regex:tw", "--launch-skip", "3"}).report),
        ElementsAre("mix_twice 4"));
    EXPECT_THAT(launches_of(repeats({"alternate"}, {"--launch-skip", "6", "--launch-count", "9"}).report),
                ElementsAre("mix_twice 4", "mix 4"));
}

TEST_F(LongRuns, KillEndsTheProgramAndItsScriptWithoutFailure) {
    const Finished run = slicebank({"cuda", "--launch-count", "3", "--kill", "--json", "--", "sh", "-c",
                                    "'" + built("repeats") + "' alternate; echo went on"});
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.err,
                testing::AllOf(HasSubstr("begun"), Not(HasSubstr("sum")), Not(HasSubstr("went on"))));
    const Json report = Json::parse(run.out);
    EXPECT_THAT(launches_of(report), ElementsAre("mix_twice 1", "mix 1", "mix_twice 2"));
    EXPECT_EQ(report["matches_reference"], true);
    EXPECT_FALSE(report["results"].contains("exit_status"));
}

TEST_F(LongRuns, AFilterThatChoosesNothingListsTheKernels) {
    for (const Words& filter : {Words{"--kernel-name", "stir"}, Words{"--launch-skip", "8"}}) {
        const Finished run =
            slicebank(Words{"cuda", "--out", "out"} + filter + Words{"--", built("repeats"), "alternate"});
        EXPECT_EQ(run.status, 2);
        EXPECT_THAT(run.err, HasSubstr("\n  mix (4 launches)\n  mix_twice (4 launches)\n"));
        EXPECT_EQ(folder.names(), Words{});
    }
}

TEST_F(LongRuns, BadRequestsAreRefusedBeforeTheProgramStarts) {
    const Words app{"--", built("repeats"), "alternate"};
    expect_refusal(Words{"cuda", "--kernel-name", "mix("} + app, "is no regular expression");
    expect_refusal(Words{"cuda", "--kill"} + app, "needs --launch-count");
    expect_refusal(Words{"cuda", "--launch-count", "0"} + app, "launch_count must be");
    expect_refusal(Words{"cuda", "--jobs", "0"} + app, "--jobs must be");
    expect_refusal(Words{"cuda", "--set", "timing=sampled", "--vcd", "w.vcd"} + app, "timing=full");
    expect_refusal({"compare", "transpose", "--set", "timing=off"}, "no time to compare");
}

TEST_F(LongRuns, NoGatePassesOnWhatWasNotRun) {
    const Json clean{{"counters.shared.excessive", 0}};
    for (const Words& flags : {Words{}, Words{"--update"}}) {
        const Words refused{"sh", "-c", "'" + built("counts_static") + "' row_sum; true"};
        EXPECT_EQ(check({}, refused, clean, flags).status, 2);
        const Finished idle = check({}, {"sh", "-c", "true"}, clean, flags);
        EXPECT_EQ(idle.status, 1);
        EXPECT_THAT(idle.out, HasSubstr("no kernel ran"));
        EXPECT_EQ(check({"--kernel-name", "stir"}, {built("repeats"), "alternate"}, clean, flags).status, 2);
    }
    const Words alternate{built("repeats"), "alternate"};
    const Words first_mix{"--kernel-name", "^mix$", "--launch-count", "1"};
    EXPECT_EQ(check(first_mix, alternate, clean).status, 0);
    EXPECT_EQ(check(first_mix, alternate + Words{"4095"}, clean).status, 1);
    EXPECT_EQ(check({"--set", "timing=off"}, alternate, clean).status, 1);
    EXPECT_EQ(check({"--set", "timing=off"}, alternate, {{"cycles", 0}}).status, 1);
    EXPECT_EQ(check({"--set", "timing=off"}, alternate, {{"counters.stall.banks", 0}}).status, 1);
}

TEST_F(LongRuns, AStudyCanChooseLaunchesAndRunUntimed) {
    std::filesystem::copy_file(built("repeats"), folder / "app");
    folder.write("study.toml",
                 "program = ['./app', 'alternate']\n[set]\ntiming = 'off'\nlaunch_count = 1\n"
                 "[sweep]\nkernel_name = ['mix_twice', 'mix$', 'stir']");
    const Finished run = slicebank({"sweep", "study.toml", "--out", "swept"});
    EXPECT_EQ(run.status, 0) << run.err;
    const std::string table = read("swept/results.csv");
    EXPECT_THAT(
        table, testing::ContainsRegex("\nh100,mix_twice,ok,,,,[^\n]*,false\r?\nh100,mix.,ok,,,,[^\n]*,true"));
    EXPECT_THAT(table, HasSubstr("no kernel matches"));
}

TEST_F(LongRuns, WorkersShareTheCores) {
    folder.write(
        "study.toml",
        "program = ['sh', '-c', \"echo $SLICEBANK_JOBS >>threads\"]\n[sweep]\ncycle_limit = [1, 2, 3]");
    for (const std::string jobs : {"1", "3", "6"})
        shell({"env", "SLICEBANK_JOBS=8", program, "sweep", "study.toml", "--jobs", jobs, "--out", jobs});
    EXPECT_EQ(read("threads"), "1\n1\n1\n1\n1\n1\n2\n2\n2\n");
}

TEST_F(Cli, AWorkloadGivesTheSameResultsAndBankCountsAtEachTiming) {
    std::vector<Json> reports;
    for (const std::string timing : {"full", "sampled", "off"}) {
        const Finished run =
            slicebank({"run", "transpose", "--json", "--jobs", "3", "--set", "timing=" + timing});
        ASSERT_EQ(run.status, 0) << run.err;
        const Json& report = reports.emplace_back(Json::parse(run.out));
        EXPECT_EQ(report["source_lines"], reports.front()["source_lines"]);
        EXPECT_EQ(report.contains("cycles"), timing != "off");
        EXPECT_EQ(report.contains("sampling"), timing == "sampled");
    }
}

}  // namespace
}  // namespace slicebank::test
