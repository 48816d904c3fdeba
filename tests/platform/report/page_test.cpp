#include <fmt/core.h>

#include "platform/report/html/sweep_page.hpp"
#include "platform/report/report.hpp"
#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

/// Would leave a text, an attribute, a script or a template. It has no slash, so that a file can be named so.
const std::string hostile_name = R"("'><b class="injected">&amp;{{title}}<!--<script>é)";
const std::string hostile_text = hostile_name + "</script></title></style><b class=injected>";

class Browser : public Cli {
protected:
    void SetUp() override {
        if (shell({"sh", "-c", "command -v chromium"}).status != 0)
            GTEST_SKIP() << "there is no chromium on the PATH";
    }

    void make(const std::string& name, const Words& command) const {
        const Finished run = slicebank(command + Words{"--out", name});
        ASSERT_EQ(run.status, 0) << run.err;
    }

    void place(const std::string& name, const std::string& html) const {
        std::filesystem::create_directory(folder / name);
        folder.write(name + "/report.html", html);
    }

    /// What page_probe.js sees of the page in each of these folders, all in one start of the browser.
    Json open(const Words& names) const {
        // One error is planted, to show that those of the pages would be heard.
        place("planted", "<script>planted_error()</script>");
        std::string frames;
        for (const std::string& name : names + Words{"planted"})
            frames += fmt::format(R"(<iframe name="{0}" src="{0}/report.html" width="1200"></iframe>)", name);
        const std::string probe = folder.write(
            "probe.html",
            fmt::format("<!DOCTYPE html><meta charset=utf-8><output></output>{}<script>{}</script>", frames,
                        contents(SLICEBANK_SOURCE "/tests/platform/report/page_probe.js")));
        const Finished run =
            shell({"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                   "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                   "--allow-file-access-from-files", "--enable-logging=stderr",
                   fmt::format("--user-data-dir={}", folder / "profile"), "--dump-dom", probe});
        EXPECT_THAT(run.err, HasSubstr("planted_error"));
        EXPECT_EQ(run.err.find(":CONSOLE"), run.err.rfind(":CONSOLE")) << run.err;

        const std::size_t start = run.out.find("<output>") + std::string_view("<output>").size();
        Json seen = Json::parse(run.out.substr(start, run.out.find("</output>") - start));
        for (const std::string& name : names) {
            for (const char* fault : {"injected", "fetched", "overflow"})
                EXPECT_EQ(seen[name][fault], 0) << name << ": " << fault;
        }
        return seen;
    }
};

Report hostile_program() {
    Report report{.workload = "cuda", .device = hostile_text, .input = hostile_text};
    report.program = {hostile_name};
    report.cycles = 10;
    report.clock_mhz = 100;
    Report::Profile profile{};
    const Diagnosis::Costs costs{.warp_instructions = 1, .requests = 1, .wavefronts = 2, .ideal = 1};
    const Diagnosis::Place place{hostile_name, 2, hostile_text};
    profile.diagnosis = {{"conflicts", hostile_text, place},
                         costs,
                         {{place, costs, {{{place}, costs}}}, {{"shorter.cu", 99, "shorter.cu"}}}};
    report.kernels = {{hostile_text, 1, 1e-7, profile}};
    report.power_windows = {{hostile_text, 0, 10, 1.0}};
    report.findings = {{"trap", true, hostile_text, hostile_text}};
    report.bank_accesses = {1, 2};
    report.source_lines = {{hostile_name, 2, {1, 2, 1}, 1}, {"shorter.cu", 99, {1, 1, 1}, 0}};
    report.sources = {
        {hostile_name, fmt::format("\xff is no UTF-8\r\n{}\r\n", hostile_text), "", hostile_text},
        {"shorter.cu", "one line", hostile_text, "shorter.cu"}};
    return report;
}

