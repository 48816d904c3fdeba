// A counter of toggles for every bit of the state. They are bit-sliced: a word holds one digit of 64
// counters.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "models/fpga/netlist/words/vectors.hpp"

namespace slicebank::fpga::netlist {

class ToggleCounters {
public:
    /// `words` is a whole number of lines.
    explicit ToggleCounters(std::size_t words) : words_(words), recent_(words * planes) {}

    template <std::size_t words>
    void sample(const Word* state) {
        if (samples_ == 0) {
            for (std::size_t word = 0; word < words_; ++word) recent_[index_of(word, 0)] = state[word];
        }
        Word* recent = recent_.data();
        for (std::size_t word = 0, end = words_; word < end; word += words) {
            WordVector<words> carry;
            WordVector<words> held;
            std::memcpy(&carry, state + word, sizeof carry);
            for (std::size_t plane = 0; plane < planes; ++plane) {
                Word* stored = recent + index_of(word, plane);
                std::memcpy(&held, stored, sizeof held);
                const WordVector<words> sum = plane == 0 ? carry : held ^ carry;
                std::memcpy(stored, &sum, sizeof sum);
                carry = plane == 0 ? held ^ carry : held & carry;
            }
        }
        if (++samples_ % low_bits(digits) == 0) spill();
    }

    std::uint64_t count(std::size_t place) const {
        const std::size_t word = place / 64;
        const auto lane = static_cast<unsigned>(place % 64);
        std::uint64_t sum = 0;
        for (unsigned digit = 0; digit < digits; ++digit)
            sum += (recent_[index_of(word, digit + 1)] >> lane & 1U) << digit;
        for (unsigned digit = 0; digit * words_ < totals_.size(); ++digit)
            sum += (totals_[digit * words_ + word] >> lane & 1U) << digit;
        return sum;
    }

private:
    static constexpr unsigned digits = 6;
    /// The last sample, and then the digits.
    static constexpr std::size_t planes = digits + 1;

    static std::size_t index_of(std::size_t word, std::size_t plane) {
        return (word / line_words * planes + plane) * line_words + word % line_words;
    }

    /// Moves the short counters into the long ones, before they can overflow.
    void spill() {
        totals_.resize(words_ * std::bit_width(samples_));
        for (std::size_t word = 0; word < words_; ++word) {
            Word carry = 0;
            for (std::size_t digit = 0; digit < digits || carry != 0; ++digit) {
                const Word added = digit < digits ? std::exchange(recent_[index_of(word, digit + 1)], 0) : 0;
                Word& total = totals_[digit * words_ + word];
                const Word differing = total ^ added;
                total = differing ^ carry;
                carry = choose(differing, carry, added);
            }
        }
    }

    std::size_t words_;
    Aligned<Word> recent_;
    /// Digit by digit, with as many as the samples so far could need.
    std::vector<Word> totals_;
    std::uint64_t samples_ = 0;
};

}  // namespace slicebank::fpga::netlist
