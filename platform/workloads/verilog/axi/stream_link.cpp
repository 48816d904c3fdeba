#include "platform/workloads/verilog/axi/stream_link.hpp"

#include <fmt/core.h>

#include "models/axi/protocol/checker.hpp"

namespace slicebank::verilog {
namespace {

/// Two of the longest bursts, so that one fills while the other moves.
constexpr std::size_t fifo_bytes = std::size_t{2} * axi::boundary_bytes;

}  // namespace

StreamPins::StreamPins(const Connector& pins, std::string its_prefix, bool is_input)
    : prefix(std::move(its_prefix)) {
    const auto forward = [&](std::string_view name) {
        return is_input ? pins.input(prefix, name) : pins.output(prefix, name);
    };
    valid = forward("tvalid");
    data = forward("tdata");
    keep = forward("tkeep");
    strb = forward("tstrb");
    last = forward("tlast");
    user = forward("tuser");
    ready = is_input ? pins.output(prefix, "tready") : pins.input(prefix, "tready");
}

StreamLink::StreamLink(StreamPins its_input, StreamPins its_output, const Options& options)
    : input(std::move(its_input)),
      output(std::move(its_output)),
      options_(options),
      reader_(options.input),
      writer_(options.output) {}

void StreamLink::to_design(const axi::Bus& /*bus*/, bool is_open) {
    const std::uint64_t packet_end =
        std::min(options_.input.bytes, (bytes_in / options_.packet_bytes + 1) * options_.packet_bytes);
    const std::size_t wanted = std::min(input.data.bytes(), packet_end - bytes_in);
    beat_.clear();
    if (is_open && wanted > 0 && arrived_.size() >= wanted) {
        beat_.assign(arrived_.begin(), arrived_.begin() + static_cast<std::ptrdiff_t>(wanted));
        input.data.set_bytes(beat_);
        input.keep.set_lowest_bits(wanted);
        input.strb.set_lowest_bits(wanted);
        input.last.set(bytes_in + wanted == packet_end ? 1 : 0);
        input.user.set(options_.marks_start && bytes_in == 0 ? 1 : 0);
    }
    input.valid.set(beat_.empty() ? 0 : 1);
    takes_output_ = is_open && (leaving_.size() < fifo_bytes || !output.ready.exists());
    output.ready.set(takes_output_ ? 1 : 0);
}

void StreamLink::to_port(axi::Bus& bus) {
    reader_.drive(bus, arrived_.size() < fifo_bytes || is_closed_);
    bus.ar.valid = bus.ar.valid && (!is_closed_ || ar_is_held_);
    axi::Word word{};
    std::copy_n(leaving_.begin(), std::min<std::size_t>(leaving_.size(), options_.output.word_bytes),
                word.begin());
    writer_.drive_up_to(bus, word, bytes_out);
}

void StreamLink::check_output_held() {
    if (!held_ && (takes_output_ || !output.valid.is_high())) return;
    std::vector<std::uint64_t> levels;
    for (const BusPin* pin : {&output.data, &output.keep, &output.last, &output.user})
        levels.insert(levels.end(), pin->levels().begin(), pin->levels().end());
    if (held_ && (!output.valid.is_high() || levels != *held_)) {
        const bool fell = !output.valid.is_high();
        throw axi::Violation(
            fell ? axi::Rule::valid_held : axi::Rule::payload_held,
            fmt::format("{} breaks the AXI-Stream protocol in cycle {}: {}.", output.valid.pin()->name,
                        cycle_,
                        fell ? "TVALID fell before TREADY" : "the beat changed while it waited for TREADY"));
    }
    held_ = takes_output_ ? std::nullopt : std::optional(levels);
}

bool StreamLink::take_output() {
    if (!takes_output_ || !output.valid.is_high()) return false;
    const std::span<const std::uint8_t> bytes = output.data.as_bytes();
    for (std::size_t lane = 0; lane < bytes.size(); ++lane) {
        if (output.keep.bits() == bytes.size() && !output.keep.bit_at(lane)) continue;
        leaving_.push_back(bytes[lane]);
        ++bytes_out;
    }
    if (bytes_out >= options_.output.bytes)
        throw Error(fmt::format("{} has filled its room in the DDR, of {} bytes.", output.data.pin()->name,
                                options_.output.bytes));
    return true;
}

bool StreamLink::tick(const axi::Bus& bus) {
    // Before its first beat is taken, the design may still be in reset.
    if (options_.checks_protocol && bytes_out > 0 && !is_closed_) check_output_held();
    const bool gave = !beat_.empty() && input.ready.is_high(true);
    if (gave) {
        arrived_.erase(arrived_.begin(), arrived_.begin() + std::ssize(beat_));
        bytes_in += beat_.size();
        if (!input.keep.exists() && !input.strb.exists()) bytes_padded += input.data.bytes() - beat_.size();
    }
    const bool took = take_output();

    ar_is_held_ = bus.ar.stalls();
    if (bus.ar.fires()) ++open_reads_;
    if (bus.r.fires() && bus.r.payload.last) --open_reads_;
    if (reader_.tick(bus))
        arrived_.insert(arrived_.end(), reader_.word().begin(),
                        reader_.word().begin() + reader_.word_place().bytes);
    if (bus.w.fires()) leaving_.erase(leaving_.begin(), leaving_.begin() + writer_.word_place().bytes);
    writer_.tick(bus);
    ++cycle_;
    return gave || took || bus.r.fires() || bus.w.fires();
}

bool StreamLink::holds_up(const axi::Bus& /*bus*/) const {
    return (is_busy() && beat_.empty()) || (output.valid.is_high() && !takes_output_);
}

void StreamLink::close() {
    is_closed_ = true;
    writer_.end_at(bytes_out);
}

}  // namespace slicebank::verilog
