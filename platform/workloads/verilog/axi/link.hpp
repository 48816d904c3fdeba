#pragma once

#include "models/axi/protocol/channels.hpp"

namespace slicebank::verilog {

/// What stands between a port of the Zynq and pins of the design. A cycle is `to_design`, the design's
/// settling, `to_port` and `tick`.
class Link {
public:
    virtual ~Link() = default;

    /// From the port's wires, which come from its registers. With `is_open` false, nothing new may start.
    virtual void to_design(const axi::Bus& bus, bool is_open) = 0;
    virtual void to_port(axi::Bus& bus) = 0;

    /// Returns whether the design gave or took anything.
    virtual bool tick(const axi::Bus& bus) = 0;

    /// Whether the port keeps the design waiting in this cycle. Asked before `tick`.
    virtual bool holds_up(const axi::Bus& bus) const = 0;

    /// The run is ending: only what has begun goes on.
    virtual void close() = 0;
    /// Whether the design is in the middle of something, or has yet to take its input.
    virtual bool is_busy() const = 0;
    /// After `close`.
    virtual bool is_done() const = 0;
};

}  // namespace slicebank::verilog
