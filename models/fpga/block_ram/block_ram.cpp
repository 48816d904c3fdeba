#include "models/fpga/block_ram/block_ram.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "models/fpga/block_ram/ram_traffic.hpp"

namespace slicebank::fpga {
namespace {

constexpr unsigned row_bits = 64;

/// Widths from 9 up have a parity bit for each byte.
unsigned data_bits(unsigned width) {
    return width - width / 9;
}

RamBits all_of(unsigned width) {
    return {low_bits(data_bits(width)), static_cast<std::uint8_t>(low_bits(width / 9))};
}

/// Where a word of `width` at `address` starts in its row.
unsigned lowest_bit(unsigned address, unsigned width) {
    return width == 0 ? 0 : (address % row_bits) & ~(data_bits(width) - 1);
}

RamBits enabled_bytes(std::uint8_t write_enables) {
    RamBits mask{0, write_enables};
    for (unsigned byte = 0; byte < 8; ++byte) {
        if (bit(write_enables, byte)) mask.data |= std::uint64_t{0xff} << (8 * byte);
    }
    return mask;
}

void check_width(const RamAttributes& attributes, std::string_view name, unsigned width) {
    const bool simple = attributes.ram_mode == RamAttributes::Mode::sdp;
    const unsigned widest = 9 * pin_bytes(attributes.primitive) * (simple ? 2 : 1);
    constexpr std::array widths{0U, 1U, 2U, 4U, 9U, 18U, 36U, 72U};
    if (width > widest || std::ranges::find(widths, width) == widths.end()) {
        throw Error(
            fmt::format("{} must be one of 0, 1, 2, 4, 9, 18, 36 and 72, and here at most {}, not {}.", name,
                        widest, width));
    }
}

void clock_output_register(RamWord& output, const RamAttributes::Port& with, const RamInputs::Port& pins,
                           const RamWord& latch, const RamWord& reset_value) {
    const bool reset = pins.rstreg != with.is_rstreg_inverted;
    if (reset && (pins.regce || with.rstreg_priority == RamAttributes::Priority::rstreg)) {
        output = reset_value;
    } else if (pins.regce) {
        output = latch;
    }
}

RamOutputs::Port to_pins(const RamWord& word) {
    return {{word.value.data, word.undefined.data}, {word.value.parity, word.undefined.parity}};
}

}  // namespace

/// What one port does on one edge, as masks on its row.
struct BlockRam::Access {
    bool enabled = false;
    bool resets_latch = false;
    WriteMode mode = WriteMode::write_first;
    unsigned address = 0;
    RamBits written;
    RamBits data;

    std::size_t row() const { return address / row_bits; }
    bool writes() const { return written.any(); }

