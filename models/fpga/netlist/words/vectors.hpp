// Words of 64 levels, and vectors of such words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <boost/align/aligned_allocator.hpp>

#include "models/core/clock/toggles.hpp"

namespace slicebank::fpga::netlist {

using Word = std::uint64_t;
constexpr std::size_t word_lanes = 64;

/// The words of the widest vector, to which all that is read by vectors is aligned and padded.
constexpr std::size_t line_words = 8;

template <class T>
using Aligned = std::vector<T, boost::alignment::aligned_allocator<T, line_words * sizeof(Word)>>;

template <std::size_t words>
using WordVector = typename slicebank::detail::VectorOf<Word, words * sizeof(Word)>::Type;

/// Lane by lane.
constexpr Word choose(Word select, Word when_high, Word when_low) {
    return when_low ^ ((when_low ^ when_high) & select);
}

}  // namespace slicebank::fpga::netlist
