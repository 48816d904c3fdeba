// Up to 64 LUTs side by side. Their contents are bit-sliced: word n holds every LUT's bit at address n, so
// a read is one tree of multiplexers on words.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "models/fpga/netlist/words/gathers.hpp"

namespace slicebank::fpga::netlist {

struct LutBank {
    /// The contents fill at least one vector.
    static constexpr unsigned least_depth_bits = 3;

    /// Where its contents start.
    std::uint32_t first;
    std::uint32_t depth_bits;
    std::array<Pin, lut_inputs> address;

    template <std::size_t words>
    Word read(const Word* contents, const Word* pins) const {
        WordVector<words> line;
        switch (depth_bits) {
            case 3: select<3, words>(contents + first, pins, line); break;
            case 4: select<4, words>(contents + first, pins, line); break;
            case 5: select<5, words>(contents + first, pins, line); break;
            default: select<6, words>(contents + first, pins, line); break;
        }
        return narrow<words>(line, pins);
    }

    void write(Word* contents, const Word* pins, Word enable, Word data) const {
        std::array<Word, line_words> in_line{enable};
        for (unsigned i = 0; i < least_depth_bits; ++i) {
            for (unsigned entry = 0; entry < 1U << i; ++entry) {
                in_line[entry + (1U << i)] = in_line[entry] & pins[address[i]];
                in_line[entry] &= ~pins[address[i]];
            }
        }
        for (unsigned line = 0; line < 1U << depth_bits; line += line_words) {
            Word lanes = enable;
            for (unsigned i = least_depth_bits; i < depth_bits; ++i)
                lanes &= bit(line, i) ? pins[address[i]] : ~pins[address[i]];
            Word* entries = contents + first + line;
            for (std::size_t i = 0; i < line_words; ++i)
                entries[i] = choose(in_line[i] & lanes, data, entries[i]);
        }
    }

    /// It reads, to no effect, the word before its contents.
    template <std::size_t words>
    void shift(Word* contents, Word enable, Word data) const {
        Word* entries = contents + first;
        const Word newest = choose(enable, data, entries[0]);
        for (Word* line = entries + (1U << depth_bits); line != entries;) {
            line -= words;
            WordVector<words> own;
            WordVector<words> before;
            std::memcpy(&own, line, sizeof own);
            std::memcpy(&before, line - 1, sizeof before);
            own ^= (own ^ before) & enable;
            std::memcpy(line, &own, sizeof own);
        }
        entries[0] = newest;
    }

private:
    /// The upper address bits choose among vectors.
    template <unsigned bits, std::size_t words>
    void select(const Word* entries, const Word* pins, WordVector<words>& chosen) const {
        if constexpr (1U << bits == words) {
            std::memcpy(&chosen, entries, sizeof chosen);
        } else {
            WordVector<words> upper;
            select<bits - 1, words>(entries, pins, chosen);
            select<bits - 1, words>(entries + (1U << (bits - 1)), pins, upper);
            chosen ^= (chosen ^ upper) & pins[address[bits - 1]];
        }
    }

    /// The lower ones choose within the vector.
    template <std::size_t words>
    Word narrow(const WordVector<words>& line, const Word* pins) const {
        if constexpr (words == 2) {
            return choose(pins[address[0]], line[1], line[0]);
        } else {
            WordVector<words / 2> lower;
            WordVector<words / 2> upper;
            std::memcpy(&lower, &line, sizeof lower);
            std::memcpy(&upper, reinterpret_cast<const char*>(&line) + sizeof lower, sizeof upper);
            lower ^= (lower ^ upper) & pins[address[std::countr_zero(words) - 1]];
            return narrow<words / 2>(lower, pins);
        }
    }
};

}  // namespace slicebank::fpga::netlist
