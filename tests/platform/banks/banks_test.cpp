#include <map>
#include <numeric>
#include <sstream>

#include <fmt/format.h>

#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

using testing::ElementsAre;

class Banks : public Cli {
protected:
    Json ask(const Words& arguments) const {
        const Finished run = slicebank(Words{"banks", "--json", "--on"} + arguments);
        EXPECT_EQ(run.status, 0) << run.err;
        return Json::parse(run.out);
    }

    std::string text(const Words& arguments) const {
        return slicebank(Words{"banks", "--on"} + arguments).out;
    }

    /// With line breaks undone.
    std::string prose(const Words& arguments) const { return replaced(text(arguments), "\n", " "); }

    /// Wavefronts, ideal and excessive.
    std::vector<int> cost(const Words& arguments) const {
        const Json answer = ask(arguments);
        return {answer["wavefronts"], answer["ideal"], answer["excessive"]};
    }

    /// Asks each of the recorded cases whose GPU is, or is not, the RTX 5090, and counts them.
    int expect_recorded_cases(bool of_5090) const {
        const std::map<std::string, std::string> devices{
            {"1.3", "gtx280"}, {"2.0", "gtx580"}, {"3.0", "gtx680"}, {"3.5", "gtx680"}, {"3.7", "gtx680"},
            {"7.5", "a100"},   {"8.0", "a100"},   {"8.6", "a4500"},  {"9.0", "h100"},   {"12.0", "rtx5090"}};
        int asked = 0;
        for (const Json& known : Json::parse(contents(SLICEBANK_SOURCE "/traces/bank-cases.json"))) {
            if ((known["gpu"] == "RTX 5090") != of_5090) continue;
            SCOPED_TRACE(known["id"].dump());
            const std::string list = replaced(known["addresses"].dump(), "null", "-");
            const Json answer =
                ask({devices.at(known["cc"]), "--op", known["op"], "--bytes", known["bytes"].dump(),
                     "--addresses", list.substr(1, list.size() - 2), "--set",
                     fmt::format("device.bank_bytes={}", known.value("bank_bytes", 4))});
            EXPECT_EQ(answer["wavefronts"], known["wavefronts"]);
            if (known.contains("conflicts")) {
                EXPECT_EQ(answer["excessive"], known["conflicts"]);
            }
            ++asked;
        }
        return asked;
    }
};

TEST_F(Banks, GiveTheRecordedCasesOfTheRtx5090) {
    EXPECT_EQ(expect_recorded_cases(true), 31);
}

TEST_F(Banks, GiveTheRecordedCasesOfTheOtherGpus) {
    EXPECT_EQ(expect_recorded_cases(false), 49);
}

// The questions of forums.developer.nvidia.com/t/359822 and /t/77228, and
// github.com/xlite-dev/LeetCUDA/issues/399.
TEST_F(Banks, KeepThePassesOfWideLoadsApartFromConflicts) {
    const auto float4_at = [&](const char* element) {
        return cost({"h100", "--bytes", "16", "--address", fmt::format("16 * ({})", element)});
    };
    EXPECT_THAT(float4_at("lane"), ElementsAre(4, 4, 0));
    EXPECT_THAT(float4_at("lane * 8"), ElementsAre(32, 4, 28));
    EXPECT_THAT(cost({"h100", "--op", "st", "--bytes", "16", "--address", "16 * lane"}),
                ElementsAre(4, 4, 0));
    EXPECT_THAT(float4_at("lane / 2"), ElementsAre(2, 2, 0));
    EXPECT_THAT(float4_at("0"), ElementsAre(2, 2, 0));
    EXPECT_THAT(float4_at("lane % 8"), ElementsAre(4, 4, 0));
}

TEST_F(Banks, ServeEachMatrixAloneAndCopiesToOneWordInTurn) {
    const auto matrices = [](const char* bytes, const char* address) {
        return Words{"a100", "--op", "ldmatrix", "--bytes", bytes, "--address", address};
    };
    const Words plain = matrices("16", "lane % 16 * 128 + lane / 16 * 16");
    EXPECT_THAT(cost(plain), ElementsAre(32, 4, 28));
    EXPECT_THAT(prose(plain), HasSubstr("Padded to 144 bytes, it has no conflict."));
    EXPECT_THAT(cost(matrices("16", "lane % 16 * 128 + (lane / 16 ^ lane % 8) * 16")), ElementsAre(4, 4, 0));
    EXPECT_THAT(cost(matrices("16", "0")), ElementsAre(4, 4, 0));
    EXPECT_THAT(cost(matrices("4", "lane * 32")), ElementsAre(2, 1, 1));
    const Words copy{"h100", "--op", "cp.async.ca", "--addresses", "0,0,0"};
    EXPECT_THAT(cost(copy), ElementsAre(3, 1, 2));
    EXPECT_EQ(ask(copy)["basis"], "assumed");
    expect_refusal(Words{"banks", "--on"} + matrices("2", "0"), "needs --bytes 4, 8 or 16");
}

