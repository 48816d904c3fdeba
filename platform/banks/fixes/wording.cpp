#include "platform/banks/fixes/wording.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "platform/banks/expression.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::banks {
namespace {

using Index = Layout::Index;

std::string elements(std::uint32_t count) {
    return fmt::format("{} element{}", count, count == 1 ? "" : "s");
}

std::string scaled(const std::string& value, char sign, std::uint32_t by) {
    return by == 1 ? value : fmt::format("{} {} {}", value, sign, by);
}

/// Of `column`, in the forms from which nvcc can best tell that neighbours stay together.
std::string index_expression(const Layout& layout, const std::string& column) {
    if (layout.gaps.size() == 1) {
        const auto [every, free] = layout.gaps[0];
        return fmt::format("{0} / {1} * {2} + {0} % {1}", column, every, every + free);
    }
    std::string text = column;
    for (const auto& [every, free] : layout.gaps)
        text += " + " + scaled(scaled(column, '/', every), '*', free);
    if (layout.xors.empty()) return text;

    const std::uint32_t unit = std::ranges::min_element(layout.xors, {}, &Layout::Xor::unit)->unit;
    if (unit > 1) text = fmt::format("({} / {})", column, unit);
    for (const Layout::Xor& term : layout.xors) {
        const std::string index = term.index == Index::column ? column : term.index == Index::row ? "r" : "p";
        const std::string bits = scaled(scaled(index, '/', term.divisor), '%', term.modulus);
        text += fmt::format(" ^ ({})", scaled(bits, '*', term.unit / unit));
    }
    return unit == 1 ? text : fmt::format("({0}) * {1} + {2} % {1}", text, unit, column);
}

std::string longer(const Declaration& declaration, std::uint32_t more) {
    const std::string& extent = declaration.last_extent;
    if (const std::optional<std::int64_t> number = literal(extent))
        return fmt::format("{}{}{}", declaration.head, *number + more, declaration.tail);
    const bool binds_loosely = extent.find_first_of("<>?&|^") != std::string::npos;
    return fmt::format("{}{} + {}{}", declaration.head, binds_loosely ? "(" + extent + ")" : extent, more,
                       declaration.tail);
}

std::string on_launching_with(std::uint32_t extra_bytes) {
    return fmt::format("// Launch with {} more bytes of dynamic shared memory.", extra_bytes);
}

std::string what_to_do(const Shape& shape, const Layout& layout) {
    if (layout.reads(Index::plane)) return "XOR the column with bits of the array's indices.";
    if (!layout.xors.empty()) {
        return layout.is_transparent() ? "XOR the column with bits of the row."
                                       : "XOR the index with higher bits of itself.";
    }
    if (layout.gaps.empty())
        return fmt::format("Lengthen the rows from {} to {}.", shape.columns, elements(layout.pitch(shape)));
    const auto [every, free] = layout.gaps[0];
    const std::string first = fmt::format("Leave {} free after every {}", elements(free), every);
    if (layout.gaps.size() > 1)
        return fmt::format("{}, and {} after every {}.", first, layout.gaps[1].elements,
                           layout.gaps[1].every);
    return shape.rows > 1 ? first + "."
                          : fmt::format("{0}: rows of {1} become rows of {2}.", first, every, every + free);
}

/// Defines the function that gives each element its new place, and says where it is to be called.
std::string index_code(const Subject& subject, const Shape& shape, const Layout& layout, Fix& fix) {
    const bool has_rows = shape.rows > 1;
    const std::string column = has_rows ? "c" : "i";
    std::vector<std::string> arguments;
    if (layout.reads(Index::plane)) arguments.emplace_back("p");
    if (layout.reads(Index::row)) arguments.emplace_back("r");
    arguments.push_back(column);
    fix.function =
        fmt::format("__device__ inline unsigned {}_at(unsigned {}) {{\n    return {};\n}}", subject.name,
                    fmt::join(arguments, ", unsigned "), index_expression(layout, column));
    const std::string call = fmt::format("{}_at({})", subject.name, fmt::join(arguments, ", "));
    if (!subject.declaration)
        return fmt::format("{}\n// Element i of {} moves to {}.\n", fix.function, subject.name, call);
    const bool has_plane = layout.reads(Index::plane);
    const bool has_more = subject.declaration->extents.size() > (has_plane ? 3U : 2U);
    const std::string row = fmt::format("{}{}{}{}", subject.name, has_more ? "[...]" : "",
                                        has_plane ? "[p]" : "", has_rows ? "[r]" : "");
    return fmt::format("{0}\n// Everywhere, {1}[{2}] becomes {1}[{3}].\n", fix.function, row, column, call);
}

/// What the code takes for granted.
std::string premises(const Subject& subject, const Problem& problem, const Layout& layout) {
    const Shape& shape = problem.shape;
    std::string text;
    if (subject.has_guessed_rows) {
        text += fmt::format(" This holds if {} is {}, as the addresses suggest.",
                            subject.declaration.value().last_extent, shape.columns);
    }
    if (shape.rows == 1 && (subject.is_dynamic || !subject.declaration)) {
        text += fmt::format(
            " Elements have {} byte{}, and count from the start of {}, also behind other pointers.",
            shape.element_bytes, shape.element_bytes == 1 ? "" : "s", subject.name);
    }
    if (subject.declaration && layout.reads(Index::row)) {
        const std::vector<std::uint32_t>& extents = subject.declaration->extents;
        if (extents.size() > 2 && extents[extents.size() - 2] == 0)
            text += " Here r counts the rows of the whole array, through all indices but the last.";
    }
    if (!problem.fragment_strides.empty()) text += " Give wmma the new length as its stride.";
    return text;
}

/// A count that rests on what the compiler will do comes with the count if it does the other.
std::string on_fusion(const Problem& problem, const Solution& solution) {
    if (solution.fusion == Fusion::lost && !solution.splits) return "";
    const bool is_kept = solution.fusion == Fusion::kept;
    const Solution other = try_layout(problem, solution.layout, is_kept ? Fusion::lost : Fusion::kept);
    const auto whole = [](double count) { return with_separators(static_cast<std::uint64_t>(count)); };
    if (is_kept) {
        return fmt::format(
            " The compiler fuses neighbouring accesses today, and may then stop, so write them with a vector "
            "type such as float4. Apart, they would take {} wavefronts, {} of them excessive.",
            whole(other.total.all), whole(other.total.excessive));
    }
    const std::string text = " Neighbouring accesses that the compiler fuses today are counted apart.";
    return other.total.excessive == solution.total.excessive
               ? text
               : fmt::format("{} If it still fuses them, {} remain.", text, whole(other.total.excessive));
}

}  // namespace

