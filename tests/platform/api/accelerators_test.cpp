// The accelerators, driven as a processor would, against the native code.
#include "slicebank/api/accelerators.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <optional>
#include <random>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sw/edges/edges.hpp"
#include "sw/hough/hough.hpp"
#include "sw/threshold/threshold.hpp"
#include "tests/platform/api/initiator.hpp"
#include "tests/support/files.hpp"

namespace slicebank::test {
namespace {

namespace at = api::accelerator;

class Accelerators : public testing::Test {
protected:
    static constexpr std::uint32_t source = 0x1ff0;
    static constexpr std::uint32_t destination = 0x10'0ff0;
    static constexpr unsigned char guard = 0xa5;

    void connect(api::AcceleratorPorts& ports) {
        driver.emplace("driver", ports.registers);
        ports.interrupt(interrupt);
    }

    tlm::tlm_response_status write(std::uint32_t address, std::uint32_t value) {
        Bytes data(4);
        std::memcpy(data.data(), &value, sizeof value);
        return driver->send({tlm::TLM_WRITE_COMMAND, address, data, CheckedInitiator::Style::four_phase});
    }

    std::uint32_t read(std::uint32_t address) {
        Bytes data(4);
        EXPECT_EQ(driver->send({tlm::TLM_READ_COMMAND, address, data}), tlm::TLM_OK_RESPONSE);
        std::uint32_t value = 0;
        std::memcpy(&value, data.data(), sizeof value);
        return value;
    }

    /// What it wrote, after checking that it wrote no more.
    template <class Pixel>
    Bytes run_job(const sw::Image<Pixel>& picture, std::uint32_t capacity, std::uint32_t status = at::done) {
        board.write_memory(source, picture.pixels.data(), picture.pixels.size() * sizeof(Pixel));
        Bytes output(capacity + 64, guard);
        board.write_memory(destination, output.data(), output.size());
        write(at::source, source);
        write(at::destination, destination);
        write(at::capacity, capacity);
        write(at::width, static_cast<std::uint32_t>(picture.width));
        write(at::height, static_cast<std::uint32_t>(picture.height));
        write(at::interrupt_enable, 1);
        write(at::control, 1);
        while (!interrupt) sc_core::wait(interrupt.posedge_event());
        EXPECT_EQ(read(at::status), status);
        write(at::status, at::done);
        EXPECT_FALSE(interrupt);

        board.read_memory(destination, output.data(), output.size());
        const std::uint32_t written = read(at::written);
        EXPECT_EQ(std::count(output.begin() + written, output.end(), guard), output.size() - written);
        output.resize(written);
        return output;
    }

    sw::GreyImage noise(int width, int height, unsigned one_in) {
        sw::GreyImage picture(width, height);
        for (std::uint8_t& pixel : picture.pixels)
            pixel = random() % one_in == 0 ? static_cast<std::uint8_t>(random()) : 0;
        return picture;
    }

