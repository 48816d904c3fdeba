#include "models/gpu/banks/tally.hpp"

#include <functional>
#include <span>
#include <vector>

#include "models/core/instruction_set.hpp"
#include "models/core/rounding.hpp"
#include "models/gpu/banks/repeats.hpp"
#include "models/gpu/banks/wavefronts.hpp"

namespace slicebank::gpu {
namespace {

using Keys = Lanes<std::uint32_t>;

constexpr Keys lane_bits = [] {
    Keys bits{};
    for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = LaneMask{1} << lane;
    return bits;
}();

unsigned count_of(std::uint32_t bits) {
    return static_cast<unsigned>(std::popcount(bits));
}

unsigned log2_of(unsigned power_of_two) {
    return static_cast<unsigned>(std::countr_zero(power_of_two));
}

/// All ones or all zeros: selecting with this keeps branches out of the loops over lanes.
std::uint32_t mask_if(bool condition) {
    return -static_cast<std::uint32_t>(condition);
}

template <class Value>
Keys for_lanes(Value value_of_lane) {
    Keys values;
    // Unrolled early, a loop would not be vectorised.
#pragma GCC unroll 1
    for (unsigned lane = 0; lane < warp_size; ++lane) values[lane] = value_of_lane(lane);
    return values;
}

template <class Value>
std::uint32_t union_over(LaneMask lanes, Value value_of_lane) {
    std::uint32_t all = 0;
#pragma GCC unroll 1
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        all |= value_of_lane(lane) & mask_if((lanes & lane_bits[lane]) != 0);
    }
    return all;
}

/// As they do at any stride, which proves them all different.
bool rises(const Keys& keys) {
    std::uint32_t falls = 0;
#pragma GCC unroll 1
    for (unsigned lane = 0; lane < warp_size / 2; ++lane) {
        constexpr unsigned upper = warp_size / 2 - 1;
        falls |=
            mask_if(keys[lane] >= keys[lane + 1]) | mask_if(keys[upper + lane] >= keys[upper + lane + 1]);
    }
    return falls == 0;
}

/// For each lane, those of `ahead`, which are all below it, that have the same key.
template <std::size_t vector_bytes>
Keys matches(const Keys& keys, const Keys& ahead) {
    using Vector [[gnu::vector_size(vector_bytes)]] = std::uint32_t;
    constexpr unsigned width = vector_bytes / sizeof(std::uint32_t);
    if (rises(keys)) return {};
    Keys found;
    for (unsigned first = 0; first < warp_size; first += width) {
        Vector own;
        __builtin_memcpy(&own, &keys[first], vector_bytes);
        Vector even{};
        Vector odd{};
#pragma GCC unroll 1
        for (unsigned other = 0; other < first + width; other += 2) {
            even = own == keys[other] ? even | lane_bits[other] : even;
            odd = own == keys[other + 1] ? odd | lane_bits[other + 1] : odd;
        }
        even |= odd;
        __builtin_memcpy(&found[first], &even, vector_bytes);
    }
    return for_lanes([&](unsigned lane) { return found[lane] & ahead[lane]; });
}

/// For each lane, the active lanes below it in its group.
Keys lanes_ahead(LaneMask lanes, unsigned group_size) {
    return for_lanes([=](unsigned lane) {
        return lanes & (lane_bits[lane] - 1) & all_lanes << (lane & ~(group_size - 1));
    });
}

LaneMask lanes_with_none(LaneMask lanes, const Keys& others) {
    return union_over(lanes, [&](unsigned lane) { return lane_bits[lane] & mask_if(others[lane] == 0); });
}

struct Places {
    Keys banks;
    Keys rows;
};

Places places_of(const SharedRequest& request, const BankLayout& layout) {
    const Keys& addresses = request.addresses;
    if (!std::has_single_bit(layout.banks)) {
        return {for_lanes([&](unsigned lane) { return layout.bank_of(addresses[lane]); }),
                for_lanes([&](unsigned lane) { return layout.row_of(addresses[lane]); })};
    }
    const unsigned bank_shift = log2_of(layout.bank_bytes);
    const unsigned row_shift = log2_of(layout.banks * layout.row_bytes());
    const unsigned last_bank = layout.banks - 1;
    return {for_lanes([&](unsigned lane) { return addresses[lane] >> bank_shift & last_bank; }),
            for_lanes([&](unsigned lane) { return addresses[lane] >> row_shift; })};
}

/// Runs of neighbouring lanes at one address.
unsigned runs_in(const Keys& addresses) {
    unsigned runs = addresses[half_warp - 1] == addresses[half_warp] ? 1 : 0;
#pragma GCC unroll 1
    for (unsigned lane = 0; lane < half_warp; ++lane) {
        // The middle pair comes up twice.
        constexpr unsigned upper = half_warp - 1;
        runs += (addresses[lane] != addresses[lane + 1] ? 1U : 0U) +
                (addresses[upper + lane] != addresses[upper + lane + 1] ? 1U : 0U);
    }
    return runs;
}

/// Of 32 banks, those used by a warp that has a bank for each lane or run of lanes, or that stays in one row;
/// otherwise 0.
std::uint32_t banks_of_single_pass(const SharedRequest& request, const BankLayout& layout) {
    const LaneMask group = request.lanes;
    const Keys& addresses = request.addresses;
    const unsigned bank_shift = log2_of(layout.bank_bytes);
    const std::uint32_t used = union_over(
        group, [&](unsigned lane) { return std::uint32_t{1} << (addresses[lane] >> bank_shift) % 32; });
    if (count_of(used) == count_of(group)) return used;
    if (takes_turns(request)) return 0;
    if (group == all_lanes && count_of(used) == runs_in(addresses)) return used;
    const std::uint32_t first = addresses[lowest_lane(group)];
    const std::uint32_t differing = union_over(group, [&](unsigned lane) { return addresses[lane] ^ first; });
    return differing < 32 * layout.row_bytes() ? used : 0;
}

void add_one_pass(std::uint32_t banks, BankTotals& totals) {
#pragma GCC unroll 1
    for (std::uint64_t bank = 0; bank < 32; ++bank) {
        totals.by_bank[bank] += (std::uint64_t{banks} & lane_bits[bank]) != 0 ? 1U : 0U;
    }
    totals.all += count_of(banks);
}

/// A lane leads if it costs its bank a pass, and does not ride with a lane ahead of it.
struct Leaders {
    LaneMask lanes;
    unsigned turns = 1;
};

template <std::size_t vector_bytes>
Leaders leaders_of(const SharedRequest& request, const BankLayout& layout, const Places& places,
                   unsigned group_size) {
    const Keys& addresses = request.addresses;
    const Keys ahead = lanes_ahead(request.lanes, group_size);
    const auto sharing_a_row = [&] {
        const unsigned banks = layout.banks;
        const Keys cells =
            for_lanes([&](unsigned lane) { return places.rows[lane] * banks + places.banks[lane]; });
        return matches<vector_bytes>(cells, ahead);
    };
    if (request.access == Access::store && layout.generation == tesla) {
        return {lanes_with_none(request.lanes, matches<vector_bytes>(addresses, ahead))};
    }
    if (is_copy(request.route)) return {request.lanes};
    if (request.access != Access::atomic) return {lanes_with_none(request.lanes, sharing_a_row())};

    const Keys locks = for_lanes([&](unsigned lane) { return layout.lock_of(addresses[lane]); });
    const Keys contenders = matches<vector_bytes>(locks, lanes_ahead(request.lanes, warp_size));
    unsigned turns = 1;
    for_each_lane(request.lanes & ~lanes_with_none(request.lanes, contenders),
                  [&](unsigned lane) { turns = std::max(turns, count_of(contenders[lane]) + 1); });
    if (layout.row_bytes() == word_bytes) return {request.lanes, turns};

    // A row of several words takes one lane for each in a pass: those with the same place in their queues.
    const Keys neighbours = sharing_a_row();
    const Keys words = for_lanes([&](unsigned lane) { return addresses[lane] / word_bytes; });
    const Keys queues = matches<vector_bytes>(words, neighbours);
    const Keys positions = for_lanes([&](unsigned lane) { return count_of(queues[lane]); });
    return {lanes_with_none(request.lanes, matches<vector_bytes>(positions, neighbours)), turns};
}

/// Counts a group's leaders in each of 32 banks at once. Returns the most in any, after adding to `totals`.
unsigned count_in_banks(std::span<const std::uint8_t> leaders_banks, unsigned first_bank, unsigned span,
                        BankTotals& totals) {
    std::array<std::uint8_t, 32> starts;
    std::array<std::uint8_t, 32> depths{};
#pragma GCC unroll 1
    for (unsigned i = 0; i < starts.size(); ++i)
        starts[i] = static_cast<std::uint8_t>((first_bank + i) & -span);
    for (const std::uint8_t bank : leaders_banks) {
#pragma GCC unroll 1
        for (std::size_t i = 0; i < depths.size(); ++i) {
            depths[i] = static_cast<std::uint8_t>(depths[i] + (starts[i] == bank ? 1 : 0));
        }
    }
    std::uint8_t deepest = 0;
#pragma GCC unroll 1
    for (std::size_t i = 0; i < depths.size(); ++i) {
        deepest = std::max(deepest, depths[i]);
        totals.by_bank[first_bank + i] += depths[i];
    }
    return deepest;
}

/// `span` is the number of neighbouring banks that each lane uses.
BankCost count_leaders(const Leaders& leaders, const Keys& banks, unsigned bank_count, unsigned group_size,
                       unsigned span, BankTotals& totals) {
    Lanes<std::uint8_t> leaders_banks;
#pragma GCC unroll 1
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        leaders_banks[lane] =
            static_cast<std::uint8_t>(banks[lane] | mask_if((leaders.lanes & lane_bits[lane]) == 0));
    }
    BankCost cost{.turns = leaders.turns};
    for (unsigned first = 0; first < warp_size; first += group_size) {
        unsigned deepest = 0;
        for (unsigned bank = 0; bank < bank_count; bank += 32) {
            deepest = std::max(deepest, count_in_banks(std::span(leaders_banks).subspan(first, group_size),
                                                       bank, span, totals));
        }
        cost.wavefronts += deepest;
        cost.ideal += std::min(deepest, 1U);
    }
    totals.all += std::uint64_t{count_of(leaders.lanes)} * span;
    return cost;
}

