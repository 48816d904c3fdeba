#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

const Words run_hough{"run", "hough", "--out", "out"};

class Images : public Cli {
protected:
    std::string convert(const Words& options, const std::string& name) const {
        EXPECT_EQ(shell(Words{"gm", "convert", draw("clean.pgm", 60, 40)} + options + Words{name}).status, 0);
        return name.substr(name.find(':') + 1);
    }

    std::string votes_of(const std::string& image) const {
        hough({"--input", image, "--set", "edges=given", "--out", "out"});
        return read("out/votes.csv");
    }
};

TEST_F(Images, GiveTheSameVotesHoweverTheyAreSaved) {
    const std::string clean = votes_of(draw("clean.pgm", 60, 40));
    const std::vector<std::pair<Words, std::string>> forms{
        {{}, "PNG8:palette.png"},
        {{"-depth", "16", "-type", "TrueColor"}, "deep.png"},
        {{"-matte", "-operator", "opacity", "assign", "100%"}, "PNG32:transparent.png"},
        {{"-type", "TrueColor"}, "ä photo[1].BMP"},
        {{}, "PNG:png named.jpg"},
        {{}, "bits.pbm"},
        {{}, "still.gif"},
        {{"-colorspace", "CMYK"}, "print.tiff"},
        {{"-rotate", "270", "-orient", "RightTop"}, "turned.tiff"},
    };
    for (const auto& [options, name] : forms) EXPECT_TRUE(votes_of(convert(options, name)) == clean) << name;
}

TEST_F(Images, AreTurnedUprightByTheirExifOrientation) {
    using std::string_literals::operator""s;
    const std::string quarter_turn = "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
    const auto expect_turned = [&](const std::string& plain, const std::string& tagged) {
        folder.write("tagged", tagged);
        ASSERT_EQ(shell({"gm", "convert", plain, "-rotate", "90", "upright.png"}).status, 0);
        EXPECT_TRUE(votes_of("tagged") == votes_of("upright.png")) << plain;
    };
    expect_turned("a.jpg", read(convert({}, "a.jpg")).insert(2, "\xff\xe1\0\"Exif\0\0"s + quarter_turn));
    // A chunk after the header, with its length and CRC.
    expect_turned(
        "a.png",
        read(convert({}, "a.png")).insert(33, "\0\0\0\x1a"s + "eXIf" + quarter_turn + "\xd6\x67\x4b\x69"s));

    // An extended header that announces EXIF and gives the size less one, and the block after the pixels.
    const std::string chunks = "WEBPVP8X\x0a\0\0\0\x08\0\0\0\x3b\0\0\x27\0\0"s +
                               read(convert({"-define", "webp:lossless=true"}, "a.webp")).substr(12) +
                               "EXIF\x1a\0\0\0"s + quarter_turn;
    expect_turned("a.webp", "RIFF"s + static_cast<char>(chunks.size() % 256) +
                                static_cast<char>(chunks.size() / 256) + "\0\0"s + chunks);
}

TEST_F(Images, KeepTheHighByteOfSixteenBits) {
    folder.write("deep.pgm", "P2 4 1 65535\n255 256 257 65535\n");
    EXPECT_EQ(hough({"--input", "deep.pgm", "--set", "edges=given"})["results"]["points"], 3);
}

TEST_F(Images, AreRefusedWhenCutAnywhere) {
    for (const std::string type : {"png", "jpg", "bmp", "pgm", "tiff", "gif", "webp"}) {
        const std::string whole = read(convert({"+noise", "Uniform"}, "whole." + type));
        for (const std::size_t percent : {10U, 50U, 90U}) {
            folder.write("cut." + type, whole.substr(0, whole.size() * percent / 100));
            expect_refusal(run_hough + Words{"--input", "cut." + type}, "cut." + type);
        }
    }
}