    void expect_lines(const sw::GreyImage& picture, std::uint32_t threshold) {
        write(at::threshold, threshold);
        const Bytes output = run_job(picture, 100'000);
        std::vector<sw::Line> lines;
        for (std::size_t offset = 0; offset < output.size(); offset += sizeof(at::Line)) {
            at::Line line{};
            std::memcpy(&line, &output[offset], sizeof line);
            lines.push_back({line.theta, line.rho});
        }
        std::ranges::sort(lines);
        EXPECT_GT(lines.size(), 10);
        EXPECT_TRUE(
            lines ==
            sw::vote_by_definition(sw::points_of(picture), picture.width, picture.height).lines(threshold));
    }

    api::Board board{"board", sc_core::sc_time(10, sc_core::SC_NS), "ultra96"};
    fpga::Wire<1> interrupt{"interrupt"};
    std::optional<CheckedInitiator> driver;
    std::mt19937 random{3};
};

TEST_F(Accelerators, HoughFindsTheLinesOfOnePictureAfterAnother) {
    connect(api::add_hough(board, "hough", {"hp2", 16, 70, 50}));
    run_scripts({[&] {
        expect_lines(noise(70, 50, 4), 22);
        expect_lines(noise(33, 47, 3), 15);
        EXPECT_EQ(run_job(noise(33, 47, 2), 22, at::done | at::overflow).size(), 20);
        EXPECT_EQ(run_job(sw::GreyImage(1, 1), 0).size(), 0);
        expect_lines(noise(69, 3, 2), 9);
    }});
    EXPECT_EQ(board.counters("hough").at("accelerator.jobs"), 5);
    EXPECT_EQ(board.counters().at("axi.hp2.read_bytes"), 70 * 50 + 2 * 33 * 47 + 1 + 69 * 3);
    EXPECT_EQ(board.resources().at("dsp48e1"), 178);
}

TEST_F(Accelerators, AWaveformChangesNoCount) {
    const Scratch folder;
    api::Board watched("watched", board.period(), "ultra96");
    watched.record({folder / "wave.vcd", {"status", "theta45"}, 200, 260});
    const sw::GreyImage picture = noise(30, 20, 3);
    std::deque<CheckedInitiator> drivers;
    for (api::Board* each : {&board, &watched}) {
        each->write_memory(0, picture.pixels.data(), picture.pixels.size());
        drivers.emplace_back(
            sc_core::sc_gen_unique_name("driver"),
            api::add_hough(*each, sc_core::sc_gen_unique_name("hough"), {"hp0", 4, 30, 20}).registers);
    }
    run_scripts({[&] {
        for (CheckedInitiator& each : drivers) {
            Bytes settings{0, 16, 0, 0, 0, 0, 0, 0, 0, 16, 0, 0, 30, 0, 0, 0, 20, 0, 0, 0, 12, 0, 0, 0};
            EXPECT_EQ(each.debug(tlm::TLM_WRITE_COMMAND, at::destination, settings), settings.size());
            Bytes start{1, 0, 0, 0};
            Payload payload;
            describe(payload, tlm::TLM_WRITE_COMMAND, at::control, start);
            sc_core::sc_time delay;
            each.socket->b_transport(payload, delay);
        }
        sc_core::wait(2000 * board.period());
    }});
    watched.finish_recording();
    EXPECT_GT(board.counters().at("axi.write_bytes"), 0);
    EXPECT_EQ(watched.counters(), board.counters());
}

TEST_F(Accelerators, ThresholdTakesAnySize) {
    connect(api::add_threshold(board, "threshold", {"hp0", 8, 300, 100}));
    run_scripts({[&] {
        for (const auto& [width, height] : {std::pair(299, 97), {1, 1}, {64, 64}, {13, 1}}) {
            const sw::GreyImage picture = noise(width, height, 1);
            write(at::threshold, static_cast<std::uint32_t>(width % 256));
            write(at::max_value, 200);
            EXPECT_EQ(run_job(picture, static_cast<std::uint32_t>(width * height)),
                      sw::binary_threshold(picture, static_cast<std::uint32_t>(width % 256), 200).pixels);
            EXPECT_GT(read(at::cycles), width * height / 8);
        }
    }});
}

TEST_F(Accelerators, MayBePolledAndInterruptOnlyWhenEnabled) {
    connect(api::add_threshold(board, "threshold", {"hp0", 8, 16, 16}));
    run_scripts({[&] {
        write(at::capacity, 256);
        write(at::destination, destination);
        write(at::control, 1);
        while (read(at::status) == at::busy) EXPECT_FALSE(interrupt);
        EXPECT_EQ(read(at::status), at::done);
        EXPECT_EQ(read(at::cycles), board.counters().at("accelerator.busy"));
        EXPECT_FALSE(interrupt);
        write(at::interrupt_enable, 1);
        EXPECT_TRUE(interrupt);
    }});
}

TEST_F(Accelerators, TakeBothHalvesOfAnAddressAndWriteNothingForAJobThatTheyRefuse) {
    connect(api::add_threshold(board, "threshold", {"hp0", 8, 16, 16}));
    run_scripts({[&] {
        const sw::GreyImage picture = noise(16, 16, 1);
        for (const std::uint32_t high : {at::source_high, at::destination_high}) {
            EXPECT_EQ(run_job(picture, 256).size(), 256);
            write(high, 1);
            EXPECT_EQ(run_job(picture, 256, at::done | at::refused).size(), 0);
            write(high, 0);
        }
    }});
}

// The hardware works in fixed point, so a pixel on a threshold may differ.
TEST_F(Accelerators, EdgesAgreesWithTheNativeCodeFrameAfterFrame) {
    connect(api::add_edges(board, "edges", {"hp0", 8, 45, 31}));
    run_scripts({[&] {
        for (const int side : {12, 20}) {
            sw::ColourImage picture(45, 31);
            for (int y = 5; y < 5 + side; ++y) {
                for (int x = side; x < 2 * side; ++x) picture.at(x, y) = {200, 40, 90};
            }
            const Bytes map = run_job(picture, 45 * 31);
            const Bytes expected = sw::find_edges(picture).thin.pixels;
            ASSERT_EQ(map.size(), expected.size());
            EXPECT_GT(std::ranges::count(map, 255), 2 * side);
            EXPECT_LE(std::inner_product(map.begin(), map.end(), expected.begin(), 0, std::plus{},
                                         std::not_equal_to{}),
                      2);
        }
        run_job(sw::ColourImage(44, 31), 45 * 31, at::done | at::refused);
    }});
}

TEST_F(Accelerators, RefuseWhatTheyCannotDo) {
    EXPECT_THROW(api::add_hough(board, "wide", {"hp0", 8, 5000, 1}), std::runtime_error);
    connect(api::add_threshold(board, "threshold", {"hp0", 8, 16, 16}));
    EXPECT_THROW(api::add_hough(board, "second", {"hp0"}), std::runtime_error);
    run_scripts({[&] {
        run_job(noise(17, 1, 1), 100, at::done | at::refused);
        run_job(noise(16, 2, 1), 31, at::done | at::refused);
        for (const std::uint32_t address : {4U, 0xffff'fff0U}) {
            write(at::capacity, 32);
            write(at::source, address);
            write(at::control, 1);
            sc_core::wait(2 * board.period());
            EXPECT_EQ(read(at::status), at::done | at::refused);
        }
        EXPECT_EQ(write(at::written, 1), tlm::TLM_COMMAND_ERROR_RESPONSE);
        EXPECT_EQ(write(at::cycles + 4, 1), tlm::TLM_ADDRESS_ERROR_RESPONSE);
        EXPECT_EQ(write(at::width + 1, 1), tlm::TLM_ADDRESS_ERROR_RESPONSE);
        write(at::source, 0);
        write(at::control, 1);
        EXPECT_EQ(read(at::status), at::busy);
        EXPECT_EQ(write(at::control, 1), tlm::TLM_GENERIC_ERROR_RESPONSE);
    }});
}

}  // namespace
}  // namespace slicebank::test
