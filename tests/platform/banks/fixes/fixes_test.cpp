// Takes a report's advice as a user would: edits the source, builds it again, and counts again.
#include <filesystem>
#include <map>
#include <regex>

#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

/// The place after the bracket that closes the one at `open`.
std::size_t past_brackets(const std::string& text, std::size_t open) {
    int depth = 0;
    do {
        depth += text.at(open) == '[' ? 1 : text[open] == ']' ? -1 : 0;
        ++open;
    } while (depth > 0);
    return open;
}

/// With each last index of the array going through the fix's function.
std::string with_new_indices(std::string source, const std::string& name, const std::string& function) {
    const std::regex use(R"(\b)" + name + R"(\[)");
    std::smatch match;
    for (std::size_t at = 0;
         std::regex_search(source.cbegin() + static_cast<std::ptrdiff_t>(at), source.cend(), match, use);) {
        at += static_cast<std::size_t>(match.position()) + name.size();
        std::vector<std::string> indices;
        for (std::size_t end = 0; source[at] == '['; at = end) {
            end = past_brackets(source, at);
            indices.push_back(source.substr(at + 1, end - at - 2));
        }
        std::string call = name + "_at(";
        if (function.find("unsigned p,") != std::string::npos) call += indices.at(indices.size() - 3) + ", ";
        if (function.find("unsigned r,") != std::string::npos) call += indices.at(indices.size() - 2) + ", ";
        call += indices.back() + ")";
        source.replace(at - 1 - indices.back().size(), indices.back().size(), call);
    }
    return source;
}

/// No line changes its number.
std::string with_fix(std::string source, const Json& array, const Json& fix) {
    const std::string name = array.at("name");
    const std::string declaration = array.at("declaration");
    EXPECT_THAT(source, HasSubstr(declaration));
    source = replaced(source, declaration, "@declaration@");
    if (fix.contains("function")) {
        const std::string function = fix["function"];
        EXPECT_THAT(fix["text"], HasSubstr(function));
        const std::string mark = "// Functions go here.";
        source =
            replaced(with_new_indices(source, name, function), mark, replaced(function, "\n", " ") + mark);
    }
    source = replaced(source, "/* more for " + name + " */", "+ " + fix.at("extra_bytes").dump());
    EXPECT_THAT(fix["text"], HasSubstr(fix.value("declaration", "")));
    return replaced(source, "@declaration@", fix.value("declaration", declaration));
}

const Json* find_by(const Json& list, const char* key, const Json& value) {
    const auto found =
        std::find_if(list.begin(), list.end(), [&](const Json& each) { return each.at(key) == value; });
    return found == list.end() ? nullptr : &*found;
}

class Fixes : public Cli {
protected:
    struct Run : Finished {
        Json report;

        const Json& array(const std::string& name) const {
            const Json* found = find_by(report.at("conflicted_arrays"), "name", name);
            if (found == nullptr) throw std::out_of_range(name + " has no conflict");
            return *found;
        }

        /// Of the kernels that have an array.
        std::uint64_t count(const char* key, const Json& array) const {
            std::uint64_t sum = 0;
            for (const Json& kernel : report.at("kernels")) {
                if (std::ranges::count(array.at("kernels"), kernel.at("name")) != 0)
                    sum += kernel.at(key).get<std::uint64_t>();
            }
            return sum;
        }
    };

    void SetUp() override {
        if (!std::filesystem::exists(CONFLICTED_PROGRAM)) GTEST_SKIP() << "there is no nvcc on the PATH";
    }

    Run run(const std::string& file = CONFLICTED_PROGRAM, const Words& options = {}) const {
        const Finished finished =
            slicebank(Words{"cuda", "--on", "a100", "--out", "out"} + options + Words{"--", file});
        EXPECT_EQ(finished.status, 0) << finished.err;
        return {finished, Json::parse(read("out/report.json"))};
    }

    static std::string source() {
        return contents(SLICEBANK_SOURCE "/tests/platform/banks/fixes/conflicted.cu");
    }