BankCost tally_by_reference(const SharedRequest& request, const BankLayout& layout, BankTotals& totals) {
    const std::vector<Wavefront> passes = wavefronts_of(request, layout);
    for (const Wavefront& pass : passes) {
        for (unsigned bank = 0; bank < layout.banks; ++bank) {
            if (pass.rows[bank] == Wavefront::idle) continue;
            ++totals.by_bank[bank];
            ++totals.all;
        }
    }
    return cost_of(passes, request, layout);
}

BankCost tally_stream(const SharedRequest& request, const BankLayout& layout, BankTotals& totals) {
    const unsigned cells = divide_up(request.bytes * lane_count(request.lanes), layout.bank_bytes);
    const unsigned whole = cells / layout.banks;
    for (unsigned bank = 0; bank < layout.banks; ++bank) totals.by_bank[bank] += whole;
    const unsigned first = layout.bank_of(request.addresses[lowest_lane(request.lanes)]);
    for (unsigned cell = whole * layout.banks; cell < cells; ++cell)
        ++totals.by_bank[(first + cell) % layout.banks];
    totals.all += cells;
    const unsigned passes = divide_up(cells, layout.banks);
    return {.wavefronts = passes, .ideal = passes};
}

/// Counting by each lane's first bank is right only if lanes overlap in all their banks or in none.
bool needs_reference_form(const SharedRequest& request, const BankLayout& layout, unsigned span) {
    if ((layout.banks & (span - 1)) != 0) return true;
    if (is_copy(request.route) && layout.row_bytes() != word_bytes) return true;
    if (layout.generation != tesla) return false;
    return request.bytes > word_bytes ||
           (request.access == Access::load && mixes_broadcasts(request, half_warp, layout.bank_bytes));
}

}  // namespace

