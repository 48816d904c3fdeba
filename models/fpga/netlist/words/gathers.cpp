#include "models/fpga/netlist/words/gathers.hpp"

#include <algorithm>

namespace slicebank::fpga::netlist {
namespace {

/// What a shuffle costs, besides its windows, in terms. A window costs about one.
constexpr std::size_t shuffle_cost = 1;

template <class Has>
Word lanes_where(std::span<const Literal> places, Has has) {
    Word lanes = 0;
    for (std::size_t lane = 0; lane < places.size(); ++lane) lanes |= bit_at(has(places[lane]), lane);
    return lanes;
}

Word inverted_lanes(std::span<const Literal> places) {
    return lanes_where(places, [](Literal place) { return place.inverted(); });
}

Word varying_lanes(std::span<const Literal> places) {
    return lanes_where(places, [](Literal place) { return !place.is_constant(); });
}

std::size_t first_lane(Word lanes) {
    return static_cast<std::size_t>(std::countr_zero(lanes));
}

}  // namespace

std::vector<Gathers::Term> Gathers::terms_for(Pin pin, std::span<const Literal> places) {
    std::vector<Term> terms;
    const auto add_term = [&](Word mask, Word spread, Net place, std::size_t lane) {
        terms.push_back({mask, spread, place / 64, static_cast<std::int32_t>((place - lane) % 64), pin,
                         terms.empty() ? 0 : -1});
    };
    for (Word left = varying_lanes(places); left != 0;) {
        const std::size_t first = first_lane(left);
        const Net place = places[first].net();
        Word run = 0;
        Word repeats = 0;
        for (std::size_t lane = first; lane < places.size(); ++lane) {
            const Net other = places[lane].net();
            run |= bit_at(other / 64 == place / 64 && (other - lane) % 64 == (place - first) % 64, lane);
            repeats |= bit_at(other == place, lane);
        }
        const bool spreads = std::popcount(repeats & left) > std::popcount(run & left);
        spreads ? add_term(1, repeats & left, place, 0) : add_term(run & left, 1, place, first);
        left &= ~(spreads ? repeats : run);
    }
    if (const Word inverted = inverted_lanes(places); inverted != 0) add_term(1, inverted, high, 0);
    return terms;
}

void Gathers::add_halfword_selectors(std::span<const Literal> places) {
    for (std::size_t lane = 0; lane < word_lanes; ++lane) {
        const Net place = lane < places.size() ? places[lane].net() : low;
        selectors_.push_back(static_cast<std::uint8_t>(place / 16 % 32));
        selectors_.push_back(static_cast<std::uint8_t>(15 - place % 16));
    }
}

void Gathers::add_byte_selectors(std::span<const Literal> places, std::span<const Window> windows) {
    constexpr std::uint8_t no_byte = 0x80;
    for (const Window& window : windows) {
        for (unsigned lane = 0; lane < word_lanes; ++lane) {
            selectors_.push_back(bit(window.lanes[lane / 32], lane % 32)
                                     ? static_cast<std::uint8_t>(places[lane].net() / 8 % 16)
                                     : no_byte);
        }
    }
    for (std::size_t lane = 0; lane < word_lanes; ++lane)
        selectors_.push_back(
            static_cast<std::uint8_t>(1U << (lane < places.size() ? places[lane].net() % 8 : 0)));
}

void Gathers::add(Pin pin, std::span<const Literal> places, std::size_t vector_bytes) {
    const Net window_bits = vector_bytes == 64 ? 512 : 128;
    std::vector<Window> windows;
    for (Word left = varying_lanes(places); left != 0;) {
        const Net index = places[first_lane(left)].net() / window_bits;
        const Word lanes =
            left & lanes_where(places, [&](Literal place) { return place.net() / window_bits == index; });
        windows.push_back({{static_cast<std::uint32_t>(lanes), static_cast<std::uint32_t>(lanes >> 32U)},
                           index * window_bits / 64});
        left &= ~lanes;
    }

    const std::vector<Term> terms = terms_for(pin, places);
    if (vector_bytes < 32 || terms.size() <= shuffle_cost + windows.size()) {
        terms_.insert(terms_.end(), terms.begin(), terms.end());
        return;
    }
    shuffles_.push_back({inverted_lanes(places), pin, static_cast<std::uint32_t>(windows.size())});
    windows_.insert(windows_.end(), windows.begin(), windows.end());
    vector_bytes == 64 ? add_halfword_selectors(places) : add_byte_selectors(places, windows);
}

}  // namespace slicebank::fpga::netlist