TEST_F(Browser, ShowsRunsAndAComparison) {
    const std::string picture = draw(hostile_name + ".pgm", 64, 48);
    make("axi", {"run", "threshold", "--input", picture, "--set", "ports=hp0,hp3"});
    make("all", {"compare", "hough", "--input", picture, "--set", "edges=given", "--set", "copies=1"});
    place("program", to_html(hostile_program(), {}));
    Json seen = open({"axi", "all", "all/virtex6", "all/gtx680", "all/host", "program"});

    const Json axi = Json::parse(read("axi/report.json"));
    const double megabytes_a_second = 64 * 48 / 2.0 * 100 / axi["cycles"].get<double>();
    EXPECT_EQ(seen["axi"]["bars"]["ports"].size(), 4);
    EXPECT_EQ(seen["axi"]["bars"]["ports"]["hp3 write"], fmt::format("{:.4g} MB/s", megabytes_a_second));
    EXPECT_EQ(seen["axi"]["bars"]["stalls"]["axi.read_waits"], axi["counters"]["axi.read_waits"].dump());
    EXPECT_EQ(seen["axi"]["bars"]["power"].size(), axi["power"]["parts"].size());
    EXPECT_EQ(seen["axi"]["pictures"], Json({"input", "output.png"}));
    EXPECT_EQ(seen["all/virtex6"]["bars"]["resources"]["DSP48E1 slices"], "178 of 768");
    EXPECT_THAT(seen["all/host"]["text"].get<std::string>(), HasSubstr("measured on this machine"));

    Json& gpu = seen["all/gtx680"];
    EXPECT_THAT(gpu["hot"].get<Words>(), testing::ElementsAre(HasSubstr("atomicAdd(&counters")));
    EXPECT_GT(gpu["colliding"], 1);
    EXPECT_GT(gpu["served"], 1);
    EXPECT_TRUE(gpu["bars"]["stalls"].contains("barrier"));

    EXPECT_EQ(seen["all"]["links"],
              Json({"./virtex6/report.html", "./gtx680/report.html", "./host/report.html"}));
    EXPECT_EQ(seen["program"]["hot"], Json::array({hostile_text}));
    EXPECT_EQ(seen["program"]["title"], fmt::format("{} on {}", hostile_name, hostile_text));
    for (const char* name : {"axi", "all/virtex6", "all/gtx680", "program"})
        EXPECT_EQ(seen[name]["charts"], 1) << name;
    for (const char* name : {"axi", "all", "program"})
        EXPECT_THAT(seen[name]["text"].get<std::string>(), HasSubstr(hostile_name)) << name;
}

/// Time falls with the width, and energy rises. The second device takes twice of both, and its widest do not
/// fit.
SweepTable sweep_of(int widths) {
    using enum SweepTable::Column::Role;
    SweepTable table{hostile_text,
                     hostile_text,
                     {{"device", setting},
                      {"width", setting},
                      {"status", other},
                      {"cycles", figure},
                      {"seconds", figure},
                      {"power.joules", figure},
                      {hostile_text, figure}},
                     {"seconds", "power.joules"}};
    table.notes = {hostile_text};
    for (const int factor : {1, 2}) {
        for (int width = 1; width <= widths; ++width) {
            const int cycles = factor * (widths + 1 - width);
            table.points.push_back(
                {{factor == 1 ? "lean" : hostile_text, std::to_string(width), "ok", std::to_string(cycles),
                  fmt::format("{}e-6", cycles), fmt::format("{}e-3", factor * width), ""},
                 true,
                 factor == 1 || width <= widths - 10,
                 factor == 1,
                 fmt::format("run {} {} {}", factor, width, hostile_text)});
        }
    }
    table.points.push_back({{"lean", "0", "crashed", "", "", "", ""}, false, false, false, "run 0"});
    return table;
}

