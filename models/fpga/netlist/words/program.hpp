// Gates laid out as operations on words. Every net is one bit of the state, and gates of a kind that are
// evaluated together drive one word of it.
#pragma once

#include <cstdint>
#include <deque>
#include <tuple>
#include <vector>

#include "models/fpga/block_ram/specialised_ram.hpp"
#include "models/fpga/dsp48e1/specialised_slice.hpp"
#include "models/fpga/netlist/words/lut_bank.hpp"

namespace slicebank::fpga::netlist {

/// Copies gathered words to the inputs of slices and RAMs.
class Feeds {
public:
    template <class T>
    void add(T& input, Pin pin) {
        std::get<List<T>>(lists_).push_back({&input, pin});
    }

    void run(const Word* pins) const {
        std::apply([pins](const auto&... list) { (run(list, pins), ...); }, lists_);
    }

private:
    template <class T>
    struct Feed {
        T* input;
        Pin pin;
    };

    template <class T>
    using List = std::vector<Feed<T>>;

    template <class T>
    static void run(const List<T>& list, const Word* pins) {
        for (const Feed<T>& feed : list) *feed.input = static_cast<T>(pins[feed.pin]);
    }

    std::tuple<List<bool>, List<std::uint8_t>, List<std::uint16_t>, List<std::uint32_t>, List<std::uint64_t>>
        lists_;
};

/// Carry chains end to end. Each starts with a lane whose S is low and whose DI is its first carry.
struct Adder {
    LutBank selects;
    Pin data;
};

/// An output of a slice that has logic before it.
struct SliceOutput {
    SpecialisedSlice* slice;
    /// Among its settled outputs; null for P without a register, which has a shorter way.
    const Word* settled;
};

/// One level of logic. It drives words from `first_word` on: one for each bank of LUTs, three for each adder
/// (S, the sums and the carries), and one for each output of a slice.
struct Stage {
    std::size_t first_word = 0;
    Gathers gathers;
    std::vector<LutBank> luts;
    std::vector<Adder> adders;
    std::vector<SliceOutput> slice_outputs;
    Feeds feeds;
};

struct FlipFlopBank {
    Word reset_levels;
    Pin data;
    Pin enable;
    Pin reset;
    std::uint32_t word;
};

/// The write port of a bank of LUT RAM or shift registers.
struct WritePort {
    LutBank bank;
    Pin enable;
    Pin data;
};

/// An output of a slice or RAM that changes only on an edge.
struct Tap {
    const Word* from;
    std::size_t word;
};

struct Program {
    /// The row of inputs follows the constants.
    static constexpr std::size_t first_input_word = 1;

    std::size_t vector_bytes = 0;
    Aligned<Word> state;
    std::vector<Word> pins;
    Aligned<Word> contents;
    /// For each net that is a carrier, its bit of the state.
    std::vector<std::uint32_t> places;
    std::deque<SpecialisedSlice> slices;
    std::deque<SpecialisedRam> rams;

    std::size_t input_words = 0;
    /// The last one gathers the outputs.
    std::vector<Stage> stages;
    std::vector<Pin> outputs;

    /// The flip-flops with a clear or preset, and how many stages it takes to gather those pins.
    std::size_t forcing_stages = 0;
    std::vector<FlipFlopBank> forced;

    Gathers edge_gathers;
    Feeds edge_feeds;
    std::vector<FlipFlopBank> flip_flops;
    std::vector<WritePort> lut_rams;
    std::vector<WritePort> shift_registers;
    std::vector<Tap> taps;
};

/// Fills an empty program from ordered gates, for vectors of the given size.
void lay_out(Program& program, const Gates& gates, std::size_t vector_bytes);

}  // namespace slicebank::fpga::netlist