Fix put_in_words(const Subject& subject, const Problem& problem, FixKind kind, const Solution& solution) {
    const Shape& shape = problem.shape;
    const Layout& layout = solution.layout;
    Fix fix{.kind = kind == FixKind::pad ? "pad" : "swizzle",
            .summary =
                what_to_do(shape, layout) + premises(subject, problem, layout) + on_fusion(problem, solution),
            .extra_bytes = layout.extra_bytes(shape)};
    if (!layout.gaps.empty() || !layout.xors.empty()) fix.text = index_code(subject, shape, layout, fix);
    if (solution.fusion == Fusion::kept)
        fix.text += "// Access neighbouring elements as one vector, at the index of the first.\n";
    if (fix.extra_bytes != 0) {
        const bool is_declared = subject.declaration && !subject.declaration->last_extent.empty();
        if (is_declared) {
            const std::uint32_t pitch = layout.pitch(shape);
            fix.declaration = longer(*subject.declaration, pitch - shape.columns);
            if (!fix.text.empty()) fix.text += "// The declaration becomes:\n";
            fix.text += fix.declaration + (shape.rows > 1 ? fmt::format("  // rows of {}\n", pitch) : "\n");
        }
        if (subject.is_dynamic) {
            fix.text += on_launching_with(fix.extra_bytes) + "\n";
        } else if (!is_declared) {
            fix.text += fmt::format("// {} needs {} more bytes.\n", subject.name, fix.extra_bytes);
        }
    }
    fix.text.pop_back();
    return fix;
}

Fix put_in_words(const Subject& subject, const Shape& shape, const LongerElements& grown) {
    const std::uint32_t member = grown.member_bytes;
    Fix fix{.kind = "pad",
            .summary = fmt::format("Lengthen each element from {} to {} bytes. Its type must be a struct "
                                   "that is aligned to at most {} bytes.",
                                   shape.element_bytes, shape.element_bytes + member, member),
            .text = fmt::format("// The elements of {} get one more member:\nchar unused[{}];", subject.name,
                                member),
            .extra_bytes = shape.columns * shape.rows * member};
    if (subject.is_dynamic) fix.text.append("\n").append(on_launching_with(fix.extra_bytes));
    return fix;
}

}  // namespace slicebank::banks