TEST_F(Banks, DrawTheLanesAndSayWhichCollide) {
    EXPECT_THAT(text({"gtx280", "--addresses", "0, 4,-,0x40"}),
                HasSubstr("lane addr pass 0       4       8       12\n"
                          "   0    0    1 X . . . . . . . . . . . . . . .\n"
                          "   1    4    1 . o . . . . . . . . . . . . . .\n"
                          "   3   64    2 X . . . . . . . . . . . . . . .\n"));
    const Words every_fourth_word{"h100", "--address", "lane*16"};
    EXPECT_THAT(prose(every_fourth_word), HasSubstr("Lanes 0, 8, 16, 24 need 4 different words of bank 0."));
    EXPECT_EQ(ask(every_fourth_word)["collisions"][0],
              Json::parse(R"({"lanes": [0, 8, 16, 24], "banks": [0], "rows": 4, "passes": 4})"));
}

TEST_F(Banks, SayWhyLanesTakeTurnsOrPair) {
    EXPECT_THAT(prose({"gtx280", "--bytes", "1", "--address", "lane"}),
                HasSubstr("only one word is broadcast"));
    EXPECT_THAT(
        prose({"a100", "--op", "atom", "--address", "0"}),
        HasSubstr("Lanes 0-31 need the same word of bank 0, and atomics on one word take turns: 32 passes."));
    EXPECT_THAT(prose({"gtx580", "--op", "atom", "--addresses", "0,4096"}),
                HasSubstr("2 lanes take turns at one lock"));
    EXPECT_THAT(prose({"a100", "--bytes", "8", "--address", "(lane & ~2) * 8"}),
                HasSubstr("lane xor 2 has the same address"));
    EXPECT_THAT(prose({"a100", "--bytes", "8", "--address", "lane * 8"}), HasSubstr("is not paired"));
}

TEST_F(Banks, NameTheStrideAndAPaddingThatEndsItsConflict) {
    const auto strides = [&](const Words& arguments) {
        const Json answer = ask(arguments);
        return Json::array({answer["stride_bytes"], answer["padded_stride_bytes"]}).dump();
    };
    EXPECT_EQ(strides({"h100", "--address", "lane*128"}), "[128,132]");
    EXPECT_EQ(strides({"h100", "--address", "(31-lane)*128"}), "[-128,-132]");
    EXPECT_EQ(strides({"h100", "--bytes", "16", "--address", "lane*128"}), "[128,144]");
    EXPECT_EQ(strides({"h100", "--address", "lane*132"}), "[132,null]");
    EXPECT_EQ(strides({"gtx280", "--bytes", "8", "--address", "lane*8"}), "[8,null]");
    EXPECT_EQ(strides({"h100", "--address", "lane*lane*4"}), "[null,null]");
    EXPECT_THAT(prose({"h100", "--address", "lane*128"}),
                HasSubstr("Padded to 132 bytes, it has no conflict."));
}

TEST_F(Banks, LabelWhatTheAnswerRestsOn) {
    EXPECT_EQ(ask({"h100", "--address", "lane*4"})["basis"], "measured");
    EXPECT_EQ(ask({"gtx580", "--address", "lane*4"})["basis"], "documented");
    EXPECT_EQ(ask({"gtx580", "--bytes", "16", "--address", "lane*16"})["basis"], "assumed");
    EXPECT_THAT(text({"h100", "--op", "atom", "--address", "lane*4"}), HasSubstr("Basis: measured"));
    EXPECT_THAT(text({"a100", "--op", "atom", "--address", "lane*4"}), HasSubstr("Basis: assumed"));
}

TEST_F(Banks, AddUpAndFitTheScreenAtAnyCountAndWidth) {
    for (const int banks : {1, 16, 33, 64, 128}) {
        for (const int width : {4, 8}) {
            const Words question{"h100",
                                 "--bytes",
                                 "8",
                                 "--address",
                                 "1000000000 + lane*8",
                                 "--set",
                                 fmt::format("device.banks={}", banks),
                                 "--set",
                                 fmt::format("device.bank_bytes={}", width)};
            SCOPED_TRACE(testing::PrintToString(question));
            const Json answer = ask(question);
            const std::vector<int> by_bank = answer["accesses_by_bank"];
            EXPECT_EQ(std::ssize(by_bank), banks);
            EXPECT_EQ(std::accumulate(by_bank.begin(), by_bank.end(), 0), answer["bank_accesses"]);
            EXPECT_EQ(answer["bank_accesses"], 256 / width);
            EXPECT_EQ(answer["bytes_moved"], 256);
            expect_within_80_columns(text(question));
        }
    }
}