TEST_F(Browser, PlotsSortsAndFiltersASweep) {
    place("small", sweep_page(sweep_of(30)));
    place("large", sweep_page(sweep_of(10'000)));
    place("failed", sweep_page(sweep_of(0)));
    place("empty", sweep_page({}));
    // The device changes the time a thousandfold, and the width, which only the slow one has, by more
    // seconds.
    SweepTable uneven = sweep_of(0);
    for (const Words& cells :
         {Words{"fast", "", "ok", "1", "0.001", "1", ""}, Words{"slow", "1", "ok", "1", "0.1", "1", ""},
          Words{"slow", "2", "ok", "1", "1.9", "1", ""}})
        uneven.points.push_back({cells, true, true, true, "run"});
    place("uneven", sweep_page(uneven));
    Json seen = open({"small", "large", "failed", "empty", "uneven"});
    EXPECT_THAT(seen["uneven"]["sweep"]["effects"].get<Words>(),
                testing::ElementsAre(HasSubstr("varies 1,000 ×"), HasSubstr("varies 19.00 ×")));

    Json& small = seen["small"]["sweep"];
    EXPECT_EQ(seen["small"]["charts"], 3);
    EXPECT_EQ(small["plot"]["x"], "seconds");
    EXPECT_EQ(small["plot"]["y"], "power.joules");
    EXPECT_EQ(small["plot"]["first"], Json({1e-6, 30e-3}));
    EXPECT_EQ(small["plot"]["series"]["front"], 30);
    EXPECT_EQ(small["plot"]["series"]["does not fit"], 10);
    EXPECT_EQ(small["chosen"], fmt::format("run 1 1 {}", hostile_text));
    EXPECT_EQ(small["plot"]["type"], "logarithmic");
    EXPECT_EQ(small["toggled"]["type"], "linear");
    EXPECT_EQ(small["toggled"]["outside"], 0);
    EXPECT_EQ(small["replotted"]["y"], "cycles");
    EXPECT_THAT(small["replotted"]["ticks"].get<Words>(),
                testing::ElementsAre(testing::StartsWith("\"'><b"), "lean"));
    // The medians of the devices are 15.5 and 41 us, and 15.5 and 21 mJ.
    EXPECT_THAT(small["effects"].get<Words>(),
                testing::ElementsAre(HasSubstr("width"), HasSubstr("varies 2.65")));
    EXPECT_THAT(small["otherEffects"].get<Words>(), testing::Contains(HasSubstr("varies 1.35")));

    EXPECT_EQ(small["ascending"], Json({"front", "lean", "30", "1 µs", "30 mJ", "1", "ok",
                                        fmt::format("run 1 30 {}", hostile_text)}));
    EXPECT_EQ(small["descending"][1], hostile_text);
    EXPECT_EQ(small["descending"][5], "60");
    EXPECT_EQ(small["secondPage"], "21 to 40 of 61");
    EXPECT_EQ(small["front"], "1 to 20 of 30");
    EXPECT_EQ(small["ofOneValue"], "1 to 2 of 2");
    EXPECT_EQ(small["filtered"][0], "failed");

    // However many points there are, the page holds few rows and draws few dots, but for the front.
    Json& large = seen["large"]["sweep"];
    EXPECT_EQ(large["rows"], 20);
    EXPECT_EQ(large["descending"][5], "20,000");
    EXPECT_EQ(large["plot"]["series"]["front"], 10'000);
    EXPECT_LT(large["plot"]["series"]["lean"].get<int>(), 1000);
    EXPECT_THAT(seen["failed"]["text"].get<std::string>(), HasSubstr("crashed"));
}

TEST(SweepPage, GivesTheBestPointsAndTheFrontWithoutItsScripts) {
    const std::string page = sweep_page(sweep_of(30));
    EXPECT_THAT(page.substr(0, page.find("<script")),
                testing::AllOf(HasSubstr("<b>1 µs</b><small>lean · width=30"),
                               HasSubstr("<b>1 mJ</b><small>lean · width=1<"),
                               HasSubstr("1 failed, 10 do not fit"), HasSubstr("<code>run 1 7 ")));
    EXPECT_THAT(page, HasSubstr("Released under the MIT License"));
}

TEST(RunPage, DrawsAStallAsItsShareOfAllProcessors) {
    Report report;
    report.cycles = 100;
    report.clock_mhz = 1;
    report.resources = {{{"processors", "processors"}, 4, 30}};
    report.counters[{"cpu.idle", "cycles", ""}] = 50;
    EXPECT_THAT(to_html(report, {}), HasSubstr("width: 12.50%"));
}

TEST(RunPage, IsUtf8WhateverTheSourceIs) {
    EXPECT_NO_THROW(Json(to_html(hostile_program(), {})).dump());
}

TEST_F(Cli, AGpuRunWithoutConflictsStillHasItsMapAndItsPowerByLaunch) {
    const Finished run =
        slicebank({"run", "edges", "--input", draw("in.pgm", 32, 32), "--json", "--out", "out"});
    const Json report = Json::parse(run.out);
    ASSERT_EQ(report["counters"]["shared.excessive"], 0);
    EXPECT_THAT(read("out/report.html"),
                testing::AllOf(HasSubstr("<rect class=\"served\""), HasSubstr("__syncthreads()"),
                               Not(HasSubstr("<rect class=\"collides\""))));
    const Json& windows = report["power"]["windows"];
    EXPECT_EQ(windows.size(), report["counters"]["gpu.launches"]);
    EXPECT_EQ(windows[0]["phase"], report["kernels"][0]["name"]);
}

}  // namespace
}  // namespace slicebank::test