    /// The bits of this port's row that `other` writes.
    RamBits written_by(const Access& other) const { return other.row() == row() ? other.written : RamBits{}; }
};

BlockRam::BlockRam(RamAttributes attributes)
    : attributes_(std::move(attributes)),
      cells_(capacity_bytes(attributes_.primitive), attributes_.init_data, attributes_.init_parity),
      ports_{Port{attributes_.a}, Port{attributes_.b}} {
    check_width(attributes_, "READ_WIDTH_A", attributes_.a.read_width);
    check_width(attributes_, "WRITE_WIDTH_A", attributes_.a.write_width);
    check_width(attributes_, "READ_WIDTH_B", attributes_.b.read_width);
    check_width(attributes_, "WRITE_WIDTH_B", attributes_.b.write_width);
    if (attributes_.ram_mode == RamAttributes::Mode::sdp) {
        ports_[0].attributes.write_width = 0;
        ports_[1].attributes.read_width = 0;
    }
    for (std::size_t i = 0; i < ports_.size(); ++i) {
        ports_[i].reset_value = constant(i, &RamAttributes::Port::srval);
        ports_[i].latch = ports_[i].output_register = constant(i, &RamAttributes::Port::init);
    }
}

/// A simple dual-port RAM at full width has its low half on the A pins and its high half on the B pins.
bool BlockRam::spans_both_pin_groups(unsigned width) const {
    return width > 9 * pin_bytes(attributes_.primitive);
}

RamWord BlockRam::constant(std::size_t port, std::uint64_t RamAttributes::Port::*attribute) const {
    const auto unpack = [&](std::size_t from, unsigned width) {
        const std::uint64_t packed = ports_[from].attributes.*attribute;
        return RamBits{packed, static_cast<std::uint8_t>(packed >> data_bits(width))} & all_of(width);
    };
    const unsigned width = ports_[port].attributes.read_width;
    if (!spans_both_pin_groups(width)) return {unpack(port, width)};
    return {unpack(0, width / 2) | unpack(1, width / 2) << data_bits(width / 2)};
}

BlockRam::Access BlockRam::decode(std::size_t port, bool edge) const {
    const RamAttributes::Port& with = ports_[port].attributes;
    const RamInputs::Port& pins = port == 0 ? inputs.a : inputs.b;
    if (!edge || pins.en == with.is_en_inverted) return {};

    RamBits data{pins.di, pins.dip};
    if (spans_both_pin_groups(with.write_width)) {
        const unsigned half = with.write_width / 2;
        data = (RamBits{inputs.a.di, inputs.a.dip} & all_of(half)) | data << data_bits(half);
    }
    const unsigned address = pins.addr % (8 * capacity_bytes(attributes_.primitive));
    const unsigned lowest = lowest_bit(address, with.write_width);
    return {.enabled = true,
            .resets_latch = pins.rstram != with.is_rstram_inverted,
            .mode = with.write_mode,
            .address = address,
            .written = (enabled_bytes(pins.we) & all_of(with.write_width)) << lowest,
            .data = data << lowest};
}

/// Without its delayed write, a read-first port disturbs any access of the other port to the same page.
bool BlockRam::page_conflict(const Access& writer, const Access& victim) const {
    if (attributes_.rdaddr_collision_hwconfig != RamAttributes::Collision::performance) return false;
    if (!writer.writes() || writer.mode != WriteMode::read_first || !victim.enabled) return false;
    if (attributes_.sim_device == RamAttributes::Device::series7 && writer.address == victim.address)
        return false;
    const unsigned page_bits = 64 * pin_bytes(attributes_.primitive);
    return writer.address / page_bits == victim.address / page_bits;
}

RamBits BlockRam::corrupted_in_memory(const Access& own, const Access& other) const {
    if (page_conflict(own, other) || page_conflict(other, own)) return own.written;
    return own.written & own.written_by(other);
}

/// The writer's mode decides: only a read-first writer leaves the old data readable.
RamBits BlockRam::corrupted_for_reader(const Access& own, const Access& other) const {
    if (page_conflict(other, own)) return ~RamBits{};
    return other.mode == WriteMode::read_first ? corrupted_in_memory(own, other) : own.written_by(other);
}

/// Returns whether the other port corrupted what was read.
bool BlockRam::load_latch(Port& port, const Access& own, const Access& other) {
    if (!own.enabled) return false;
    if (own.resets_latch) {
        port.latch = port.reset_value;
        return false;
    }
    if (own.writes() && own.mode == WriteMode::no_change) return false;

    RamWord row = cells_.read(own.row());
    if (own.mode == WriteMode::write_first) row.overwrite(own.written, own.data);
    const RamBits corrupted = corrupted_for_reader(own, other);
    row.corrupt(corrupted);

    const unsigned width = port.attributes.read_width;
    const unsigned lowest = lowest_bit(own.address, width);
    port.latch = row.field(lowest, all_of(width));
    return (corrupted & all_of(width) << lowest).any();
}

/// Returns whether the other port corrupted what was written.
bool BlockRam::store(const Access& own, const Access& other) {
    if (!own.writes()) return false;
    RamWord row = cells_.read(own.row());
    const RamBits corrupted = corrupted_in_memory(own, other);
    row.overwrite(own.written, own.data);
    row.corrupt(corrupted);
    cells_.write(own.row(), row);
    return corrupted.any();
}

void BlockRam::tick(RamEdges edges) {
    auto& [port_a, port_b] = ports_;
    if (edges.a && port_a.attributes.do_reg) {
        clock_output_register(port_a.output_register, port_a.attributes, inputs.a, port_a.latch,
                              port_a.reset_value);
    }
    if (edges.b && port_b.attributes.do_reg) {
        clock_output_register(port_b.output_register, port_b.attributes, inputs.b, port_b.latch,
                              port_b.reset_value);
    }

    const Access a = decode(0, edges.a);
    const Access b = decode(1, edges.b);
    const std::array corrupted{load_latch(port_a, a, b), load_latch(port_b, b, a), store(a, b), store(b, a)};
    if (std::ranges::any_of(corrupted, std::identity{})) {
        collisions_.record(cycle_, [&] {
            const auto verb = [](const Access& access) { return access.writes() ? "writes" : "reads"; };
            return fmt::format("port A {} address {:#x} while port B {} address {:#x}", verb(a), a.address,
                               verb(b), b.address);
        });
    }

    if (a.writes() || (a.enabled && port_a.attributes.read_width > 0)) ++(a.writes() ? writes_ : reads_);
    if (b.writes() || (b.enabled && port_b.attributes.read_width > 0)) ++(b.writes() ? writes_ : reads_);
    ++cycle_;
}

RamOutputs BlockRam::outputs() const {
    const auto output = [](const Port& port) {
        return port.attributes.do_reg ? port.output_register : port.latch;
    };
    const unsigned width = ports_[0].attributes.read_width;
    if (!spans_both_pin_groups(width)) return {to_pins(output(ports_[0])), to_pins(output(ports_[1]))};
    const RamWord word = output(ports_[0]);
    const RamBits half = all_of(width / 2);
    return {to_pins(word.field(0, half)), to_pins(word.field(data_bits(width / 2), half))};
}

void BlockRam::declare_without_pins(const Scope& scope) const {
    scope.use(ram_blocks, attributes_.primitive == RamPrimitive::ramb18e1 ? 1 : 2);
    scope.count(bram_reads, reads_);
    scope.count(bram_writes, writes_);
    declare_traffic(scope, attributes_, &RamAttributes::Port::read_width, reads_);
    declare_traffic(scope, attributes_, &RamAttributes::Port::write_width, writes_);
    scope.count(bram_collisions, collisions_.count());
    scope.watch(collisions_);
}

void BlockRam::declare(const Scope& scope) const {
    declare_without_pins(scope);
    const auto probe = [&](const Signal& signal, const auto& pin) { scope.probe(signal, pin); };
    for_each_ram_input(attributes_.primitive, inputs, probe);
    for_each_output(probe);
}

}  // namespace slicebank::fpga
