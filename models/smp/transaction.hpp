// What passes on the bus of a shared-memory multiprocessor. See docs/smp.md.
#pragma once

#include <array>
#include <cstdint>

namespace slicebank::smp {

constexpr std::size_t line_bytes = 16;
using LineData = std::array<std::uint8_t, line_bytes>;

/// The numbers are those of a waveform, where 0 is an idle bus.
enum class Command {
    read = 1,
    /// Reads a line in order to write it, so all other copies go.
    read_exclusive,
    /// The same for a line that the requester holds already. It moves no data.
    invalidate,
    write_back
};

struct Transaction {
    Command command;
    /// Of the line's first byte.
    std::uint64_t address;
    LineData data{};

    /// The snoopers' answers: one had a copy, and one had modified it and has put it into `data`.
    bool shared = false;
    bool supplied = false;
};

}  // namespace slicebank::smp
