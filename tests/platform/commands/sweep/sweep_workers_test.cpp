#include <chrono>
#include <csignal>
#include <thread>

#include "tests/platform/commands/sweep/sweep.hpp"

namespace slicebank::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

TEST_F(Sweep, AFailureBecomesARowAndIsNotRepeatedUnlessAsked) {
    const std::string body =
        R"([ -e go ] || case $point in 2) exit 3;; 3) kill -SEGV $$;; 4) kill -ABRT $PPID;; 5) kill -KILL $PPID;; esac)";
    const Words command = scripted(body, 6) + Words{"--jobs", "1"};
    const std::string first = results_of(command);
    EXPECT_THAT(column("status"),
                ElementsAre("ok", "failed: the program ended with status 3.",
                            StartsWith("crashed: it was ended by signal 11"),
                            StartsWith("crashed: it was ended by signal 6"), StartsWith("killed: "), "ok"));
    EXPECT_THAT(column("pareto"), ElementsAre("true", "false", "false", "false", "false", "true"));

    EXPECT_EQ(results_of(command), first);
    EXPECT_EQ(read("team/started"), "1\n2\n3\n4\n5\n6\n5\n");
    folder.write("team/go", "");
    results_of(command + Words{"--retry"});
    results_of(command);
    EXPECT_EQ(read("team/started"), "1\n2\n3\n4\n5\n6\n5\n2\n3\n4\n5\n");
    EXPECT_THAT(column("status"), testing::Each("ok"));
}

TEST_F(Sweep, APointPastItsTimeLimitIsEndedAndGetsAnotherChanceWithAnotherLimit) {
    results_of(scripted(hanging_at(1), 1, "time_limit = 2"));
    EXPECT_THAT(column("status"), ElementsAre("timeout: it passed the time limit of 2 s."));
    EXPECT_TRUE(!has("team/hanging") || soon([&] { return hanging_child_has_ended(); }));
    folder.write("team/go", "");
    results_of(scripted(hanging_at(1), 1, "time_limit = 2"));
    EXPECT_THAT(column("status"), ElementsAre(StartsWith("timeout: ")));
    results_of(scripted(hanging_at(1), 1, "time_limit = 200"));
    EXPECT_THAT(column("status"), ElementsAre("ok"));
}

TEST_F(Sweep, WorkersEndWithTheDriverWhichResumesWithoutRepeatingAPoint) {
    const Words command = scripted(hanging_at(3), 4) + Words{"--jobs", "1"};
    for (const int signal : {SIGKILL, SIGINT}) {
        std::filesystem::remove(folder / "team/hanging");
        const Process driver(Words{program} + command, folder.path());
        EXPECT_TRUE(soon([&] { return has("team/hanging"); }));
        expect_refusal(command, "another sweep is running");
        driver.send(signal);
        EXPECT_EQ(driver.wait().status, 128 + signal);
        EXPECT_TRUE(soon([&] { return hanging_child_has_ended(); }));
        EXPECT_FALSE(has("out/results.csv"));
    }
    folder.write("team/go", "");
    const std::string resumed = results_of(command);
    EXPECT_EQ(read("team/started"), "1\n2\n3\n3\n3\n4\n");
    EXPECT_EQ(fresh_results_of(command), resumed);
}

TEST_F(Sweep, GivesTheSameBytesHoweverOftenItIsKilled) {
    const Words command =
        study("workload = 'traffic'\nset.bytes = 4096\nsweep.outstanding = {from = 1, to = 24}");
    const std::string expected = results_of(command);
    std::filesystem::remove_all(folder / "out");
    for (int milliseconds = 5; !has("out/report.html") && milliseconds < 5000;
         milliseconds += milliseconds / 4) {
        const Process driver(Words{program} + command, folder.path());
        std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
        driver.send(SIGKILL);
        driver.wait();
        EXPECT_TRUE(!has("out/results.csv") || read("out/results.csv") == expected);
    }
    EXPECT_EQ(results_of(command), expected);
}

TEST_F(Sweep, NoticesAChangeInWhatAProgramReads) {
    const std::string text =
        "program = ['sh', 'run.sh', '--data=data']\ndepends = ['hidden']\ndevices = 'gtx280'";
    for (const char* file : {"team/data", "team/hidden"}) folder.write(file, "0");
    folder.write("team/run.sh", "exit $(($(cat data) + $(cat hidden)))");
    results_of(study(text));
    EXPECT_THAT(slicebank(study(text)).err, HasSubstr("1 of 1 points are done"));
    for (const auto& [file, content, status] :
         {std::array{"team/data", "1", "1."}, {"team/hidden", "2", "3."}, {"team/run.sh", "exit 7", "7."}}) {
        folder.write(file, content);
        results_of(study(text));
        EXPECT_THAT(column("status"), ElementsAre(testing::EndsWith(status)));
    }
}

TEST_F(Sweep, StopsIfASourceChangesUnderIt) {
    folder.write("team/table", "old");
    const Words command =
        scripted("[ $point != 2 ] || echo new >table", 3, "depends = 'table'") + Words{"--jobs", "1"};
    const Finished run = slicebank(command);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("table changed during the sweep"));
    EXPECT_FALSE(has("out/results.csv"));
}

}  // namespace
}  // namespace slicebank::test
