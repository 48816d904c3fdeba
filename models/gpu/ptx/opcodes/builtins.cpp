#include "models/gpu/ptx/opcodes/builtins.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <string>

#include <fmt/core.h>

#include "models/core/rounding.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"
#include "models/gpu/ptx/state/block.hpp"

namespace slicebank::gpu::ptx {
namespace {

/// One thread's call. What it passes is counted from its result, if it has one.
struct Caller {
    Execution& execution;
    unsigned lane;

    std::span<std::byte> passed(std::size_t i) const {
        return execution.warp.stack.bytes(lane, execution.instruction.passed[i]);
    }

    std::uint64_t value(std::size_t i) const {
        std::uint64_t bits = 0;
        std::memcpy(&bits, passed(i).data(), passed(i).size());
        return bits;
    }

    void give(std::uint64_t result) const { std::memcpy(passed(0).data(), &result, passed(0).size()); }

    std::string text_at(std::uint64_t address) const {
        const std::span<const std::byte> bytes = readable_at(execution, lane, address, 1);
        const auto* const start = reinterpret_cast<const char*>(bytes.data());
        return {start, strnlen(start, bytes.size())};
    }
};

/// The arguments of a printf, each aligned to its size.
class PrintArguments {
public:
    PrintArguments(const Caller& caller, std::uint64_t address) : caller_(caller), next_(address) {}

    template <class Value>
    Value take() {
        next_ = round_up(next_, sizeof(Value));
        Value value;
        std::memcpy(&value, readable_at(caller_.execution, caller_.lane, next_, sizeof value).data(),
                    sizeof value);
        next_ += sizeof value;
        ++taken_;
        return value;
    }

    std::string take_text() {
        const auto address = take<std::uint64_t>();
        return address == 0 ? "(null)" : caller_.text_at(address);
    }

    unsigned taken() const { return taken_; }

private:
    const Caller& caller_;
    std::uint64_t next_;
    unsigned taken_ = 0;
};

constexpr int max_field = 1 << 15;

template <class Value>
std::string formatted(const std::string& conversion, Value value) {
    std::array<char, 2 * max_field> text;
    const int length = std::snprintf(text.data(), text.size(), conversion.c_str(), value);
    return {text.data(), std::min(static_cast<std::size_t>(std::max(length, 0)), text.size() - 1)};
}

/// Puts the arguments for `*` into a field. A negative precision counts as none.
std::string with_widths(std::string field, PrintArguments& arguments) {
    for (std::size_t star = field.find('*'); star != std::string::npos; star = field.find('*')) {
        const int width = std::clamp(arguments.take<std::int32_t>(), -max_field, max_field);
        if (width < 0 && field[star - 1] == '.') {
            field.erase(star - 1, 2);
        } else {
            field.replace(star, 1, std::to_string(width));
        }
    }
    return field;
}

/// `field` runs from the percent sign to before the length, such as "%-8.3".
std::string converted(const std::string& field, std::string_view length, char letter,
                      PrintArguments& arguments) {
    const auto is_one_of = [&](std::string_view letters) {
        return letters.find(letter) != std::string_view::npos;
    };
    if (is_one_of("fFeEgGaA")) return formatted(field + letter, arguments.take<double>());
    if (letter == 's') return formatted(field + letter, arguments.take_text().c_str());
    if (letter == 'p')
        return formatted(field + letter, std::bit_cast<void*>(arguments.take<std::uint64_t>()));
    if (letter == 'c') return formatted(field + letter, arguments.take<std::int32_t>());
    if (!is_one_of("diouxX")) return letter == '%' ? "%" : fmt::format("{}{}{}", field, length, letter);
    if (length.find_first_of("lzjt") != std::string_view::npos)
        return formatted(fmt::format("{}l{}", field, letter), arguments.take<std::int64_t>());
    return formatted(fmt::format("{}{}{}", field, length.substr(0, 2), letter),
                     arguments.take<std::int32_t>());
}

void print(const Caller& caller) {
    const std::string format = caller.text_at(caller.value(1));
    PrintArguments arguments(caller, caller.value(2));
    std::string text;
    for (std::size_t at = 0; at < format.size(); ++at) {
        const std::size_t length =
            format[at] == '%' ? format.find_first_not_of("-+ #0123456789.*", at + 1) : std::string::npos;
        const std::size_t letter = format.find_first_not_of("hlzjt", length);
        if (letter == std::string::npos) {
            text += format[at];
            continue;
        }
        text += converted(with_widths(format.substr(at, length - at), arguments),
                          format.substr(length, letter - length), format[letter], arguments);
        at = letter;
    }
    if (const Launch& launch = caller.execution.warp.block.launch; launch.print) launch.print(text);
    caller.give(arguments.taken());
}

void fail_assertion(const Caller& caller) {
    caller.execution.fail(Diagnostic::Kind::assertion, caller.lane,
                          fmt::format("fails the assertion `{}`", caller.text_at(caller.value(0))));
}

void allocate(const Caller& caller) {
    Block& block = caller.execution.warp.block;
    const std::uint64_t address = block.memory.allocate_on_heap(caller.value(1));
    if (block.watcher && address != 0)
        block.watcher->allocate(caller.execution, caller.lane, address, caller.value(1));
    caller.give(address);
}

void release(const Caller& caller) {
    const std::uint64_t address = caller.value(0);
    GlobalMemory& memory = caller.execution.warp.block.memory;
    if (const auto& watcher = caller.execution.warp.block.watcher) watcher->release(address);
    if (address == 0 || memory.release_on_heap(address)) return;
    caller.execution.fail(Diagnostic::Kind::address, caller.lane,
                          fmt::format("frees {:#x}, which {}", address,
                                      memory.freed_at(address) ? "has been freed" : "malloc did not give"));
}

template <void (*function)(const Caller&)>
void in_turn(Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) { function({execution, lane}); });
}

struct Builtin {
    std::string_view name;
    /// The bytes of its result and of each parameter.
    std::string_view sizes;
    Behaviour behaviour;
};

constexpr auto builtins = std::to_array<Builtin>({
    {"vprintf", "488", in_turn<print>},
    {"__assertfail", "88488", in_turn<fail_assertion>},
    {"malloc", "88", in_turn<allocate>},
    {"free", "8", in_turn<release>},
});

}  // namespace

std::optional<Behaviour> find_builtin(std::string_view name, std::span<const Slice> passed) {
    const auto* found = std::ranges::find(builtins, name, &Builtin::name);
    const auto fits = [](char size, const Slice& slice) {
        return static_cast<unsigned>(size - '0') == slice.bytes;
    };
    if (found == builtins.end() || !std::ranges::equal(found->sizes, passed, fits)) return std::nullopt;
    return found->behaviour;
}

}  // namespace slicebank::gpu::ptx
