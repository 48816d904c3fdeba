// A full disk, a closed pipe and signals: each gives a clear status, and damages and leaves nothing.
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <map>

#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

using testing::IsEmpty;

class Endings : public Cli {
protected:
    Endings() {
        draw("in.pgm", 9, 9);
        folder.write("t.vec", "# primitive DSP48E1\n# inputs A\n# outputs P\n1 | 0\n2 | 0\n");
        folder.write("base.json", baseline_of("in.pgm"));
        mkfifo((folder / "pipe").c_str(), 0600);
    }

    /// Larger than the report of its run.
    static std::string baseline_of(const std::string& input) {
        const Json run{{"name", "a"}, {"args", Words{"run", "hough", "--input", input}}};
        return Json{{"format", 1}, {"note", std::string(20'000, 'n')}, {"runs", Json::array({run})}}.dump();
    }

    /// Every file and folder, with each file's contents.
    std::map<std::string, std::string> everything() const {
        std::map<std::string, std::string> all;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path()))
            all[entry.path()] = entry.is_regular_file() ? contents(entry.path()) : "";
        return all;
    }

    Finished through_shell(const std::string& script, const Words& arguments) const {
        return shell(Words{"sh", "-c", script, program} + arguments);
    }

    /// Returns once something has opened the pipe to read it. That then waits for its input.
    int await_reader() const {
        int pipe = -1;
        wait_until([&] { return (pipe = open((folder / "pipe").c_str(), O_WRONLY | O_NONBLOCK)) >= 0; });
        return pipe;
    }

    static void expect_interrupted(const Process& run, int signal) {
        run.send(signal);
        const Finished end = run.wait();
        EXPECT_EQ(end.status, 128 + signal);
        EXPECT_EQ(end.out, "");
        EXPECT_THAT(end.err, testing::EndsWith("slicebank: interrupted.\n"));
    }

    const Words small_run{"run", "hough", "--input", "in.pgm"};
    const std::vector<Words> printing{small_run,
                                      small_run + Words{"--json"},
                                      {"replay", "t.vec"},
                                      {"check", "base.json"},
                                      {"validate", "banks"},
                                      {"list"},
                                      {"banks", "--on", "h100", "--address", "0"},
                                      {"cuda", "--json", "--", "true"},
                                      {"--help"}};
};

TEST_F(Endings, AFullStandardOutputGivesStatusTwo) {
    const auto before = everything();
    for (const Words& command : printing) {
        const Finished run = through_shell(R"(exec "$0" "$@" >/dev/full)", command);
        EXPECT_EQ(run.status, 2) << command[0];
        EXPECT_THAT(run.err, HasSubstr("standard output: No space left on device")) << command[0];
    }
    EXPECT_TRUE(everything() == before);
}

TEST_F(Endings, AClosedPipeEndsACommandAsItDoesAnyFilter) {
    const std::string into_closed_pipe = R"(exec 3<>pipe 4>pipe 3<&-; exec "$0" "$@" )";
    const auto before = everything();
    for (const Words& command : printing)
        EXPECT_EQ(through_shell(into_closed_pipe + ">&4", command).status, 128 + SIGPIPE) << command[0];
    EXPECT_THAT(through_shell(std::string("trap '' PIPE; ").append(into_closed_pipe) + ">&4", {"list"}).err,
                HasSubstr("Broken pipe"));

    // The note comes before the files are written.
    const Words with_note = small_run + Words{"--set", "copies=2", "--out", "new/out"};
    EXPECT_EQ(through_shell(into_closed_pipe + "2>&4", with_note).status, 128 + SIGPIPE);
    EXPECT_TRUE(everything() == before);
}

TEST_F(Endings, NoMessageLandsInAFileWhenStandardErrorIsClosed) {
    folder.write("illegal.vec", "# primitive DSP48E1\n# inputs OPMODE\n# outputs P\n1 | x\n1 | x\n1 | x\n");
    const Words command{"replay", "illegal.vec", "--vcd", "w.vcd"};
    ASSERT_THAT(slicebank(command).err, HasSubstr("illegal control word"));
    const std::string whole = read("w.vcd");
    EXPECT_EQ(through_shell(R"(exec "$0" "$@" 2>&-)", command).status, 0);
    EXPECT_EQ(read("w.vcd"), whole);
}

TEST_F(Endings, AFullDiskKeepsEarlierResults) {
    const std::vector<std::pair<Words, std::string>> cases{
        {small_run + Words{"--out", "out"}, "--fsize=300"},
        {small_run + Words{"--vcd", "w.vcd", "--signals", "stage1"}, "--fsize=300"},
        {{"replay", "t.vec", "--vcd", "w.vcd"}, "--fsize=300"},
        {{"cuda", "--out", "out", "--", "true"}, "--fsize=300"},
        {{"check", "base.json", "--update"}, "--fsize=15000"}};
    for (const auto& [command, room] : cases) {
        for (const char* when : {"with nothing there", "with results there"}) {
            SCOPED_TRACE(testing::PrintToString(command) + when);
            const auto before = everything();
            const Finished run = shell(Words{"prlimit", room, program} + command);
            EXPECT_EQ(run.status, 2);
            EXPECT_THAT(run.err, testing::ContainsRegex("cannot write .*: File too large"));
            EXPECT_TRUE(everything() == before);
            ASSERT_EQ(slicebank(command).status, 0);
        }
    }
}

class Signals : public Endings, public testing::WithParamInterface<int> {};

TEST_P(Signals, EndEachCommandWithItsWorkersAndChangeNoFile) {
    ASSERT_EQ(slicebank(small_run + Words{"--out", "out", "--vcd", "w.vcd", "--cycles", ":2"}).status, 0);
    folder.write("base.json", baseline_of("pipe"));
    const auto before = everything();
    for (const Words& command :
         std::vector<Words>{{"run", "hough", "--input", "pipe", "--out", "out", "--vcd", "w.vcd"},
                            {"run", "hough", "--input", "pipe", "--out", "new/out", "--json"},
                            {"replay", "pipe", "--vcd", "w.vcd"},
                            {"check", "base.json", "--update"},
                            {"list", "./pipe"},
                            {"banks", "--on", "./pipe", "--address", "0"}}) {
        SCOPED_TRACE(testing::PrintToString(command));
        const Process run(Words{program} + command, folder.path());
        pollfd pipe{await_reader(), 0, 0};
        expect_interrupted(run, GetParam());
        EXPECT_EQ(poll(&pipe, 1, 60'000), 1) << "its reader lives on";
        close(pipe.fd);
        EXPECT_TRUE(everything() == before);
    }
}

TEST_P(Signals, EndASimulationUnderWay) {
    const Process run({program, "run", "traffic", "--set", "bytes=68719476736", "--out", "new", "--vcd",
                       "w.vcd", "--cycles", "0:5"},
                      folder.path());
    wait_until([&] { return std::filesystem::exists(folder / "w.gtkw"); });  // which follows w.vcd
    expect_interrupted(run, GetParam());
    EXPECT_THAT(folder.names(),
                testing::ElementsAre("base.json", "in.pgm", "pipe", "t.vec", "w.gtkw", "w.vcd"));
    EXPECT_EQ(shell({"vcd2fst", "w.vcd", "w.fst"}).status, 0);
}

TEST_P(Signals, EndValidate) {
    const Scratch temporary;
    const Process run({"env", std::string("TMPDIR=").append(temporary.path()), program, "validate"},
                      temporary.path());
    wait_until([&] { return run.catches(GetParam()); });
    expect_interrupted(run, GetParam());
    EXPECT_THAT(temporary.names(), IsEmpty());
}

TEST_P(Signals, EndAUsersProgramAndLeaveAWholeReport) {
    const Process run({program, "cuda", "--out", "out", "--", "cat", "pipe"}, folder.path());
    const int pipe = await_reader();
    run.send(GetParam());
    EXPECT_EQ(run.wait().status, 128 + GetParam());
    close(pipe);
    EXPECT_EQ(Json::parse(read("out/report.json"))["results"]["exit_status"], 128 + GetParam());
    EXPECT_EQ(shell({"ls", "-A", "out"}).out, "report.html\nreport.json\n");
}

INSTANTIATE_TEST_SUITE_P(Endings, Signals, testing::Values(SIGINT, SIGTERM, SIGHUP));

TEST_F(Endings, AHangUpIsIgnoredUnderNohup) {
    for (const Words& command : std::vector<Words>{{"replay", "pipe"}, {"cuda", "--", "cat", "pipe"}}) {
        const Process run(Words{"nohup", program} + command, folder.path());
        const int pipe = await_reader();
        run.send(SIGHUP);
        folder.write("pipe", read("t.vec"));
        close(pipe);
        EXPECT_EQ(run.wait().status, 0) << command[0];
    }
}

}  // namespace
}  // namespace slicebank::test