TEST_F(Images, AreRefusedWithTheCause) {
    folder.write("empty.png", "");
    folder.write("notes.png", "not a picture");
    folder.write("drawing.svg", R"(<?xml version="1.0"?><svg width="9" height="9"/>)");
    ASSERT_EQ(shell({"gm", "convert", "-size", "50001x1", "xc:black", "wide.png"}).status, 0);
    folder.write("huge.pgm", "P5 40000 40000 255\n");
    folder.write("heavy.png", "");
    std::filesystem::resize_file(folder / "heavy.png", 1'000'000'001);
    for (const auto& [name, cause] : {std::pair{"missing.png", "No such file"},
                                      {"empty.png", "the file is empty"},
                                      {".", "directory"},
                                      {"notes.png", "not a PNG"},
                                      {"drawing.svg", "not a PNG"},
                                      {"wide.png", "too large"},
                                      {"huge.pgm", "too large"},
                                      {"heavy.png", "limit of 1000 MB"}}) {
        expect_refusal(run_hough + Words{"--input", name}, cause);
    }
}

TEST_F(Cli, SuggestsTheNearestName) {
    expect_refusal({"rnu"}, "did you mean 'run'?");
    expect_refusal({"run", "huogh"}, "did you mean 'hough'?");
    expect_refusal({"list", "virtex-6"}, "did you mean 'virtex6'?");
    expect_refusal(run_hough + Words{"--inptu", "a.png"}, "did you mean '--input'?");
    expect_refusal(run_hough + Words{"--on", "vertex6"}, "did you mean 'virtex6'?");
    expect_refusal(run_hough + Words{"--set", "treshold=3"}, "did you mean 'threshold'?");
    expect_refusal(run_hough + Words{"--set", "clock_mhz=3"}, "did you mean 'device.clock_mhz'?");
    expect_refusal(run_hough + Words{"--vcd", "w.vcd", "--trigger", "counters.bram.reads"},
                   "did you mean 'bram.reads'?");
    expect_refusal(run_hough + Words{"--set", "device.clock=3"}, "did you mean 'clock_mhz'?");
    expect_refusal(run_hough + Words{"--vcd", "w.vcd", "--trigger", "bram.read"},
                   "did you mean 'bram.reads'?");
}

TEST_F(Cli, RefusesValuesOutOfRange) {
    for (const std::string value : {"0", "-1", "262144", "1.5", "", "99999999999999999999"}) {
        expect_refusal(run_hough + Words{"--set", "threshold=" + value}, "from 1 to 262143");
    }
    expect_refusal(run_hough + Words{"--input", ""}, "after '--input' is empty");
    expect_refusal(run_hough + Words{"--set", "threshold"}, "NAME=VALUE");
    expect_refusal(run_hough + Words{"--set", "output=fast"}, "queued or paper");
    expect_refusal(run_hough + Words{"--set", "device.clock_mhz=nan"}, "clock_mhz must be");
    expect_refusal(run_hough + Words{"--vcd", "w.vcd", "--cycles", "9:9"}, "greater than FROM");
    expect_refusal(run_hough + Words{"--vcd", "w.vcd", "--cycles", "a:9"}, "FROM in --cycles");
    expect_refusal(run_hough + Words{"--vcd", "w.vcd", "--signals", "nothing"}, "no signal matches");
    expect_refusal(run_hough + Words{"--vcd", "w.vcd", "--on", "host"}, "no waveform");
    expect_refusal(run_hough + Words{"--cycles", "1:9"}, "requires --vcd");
}

TEST_F(Cli, BlamesTheLineOfABadDeviceFile) {
    const std::string top = "kind = \"fpga\"\n\n";
    const std::vector<std::pair<std::string, std::string>> cases{
        {top + "clock_mhz = = 3", "mine.toml:3: "},
        {top + "clock_hz = 3", "mine.toml:3: 'clock_hz' is unknown here; did you mean 'clock_mhz'?"},
        {top + "clock_mhz = \"3\"", "mine.toml:3: clock_mhz must be a number"},
        {top + "clock_mhz = -3", "mine.toml:3: clock_mhz must be a number from 1"},
        {top + "clock_mhz = {value = 3, basis = \"published\"}", "mine.toml:3: clock_mhz needs a source"},
        {top + "clock_mhz = 3", "lacks 'max_clock_mhz'"},
        {"\nkind = \"asic\"", "mine.toml:2: there is no kind 'asic'"},
    };
    for (const auto& [text, cause] : cases) {
        folder.write("mine.toml", text);
        expect_refusal(run_hough + Words{"--on", "mine.toml"}, cause);
    }
}

TEST_F(Cli, RefusesAnOutputThatCannotBeWrittenOrIsAnInput) {
    const std::string image = draw("in.pgm", 9, 9);
    expect_refusal({"run", "hough", "--out", image}, image);
    expect_refusal({"run", "hough", "--out", image + "/out"}, "Not a directory");
    expect_refusal({"run", "hough", "--vcd", "nowhere/w.vcd"}, "nowhere/w.vcd");
    expect_refusal({"run", "hough", "--input", image, "--vcd", "./" + image}, "would overwrite");
    expect_refusal(run_hough + Words{"--input", "out/overlay.png"}, "would overwrite");
    expect_refusal(run_hough + Words{"--vcd", "out/votes.csv"}, "would overwrite");
    std::filesystem::create_directories(folder / "out/votes.csv");
    expect_refusal(run_hough, "out/votes.csv: Is a directory");
    EXPECT_EQ(shell({"sh", "-c", R"("$0" list >/dev/full)", program}).status, 2);
}

TEST_F(Cli, AFailedWriteLeavesEveryEarlierFileWhole) {
    hough({"--input", draw("in.pgm", 9, 9), "--out", "."});
    const auto snapshot = [&] {
        std::string all;
        for (const std::string& name : folder.names()) all += name + read(name);
        return all;
    };
    const std::string before = snapshot();
    // Room for the first pictures, but not for votes.csv.
    const Finished run = shell({"prlimit", "--fsize=400000", program, "run", "hough", "--out", "."});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("File too large"));
    EXPECT_TRUE(snapshot() == before);
}

}  // namespace
}  // namespace slicebank::test