TEST_F(Banks, ComputeAddressesAsC) {
    const std::vector<std::pair<std::string, int>> cases{
        {"1 + 2 * lane", 7},       {"lane << 1 + 1", 12},        {"40 - lane - 2", 35},
        {"lane ^ 1 | 8 & 12", 10}, {"8 + -7 / 2 + -7 % 2", 4},   {"lane >= 3 == !0", 1},
        {"~-lane + 0x10", 18},     {"lane ? 30 / lane : 0", 10}, {"lane && 6 / lane || 0", 1}};
    for (const auto& [expression, in_lane_3] : cases) {
        EXPECT_THAT(text({"h100", "--bytes", "1", "--address", expression}),
                    testing::ContainsRegex(fmt::format("\n +3 +{} ", in_lane_3)))
            << expression;
    }
}

TEST_F(Banks, ServeAnIdleWarpAndNoteAnAddressPastTheMemory) {
    EXPECT_THAT(cost({"h100", "--addresses", "-,-"}), ElementsAre(0, 0, 0));
    EXPECT_THAT(text({"h100", "--addresses", "-"}), HasSubstr("No lane is active."));
    EXPECT_EQ(slicebank({"banks", "--on", "gtx280", "--addresses", "-,16380"}).err, "");
    const Finished past = slicebank({"banks", "--on", "gtx280", "--addresses", "-,16384"});
    EXPECT_EQ(past.status, 0);
    EXPECT_THAT(past.err, HasSubstr("lane 1's address, 16384, is past the 16384 bytes"));
}

TEST_F(Banks, RefuseBadAddresses) {
    const std::vector<std::array<std::string, 3>> cases{
        {"--addresses", "0,4,x", "'x' for lane 2"},
        {"--addresses", "0;4;8", "between commas"},
        {"--addresses", "0,,8", "'' for lane 1"},
        {"--addresses", "0,-4", "lane 1's address, -4, is negative"},
        {"--addresses", "4294967296", "is too large"},
        {"--addresses", std::string(32, ','), "33 entries"},
        {"--address", "lane", "lane 1's address, 1, is misaligned"},
        {"--address", "threadIdx.x*4", "the only variable is 'lane'"},
        {"--address", "lane*4.0", "no decimal or 0x integer"},
        {"--address", "(lane*4", "needs ')' at its end"},
        {"--address", "lane 4", "needs an operator before '4'"},
        {"--address", "lane*", "needs a number"},
        {"--address", "4/lane", "divides by zero in lane 0"},
        {"--address", "4<<64", "shifts by"},
        {"--address", "0x7fffffffffffffff*2", "overflows 64 bits"},
        {"--address", std::string(100'000, '('), "nests more than 100 deep"},
    };
    for (const auto& [option, value, cause] : cases)
        expect_refusal({"banks", "--on", "h100", option, value}, cause);
}

TEST_F(Banks, RefuseOtherBadArguments) {
    const Words good{"banks", "--on", "h100", "--address", "lane*4"};
    expect_refusal(good + Words{"--op", "load"}, "--op takes ld, st, atom, ldmatrix");
    expect_refusal(good + Words{"--bytes", "3"}, "--bytes takes 1, 2, 4, 8 or 16");
    expect_refusal(good + Words{"--addresses", "0"}, "either a list");
    expect_refusal(good + Words{"--set", "banks=16"}, "device.NAME");
    expect_refusal(good + Words{"--set", "device.banks=129"}, "128");
    expect_refusal(good + Words{"--set", "device.bank_bytes=6"}, "choose 4, 8 or 16");
    expect_refusal(good + Words{"--set", "device.generation=4"}, "no compute capability 4");
    expect_refusal({"banks", "--on", "h100"}, "either a list");
    expect_refusal({"banks", "--address", "0"}, "--on is required");
    expect_refusal({"banks", "--on", "virtex6", "--address", "0"}, "no simulated GPU");
    expect_refusal({"banks", "--on", "cuda", "--address", "0"}, "no simulated GPU");
}

}  // namespace
}  // namespace slicebank::test
