// What drives the inputs that are bound to no bus.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "platform/workloads/verilog/circuit.hpp"

namespace slicebank::verilog {

class Driver {
public:
    /// Reads the job's stimulus, if it has one. Throws an Error if that or a held value is wrong.
    Driver(const Job& job, const Circuit& circuit);

    /// Whether the stimulus or a held value gives its levels.
    bool drives(const Pin& pin) const;

    /// Throws an Error if there is a stimulus, and it lacks an input.
    void require_all_inputs() const;

    /// Beside buses, inputs that nothing drives are 0 instead of noise.
    void silence() { has_noise_ = false; }

    /// Those of the stimulus, or else of the reset.
    std::uint64_t own_cycles() const;

    /// To be called for each cycle in turn. After its last row, a stimulus stays as it is.
    void drive(std::uint64_t cycle, Levels row);

    /// Says in the notes what drove the inputs.
    void account(Report& report) const;

private:
    const Circuit& circuit_;
    std::optional<std::filesystem::path> file_;
    Stimulus stimulus_;
    std::vector<const Pin*> held_;
    std::vector<std::uint64_t> held_levels_;
    std::vector<Reset> resets_;
    bool has_noise_;
    std::mt19937_64 noise_;
};

}  // namespace slicebank::verilog