    std::string build(const std::string& text, const Words& flags = {"-lineinfo"}) const {
        folder.write("edited.cu", text);
        const Finished nvcc = shell(Words{NVCC_PROGRAM, "-Werror", "all-warnings", "-cudart", "shared",
                                          "-arch=compute_80", "edited.cu", "-o", "edited"} +
                                    flags);
        EXPECT_EQ(nvcc.status, 0) << nvcc.err;
        return "./edited";
    }

    /// Applies every fix of that kind at once, but for `left`, which shares its line with another array.
    void expect_promises_kept(const std::string& kind, std::size_t fixes) const {
        const Run before = run();
        std::string text = source();
        std::map<std::string, Json> applied;
        for (const Json& array : before.report.at("conflicted_arrays")) {
            const Json* fix = find_by(array.at("fixes"), "kind", kind);
            if (fix == nullptr || array["name"] == "left") continue;
            text = with_fix(text, array, *fix);
            applied[array["name"]] = *fix;
        }
        EXPECT_EQ(applied.size(), fixes);
        const Run after = run(build(text));
        EXPECT_EQ(after.out, before.out);

        for (const auto& [name, fix] : applied) {
            SCOPED_TRACE(name);
            const Json& array = before.array(name);
            EXPECT_LT(fix["excessive"].get<std::uint64_t>(), array["excessive"]);
            for (const char* key : {"excessive", "wavefronts"}) {
                const std::uint64_t others = before.count(key, array) - array[key].get<std::uint64_t>();
                EXPECT_EQ(after.count(key, array), others + fix[key].get<std::uint64_t>()) << key;
            }
            EXPECT_EQ(
                after.count("shared_bytes_per_block", array) - before.count("shared_bytes_per_block", array),
                fix["extra_bytes"].get<std::uint64_t>() * array["kernels"].size());
        }
        expect_lines_as_promised(before, after, kind);
    }

    static void expect_lines_as_promised(const Run& before, const Run& after, const std::string& kind) {
        for (const Json& line : before.report.at("source_lines")) {
            Json promised = line["excessive"];
            for (const Json& fix : line.value("fixes", Json::array())) {
                if (fix["kind"] == kind && fix["array"] != "left") promised = fix["excessive"];
            }
            const Json* now = find_by(after.report.at("source_lines"), "line", line["line"]);
            EXPECT_EQ(now != nullptr ? now->at("excessive") : Json(), promised) << "line " << line["line"];
        }
    }
};

TEST_F(Fixes, ThatPadGiveThePromisedCounts) {
    expect_promises_kept("pad", 14);
}

TEST_F(Fixes, ThatSwizzleGiveThePromisedCounts) {
    expect_promises_kept("swizzle", 14);
}

TEST_F(Fixes, HeedAllAccessesAndSayWhereNothingHelps) {
    const Run all = run();
    const auto declared = [&](const char* name) {
        return all.array(name)["fixes"].at(0).value("declaration", "");
    };
    EXPECT_EQ(declared("tile"), "__shared__ float tile[side][side + 1];");
    EXPECT_EQ(declared("board"), "__shared__ int board[side][side + 2];");
    EXPECT_EQ(declared("common"), "__shared__ float common[side][side + 2];");
    EXPECT_EQ(declared("quads"), "__shared__ __align__(16) float quads[64][side + 4];");
    EXPECT_EQ(declared("panel"), "__shared__ __align__(16) half panel[64][72];");
    for (const char* name :
         {"tile", "square", "quads", "rows", "cells", "stack", "tree", "counts", "panel", "factor", "all"}) {
        for (const Json& fix : all.array(name)["fixes"]) EXPECT_EQ(fix["excessive"], 0) << name;
    }
    EXPECT_THAT(all.array("stack")["fixes"].at(1)["text"], HasSubstr("stack[p][r][stack_at(p, r, c)]"));
    EXPECT_THAT(all.array("factor")["verdict"], HasSubstr("No swizzle helps"));
    EXPECT_THAT(all.array("all")["verdict"], HasSubstr("no room"));
    EXPECT_THAT(all.array("totals")["verdict"], HasSubstr("take turns"));

    const Json& table = all.array("table");
    EXPECT_TRUE(table["fixes"].empty());
    EXPECT_EQ(table["estimated"], true);
    EXPECT_EQ(table["excessive"], all.count("excessive", table));
    EXPECT_EQ(all.array("tile")["estimated"], false);
    EXPECT_THAT(all.report["notes"].dump(), HasSubstr("met its bound at conflicted.cu:"));
    for (const std::string& text : {all.err, read("out/report.html")}) {
        for (const char* part :
             {"tile[side][side + 1];", "return c ^ (r % 32);", "No padding or swizzle helps"})
            EXPECT_THAT(text, HasSubstr(part));
    }
    EXPECT_THAT(read("out/report.html"), HasSubstr("square (conflicted.cu:"));
    EXPECT_THAT(read("out/report.html"), testing::Not(HasSubstr("transpose_any<double")));
}