bool tally_single_pass(const SharedRequest& request, const BankLayout& layout, BankTotals& totals) {
    if (layout.banks != 32 || layout.generation == tesla || request.bytes > word_bytes ||
        request.route == Route::stream)
        return false;
    const auto count = [&](auto /*vector_bytes*/) {
        const std::uint32_t used = banks_of_single_pass(request, layout);
        add_one_pass(used, totals);
        return used != 0;
    };
    return vectorised(std::cref(count));
}

BankCost tally_by_lane(const SharedRequest& request, const BankLayout& layout, BankTotals& totals) {
    if (request.route == Route::stream) return tally_stream(request, layout, totals);
    const unsigned span = std::max(request.bytes >> log2_of(layout.bank_bytes), 1U);
    if (needs_reference_form(request, layout, span)) return tally_by_reference(request, layout, totals);
    const unsigned size = group_size(request, layout);
    const auto count = [&](auto vector_bytes) {
        const Places places = places_of(request, layout);
        return count_leaders(leaders_of<vector_bytes>(request, layout, places, size), places.banks,
                             layout.banks, size, span, totals);
    };
    return vectorised(std::cref(count));
}

LaneMask first_of_each(const Keys& keys, LaneMask lanes) {
    return vectorised([&](auto bytes) {
        return lanes_with_none(lanes, matches<bytes>(keys, lanes_ahead(lanes, warp_size)));
    });
}

bool mixes_broadcasts(const SharedRequest& request, unsigned group_size, unsigned piece_bytes) {
    const LaneMask leaders = vectorised([&](auto bytes) {
        const Keys pieces = for_lanes([&](unsigned lane) { return request.addresses[lane] & -piece_bytes; });
        return lanes_with_none(request.lanes, matches<bytes>(pieces, lanes_ahead(request.lanes, group_size)));
    });
    for (unsigned first = 0; first < warp_size; first += group_size) {
        const LaneMask group = request.lanes & lane_range(first, group_size);
        if ((leaders & group) != group && count_of(leaders & group) > 1) return true;
    }
    return false;
}

}  // namespace slicebank::gpu
