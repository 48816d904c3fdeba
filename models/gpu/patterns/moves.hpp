// Between a warp's registers and the bytes of a pattern, whose first lane is at `first`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "models/gpu/patterns/pattern.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"
#include "models/gpu/ptx/semantics/atomics.hpp"

namespace slicebank::gpu::patterns {

struct Places {
    std::byte* first;
    const ptx::Row<std::int32_t>& offsets;
    LaneMask lanes;
    Pattern::Shape shape;
};

template <class Element, class Word>
void gather(ptx::Row<Word>& row, const Places& from) {
    constexpr unsigned half = Pattern::half;
    const std::byte* const first = from.first;
    if (from.shape == Pattern::Shape::scattered) {
        return ptx::for_lanes(from.lanes, [&](unsigned lane) {
            row[lane] = static_cast<Word>(0 + ptx::element_at<Element>(first + from.offsets[lane]));
        });
    }
    const std::array starts{first, first + from.offsets[half]};
    for (unsigned side = 0; side < 2; ++side) {
        Word* const target = &row[std::size_t{side} * half];
        if (from.shape == Pattern::Shape::consecutive && sizeof(Element) == sizeof(Word)) {
            std::memcpy(target, starts[side], half * sizeof(Word));
            continue;
        }
        std::array<Word, half> words;
        if (from.shape == Pattern::Shape::uniform) {
            words.fill(static_cast<Word>(0 + ptx::element_at<Element>(starts[side])));
        } else {
#pragma GCC unroll 8  // only once it is vectorised
            for (unsigned i = 0; i < half; ++i)
                words[i] =
                    static_cast<Word>(0 + ptx::element_at<Element>(starts[side] + i * sizeof(Element)));
        }
        std::memcpy(target, words.data(), sizeof words);
    }
}

template <class Element, class Word>
void scatter(const ptx::Row<Word>& row, const Places& to) {
    constexpr unsigned half = Pattern::half;
    std::byte* const first = to.first;
    if (to.shape != Pattern::Shape::consecutive) {
        return ptx::for_lanes(to.lanes, [&](unsigned lane) {
            const auto element = static_cast<Element>(row[lane]);
            std::memcpy(first + to.offsets[lane], &element, sizeof element);
        });
    }
    for (unsigned lane = 0; lane < warp_size; lane += half) {
        std::array<Element, half> elements;
#pragma GCC unroll 8
        for (unsigned i = 0; i < half; ++i) elements[i] = static_cast<Element>(row[lane + i]);
        std::memcpy(first + to.offsets[lane], elements.data(), sizeof elements);
    }
}

inline void load(ptx::Registers& registers, const ptx::Operand& target, ptx::Type type, const Places& from) {
    if (type.bytes() == 8) return gather<std::uint64_t>(registers.row<std::uint64_t>(target), from);
    ptx::Row<std::uint32_t> narrow;
    const bool widens = target.width == ptx::Width::wide;
    ptx::Row<std::uint32_t>& row = widens ? narrow : registers.row<std::uint32_t>(target);
    if (widens) narrow = {};
    if (type.bytes() == 4) {
        gather<std::uint32_t>(row, from);
    } else if (type.bytes() == 2) {
        type.is_signed() ? gather<std::int16_t>(row, from) : gather<std::uint16_t>(row, from);
    } else {
        type.is_signed() ? gather<std::int8_t>(row, from) : gather<std::uint8_t>(row, from);
    }
    if (!widens) return;
    const std::uint64_t sign = type.is_signed() ? 1U << 31U : 0;
    ptx::Row<std::uint64_t> wide;
    for (unsigned lane = 0; lane < warp_size; ++lane) wide[lane] = (narrow[lane] ^ sign) - sign;
    registers.write(target, wide, from.lanes);
}

inline void store(const ptx::Registers& registers, const ptx::Operand& source, ptx::Type type,
                  const Places& to) {
    if (type.bytes() == 8) return scatter<std::uint64_t>(registers.read<std::uint64_t>(source), to);
    ptx::Row<std::uint32_t> narrow;
    const bool narrows = source.width == ptx::Width::wide;
    if (narrows) {
        const ptx::Row<std::uint64_t>& wide = registers.read<std::uint64_t>(source);
        for (unsigned lane = 0; lane < warp_size; ++lane)
            narrow[lane] = static_cast<std::uint32_t>(wide[lane]);
    }
    const ptx::Row<std::uint32_t>& row = narrows ? narrow : registers.read<std::uint32_t>(source);
    switch (type.bytes()) {
        case 4: return scatter<std::uint32_t>(row, to);
        case 2: return scatter<std::uint16_t>(row, to);
        default: return scatter<std::uint8_t>(row, to);
    }
}

/// Of an ld or st, as most do.
inline bool moves_one_word(const ptx::Instruction& instruction) {
    return instruction.operand_count == 2 && instruction.reference.bytes == 4 &&
           instruction.operands[1].width == ptx::Width::word;
}

/// All values of an ld or st.
inline void transfer(ptx::Registers& registers, const ptx::Instruction& instruction, Places places) {
    if (moves_one_word(instruction)) {
        const ptx::Operand& value = instruction.operands[1];
        return instruction.reference.access == Access::load
                   ? gather<std::uint32_t>(registers.row<std::uint32_t>(value), places)
                   : scatter<std::uint32_t>(registers.read<std::uint32_t>(value), places);
    }
    const ptx::Type type = instruction.how.type;
    const unsigned count = instruction.operand_count;
    if (count > 2 && places.shape == Pattern::Shape::consecutive) places.shape = Pattern::Shape::scattered;
    for (unsigned i = 1; i < count; ++i, places.first += type.bytes()) {
        if (instruction.reference.access == Access::load) {
            load(registers, instruction.operands[i], type, places);
        } else {
            store(registers, instruction.operands[i], type, places);
        }
    }
}

[[gnu::noinline]] inline void update(ptx::Registers& registers, const ptx::Instruction& instruction,
                                     const Places& places, bool is_global) {
    const auto place_of = [&](unsigned lane) { return places.first + places.offsets[lane]; };
    switch (instruction.reference.bytes) {
        case 2:
            return ptx::update_lanes<std::uint16_t>(registers, instruction, places.lanes, is_global,
                                                    place_of);
        case 4:
            return ptx::update_lanes<std::uint32_t>(registers, instruction, places.lanes, is_global,
                                                    place_of);
        default:
            return ptx::update_lanes<std::uint64_t>(registers, instruction, places.lanes, is_global,
                                                    place_of);
    }
}

}  // namespace slicebank::gpu::patterns