TEST_F(Fixes, LengthenStructuresThatAreUsedByMember) {
    const std::string text = R"(
        struct Body { float x, y, z, mass; /* more */ };
        __global__ void mirror(float* out) {
            __shared__ Body bodies[256];
            bodies[threadIdx.x].x = threadIdx.x;
            __syncthreads();
            out[threadIdx.x] = bodies[255 - threadIdx.x].x;
        }
        int main() {
            float* out;
            cudaMalloc(&out, 1024);
            mirror<<<1, 256>>>(out);
            return cudaDeviceSynchronize();
        })";
    const Run before = run(build(text));
    const Json& bodies = before.array("bodies");
    const Json& pad = bodies["fixes"].at(0);
    EXPECT_THAT(pad["summary"], HasSubstr("from 16 to 20 bytes"));
    EXPECT_EQ(pad["extra_bytes"], 1024);
    EXPECT_EQ(pad["excessive"], 0);
    const Run after = run(build(replaced(text, "/* more */", pad["text"].get<std::string>())));
    for (const char* key : {"excessive", "wavefronts"})
        EXPECT_EQ(after.count(key, bodies), pad[key].get<std::uint64_t>()) << key;
}

TEST_F(Fixes, AreTheSameHoweverTheRunIsSimulated) {
    const Json usual = run().report.at("conflicted_arrays");
    for (const Words& options :
         {Words{"--set", "timing=off", "--jobs", "1"}, Words{"--set", "timing=off", "--jobs", "3"},
          Words{"--set", "timing=sampled"}, Words{"--set", "reuse=false", "--jobs", "3"}})
        EXPECT_EQ(run(CONFLICTED_PROGRAM, options).report.at("conflicted_arrays"), usual) << options[1];
}

TEST_F(Fixes, LeaveRoomForTheDynamicSharedMemoryOfTheLaunch) {
    const auto padded_within = [&](const std::string& bytes) {
        const Run one = run(CONFLICTED_PROGRAM,
                            {"--kernel-name", "^reduce$", "--set", "device.shared_bytes_per_block=" + bytes});
        return find_by(one.array("partial").at("fixes"), "kind", "pad") != nullptr;
    };
    EXPECT_TRUE(padded_within("4096"));
    EXPECT_FALSE(padded_within("2048"));
}

TEST_F(Fixes, NeedNoSourceAndTellTheCostInOccupancy) {
    // Four blocks of `transpose` just fit, each with the driver's 1,024 bytes.
    const Run bare =
        run(build(source(), {}), {"--kernel-name", "^transpose$", "--set", "device.shared_bytes=20480"});
    const Json& tile = bare.array("tile");
    EXPECT_FALSE(tile.contains("declaration"));
    const Json& pad = tile["fixes"].at(0);
    EXPECT_THAT(pad["summary"], HasSubstr("rows of 32 become rows of 33"));
    EXPECT_THAT(pad["text"], HasSubstr("return i / 32 * 33 + i % 32;"));
    EXPECT_EQ(pad["excessive"], 0);
    EXPECT_EQ(tile["occupancy"], 0.5);
    EXPECT_EQ(pad["occupancy"], 0.375);
    EXPECT_EQ(tile["fixes"].at(1)["occupancy"], 0.5);
}

}  // namespace
}  // namespace slicebank::test
