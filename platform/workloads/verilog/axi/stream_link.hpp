// A DMA engine on one port, for an AXI-Stream (Arm IHI 0051) into the design and one out of it.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "models/axi/port/stream.hpp"
#include "platform/workloads/verilog/axi/interfaces.hpp"
#include "platform/workloads/verilog/axi/link.hpp"

namespace slicebank::verilog {

struct StreamPins {
    /// Of a stream that the design lacks.
    StreamPins() = default;
    StreamPins(const Connector& pins, std::string its_prefix, bool is_input);

    std::string prefix;
    BusPin valid, ready, data, keep, strb, last, user;
};

class StreamLink final : public Link {
public:
    struct Options {
        axi::Stream input;
        /// Its length is the room that there is.
        axi::Stream output;
        /// TLAST ends each packet, and the input.
        std::uint64_t packet_bytes;
        /// TUSER is 1 on the first beat, as at the start of a video frame.
        bool marks_start;
        bool checks_protocol;
    };

    StreamLink(StreamPins its_input, StreamPins its_output, const Options& options);

    void to_design(const axi::Bus& bus, bool is_open) override;
    void to_port(axi::Bus& bus) override;
    bool tick(const axi::Bus& bus) override;
    bool holds_up(const axi::Bus& bus) const override;
    void close() override;
    bool is_busy() const override { return bytes_in < options_.input.bytes; }
    bool is_done() const override { return open_reads_ == 0 && !ar_is_held_ && writer_.cycles_left() == 0; }

    /// Whether as much came out as went in, which mostly means that the design is done.
    bool is_even() const { return bytes_in > 0 && bytes_out == bytes_in; }
    std::uint64_t output_address() const { return options_.output.address; }

    StreamPins input;
    StreamPins output;
    std::uint64_t bytes_in = 0;
    std::uint64_t bytes_out = 0;
    /// Those that filled up a short beat, for a design with no pin to tell it so.
    std::uint64_t bytes_padded = 0;

private:
    bool take_output();
    void check_output_held();

    Options options_;
    axi::StreamReader reader_;
    axi::StreamWriter writer_;
    std::deque<std::uint8_t> arrived_;
    std::deque<std::uint8_t> leaving_;
    /// What the design is offered in this cycle.
    std::vector<std::uint8_t> beat_;
    bool takes_output_ = false;
    bool is_closed_ = false;
    bool ar_is_held_ = false;
    std::uint64_t open_reads_ = 0;
    std::uint64_t cycle_ = 0;
    /// The output's levels, while it waits for TREADY.
    std::optional<std::vector<std::uint64_t>> held_;
};

}  // namespace slicebank::verilog
