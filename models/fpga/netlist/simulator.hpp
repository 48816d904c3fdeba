// Clocks a netlist with one clock, and counts every net's toggles. See docs/netlist.md.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "models/core/declare/design.hpp"
#include "models/fpga/netlist/netlist.hpp"

namespace slicebank::fpga::netlist {

/// Both give the same levels and counts. The reference takes one gate at a time, and `words` 64.
enum class Form { words, reference };

/// The bit of an input port that clocks the cells.
struct Clock {
    std::size_t port;
    std::size_t bit;
    bool falling;
};

/// A cycle is: write `inputs`, `settle`, read `outputs` or any `level`, and `tick`.
///
/// Levels travel in rows of 64-bit words. A row has every port in the netlist's order, each starting a
/// word of its own and taking `Port::words()`, from the least significant up. The clock has its place in
/// the row too, but only logic that takes it as data sees that level. Bits past an input's width are
/// ignored, and those past an output's are 0.
class Simulator {
public:
    /// Throws a NetlistError. Keeps no reference to the netlist.
    explicit Simulator(const Netlist& netlist, Form form = Form::words);
    Simulator(const Simulator&) = delete;
    Simulator& operator=(const Simulator&) = delete;
    ~Simulator();

    /// Nothing if no cell is clocked.
    std::optional<Clock> clock() const;

    /// These two rows stay put. The inputs start at 0, and keep what was last written.
    std::span<std::uint64_t> inputs();
    std::span<const std::uint64_t> outputs() const;

    /// Lets the logic, and asynchronous clears and presets, follow the inputs. It may be called again with
    /// other inputs before the edge.
    void settle();

    /// One active edge, with the inputs of the last `settle`. If there has been none since the last edge,
    /// it settles first. Outputs and levels are stale afterwards, until the next `settle`.
    void tick();

    /// Whole cycles. Row n of `outputs` is taken with row n of `inputs` applied, just before edge n.
    void run(std::size_t cycles, std::span<const std::uint64_t> inputs, std::span<std::uint64_t> outputs);

    /// Edges so far.
    std::uint64_t cycles() const;

    /// After a `settle`, the levels of up to 64 nets.
    std::uint64_t level(std::span<const Net> nets) const;

    /// The edges that found the net at another level than the edge before did. Glitches do not count.
    std::uint64_t toggles(Net net) const;

    /// The sum over the nets that a cell drives.
    std::uint64_t toggles_of_cell(std::size_t cell) const;

    /// For LUT RAM or a shift register, the edges that wrote it times the LUTs that each reached. Else 0.
    std::uint64_t lut_writes_of_cell(std::size_t cell) const;

    /// Declares the model behind a DSP48E1 or block RAM: its resource, counters and findings, but no
    /// probes. Does nothing for other cells.
    void declare(std::size_t cell, const Scope& scope) const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace slicebank::fpga::netlist
