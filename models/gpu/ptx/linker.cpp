#include "models/gpu/ptx/linker.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include <boost/core/demangle.hpp>
#include <fmt/core.h>

#include "models/core/error.hpp"
#include "models/core/rounding.hpp"
#include "models/gpu/ptx/machine/back_end.hpp"
#include "models/gpu/ptx/opcodes/opcodes.hpp"
#include "models/gpu/ptx/origins.hpp"
#include "models/gpu/ptx/packing.hpp"
#include "models/gpu/ptx/spinning.hpp"
#include "models/gpu/ptx/state/stack.hpp"
#include "models/gpu/ptx/tensor/tensor.hpp"

namespace slicebank::gpu::ptx {
namespace {

constexpr std::uint64_t max_shared_bytes = 16U << 20U;
constexpr std::uint64_t max_parameter_bytes = 32'764;
constexpr std::uint32_t frame_alignment = 16;
constexpr std::uint32_t return_address_bytes = 8;

/// Gives variables consecutive places.
class Layout {
public:
    Layout(const Source& source, std::string_view what, std::uint64_t limit, std::uint32_t start = 0)
        : source_(source), what_(what), limit_(limit), end_(start) {}

    Slice add(const Variable& variable) {
        const std::uint64_t offset = aligned_end(variable.alignment);
        end_ = offset + variable.bytes;
        if (end_ > limit_)
            fail_at(source_.file_name, variable.line, fmt::format("{} exceed {} bytes", what_, limit_));
        return {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(variable.bytes)};
    }

    std::uint32_t aligned_end(std::uint64_t alignment) const {
        return static_cast<std::uint32_t>(round_up(end_, alignment));
    }

private:
    const Source& source_;
    std::string_view what_;
    std::uint64_t limit_;
    std::uint64_t end_;
};

/// A kernel's name as its source has it, without its parameters.
std::string readable(std::string_view mangled) {
    // Relocatable code puts its file's name before that of a static kernel.
    const std::size_t start = mangled.starts_with("__nv_static_") ? mangled.find("__Z") + 1 : 0;
    std::string name(mangled.substr(start));
    if (name.starts_with("_Z")) name = boost::core::demangle(name.c_str());
    for (std::size_t depth = 0, end = name.size(); name.ends_with(')') && end-- > 0;) {
        if (name[end] == ')') ++depth;
        if (name[end] != '(' || --depth != 0) continue;
        name.resize(end);
        break;
    }
    return name.starts_with("void ") ? name.substr(name.find(' ') + 1) : name;
}

SharedVariable shared_variable(const Variable& variable, std::uint32_t offset) {
    std::string symbol = readable(variable.name);
    std::string name = symbol.substr(symbol.rfind(':') + 1);
    return {std::move(symbol), std::move(name), offset, static_cast<std::uint32_t>(variable.bytes),
            static_cast<std::uint32_t>(variable.alignment)};
}

bool calls_through_pointer(const Statement& statement) {
    return statement.mnemonic() == "call" &&
           std::ranges::any_of(statement.arguments, [](const Argument& each) {
               return each.shape == Argument::Shape::single && each.terms[0].kind == Term::Kind::reg;
           });
}

/// The names that a body uses but does not declare.
std::set<std::string_view> outer_names(const Body& body) {
    std::set<std::string_view> names;
    for (const Statement& statement : body.statements) {
        for (const Argument& argument : statement.arguments) {
            for (const Term& term : argument.terms) {
                if (term.kind == Term::Kind::name) names.insert(term.name);
            }
        }
    }
    return names;
}

class Linker {
public:
    Linker(const Source& source, const Definitions& definitions, const Target& target)
        : source_(source), definitions_(definitions), target_(target) {}

    Kernel link(const Function& entry) && {
        Kernel& kernel = linkage_.kernel;
        kernel = {
            .name = readable(entry.name), .max_threads = entry.max_threads, .min_blocks = entry.min_blocks};
        if (entry.cluster_blocks > 1) {
            fail_at(source_.file_name, entry.body_line,
                    fmt::format("kernel {} has clusters of {} blocks; only those of one block are supported",
                                in_quotes(kernel.name), entry.cluster_blocks));
        }
        linkage_.capability = target_.card();
        gather(entry);
        place_static_shared();
        kernel.routines.resize(parts_.size());
        for (std::size_t i = 0; i < parts_.size(); ++i) place_variables(parts_[i], kernel.routines[i]);
        place_dynamic_shared();

        // Callees rank lowest, so lanes finish a call before those that skipped it go on.
        std::vector<std::uint32_t> order = reverse_postorder(callees_);
        std::ranges::reverse(order);
        for (const std::uint32_t i : order) decode(parts_[i], kernel.routines[i]);
        for (Routine& routine : kernel.routines) {
            for (Instruction& instruction : routine.instructions)
                instruction.number = kernel.instruction_count++;
        }
        return std::move(kernel);
    }

private:
    struct SharedUse {
        const Variable* variable;
        std::size_t part;
    };

    void gather(const Function& entry) {
        parts_.push_back({&source_, &entry});
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            parts_[i].body = parse_body(*parts_[i].source, *parts_[i].function);
            split_fragment_accesses(parts_[i].body, parts_[i].source->file_name);
            callees_.emplace_back();
            for (const std::string_view name : outer_names(parts_[i].body)) resolve(name, i);
            if (std::ranges::any_of(parts_[i].body.statements, calls_through_pointer)) add_all_callees(i);
        }
    }

    void resolve(std::string_view name, std::size_t part) {
        if (name.starts_with("%reserved_smem_offset")) linkage_.kernel.reserved_bytes = reserved_shared_bytes;
        const auto& known = definitions_.at(parts_[part].source);
        const auto found = known.find(name);
        if (found == known.end()) return;
        const auto& [source, address] = found->second;
        if (address) {
            parts_[part].symbols[name] = {Space::global, *address};
            add_callee(name, found->second, part);
        } else if (const auto shared = source->variables.find(name); shared != source->variables.end()) {
            (shared->second.bytes == 0 ? dynamic_shared_ : static_shared_).push_back({&shared->second, part});
        }
    }

    /// A pointer may lead to any function of the program.
    void add_all_callees(std::size_t caller) {
        std::vector<std::pair<std::string_view, Definition>> all;
        for (const auto& [source, known] : definitions_) all.insert(all.end(), known.begin(), known.end());
        // The host's pointers to the files are in no fixed order.
        std::ranges::sort(all, {}, [](const auto& each) { return each.second.address; });
        for (const auto& [name, definition] : all) add_callee(name, definition, caller);
    }

    void add_callee(std::string_view name, const Definition& definition, std::size_t caller) {
        const auto found = definition.source->functions.find(name);
        if (found == definition.source->functions.end() || !definition.address) return;
        const auto [number, is_new] = numbers_.try_emplace(&found->second, parts_.size());
        if (is_new) parts_.push_back({definition.source, &found->second});
        callees_[caller].push_back(number->second);
    }

    std::uint32_t place_shared(const Variable& variable) {
        const std::uint32_t offset = shared_.add(variable).offset;
        if (variable.bytes != 0)
            linkage_.kernel.shared_variables.push_back(shared_variable(variable, offset));
        return offset;
    }

    void place_static_shared() {
        shared_.add({.bytes = linkage_.kernel.reserved_bytes});
        std::ranges::stable_sort(static_shared_, {}, [](const SharedUse& use) {
            return std::pair(use.variable->line, use.variable->name);
        });
        std::map<const Variable*, std::uint32_t> offsets;
        for (const auto& [variable, part] : static_shared_) {
            if (!offsets.contains(variable)) offsets[variable] = place_shared(*variable);
            parts_[part].symbols[variable->name] = {Space::shared, offsets[variable]};
        }
    }

    void place_variables(Part& part, Routine& routine) {
        const Function& function = *part.function;
        Layout frame(*part.source, "a function's local variables", Stack::max_bytes);
        Layout arguments(source_, "a kernel's parameters", max_parameter_bytes);
        const std::size_t passed = function.results.size() + function.parameters.size();
        for (const Variable& variable : part.body.variables) {
            const bool is_passed = part.places.size() < passed;
            if (variable.space == Space::shared) {
                part.places.push_back({Space::shared, place_shared(variable)});
            } else if (is_passed && function.is_kernel) {
                part.places.push_back(
                    {Space::param, linkage_.kernel.parameters.emplace_back(arguments.add(variable)).offset});
            } else {
                const Slice slice = frame.add(variable);
                part.places.push_back({Space::local, slice.offset});
                if (is_passed) routine.passed.push_back(slice);
                if (variable.space == Space::local) routine.stack_bytes += slice.bytes;
            }
        }
        routine.address = definitions_.at(part.source).at(function.name).address.value_or(0);
        routine.stack_bytes += return_address_bytes;
        linkage_.kernel.stack_bytes += routine.stack_bytes;
        routine.results = function.results.size();
        routine.frame_bytes = frame.aligned_end(frame_alignment);
    }

    void place_dynamic_shared() {
        std::uint64_t alignment = 1;
        for (const SharedUse& use : dynamic_shared_) alignment = std::max(alignment, use.variable->alignment);
        const std::uint32_t start = linkage_.kernel.static_shared_bytes = shared_.aligned_end(alignment);
        for (const auto& [variable, part] : dynamic_shared_)
            parts_[part].symbols[variable->name] = {Space::shared, start};
        if (!dynamic_shared_.empty())
            linkage_.kernel.shared_variables.push_back(
                shared_variable(*dynamic_shared_.front().variable, start));
    }

    void decode(Part& part, Routine& routine) {
        Kernel& kernel = linkage_.kernel;
        routine.instructions.reserve(part.body.statements.size());
        for (const Statement& statement : part.body.statements) {
            routine.instructions.push_back(ptx::decode(statement, part, linkage_));
            routine.instructions.back().source = number_of(statement.location);
        }
        trace_origins(routine.instructions, part, kernel);
        make_machine_code(routine, part, linkage_, *parts_.front().function, target_);
        const std::vector<BasicBlock> blocks = rank_instructions(routine.instructions, next_rank_);
        find_spinning_loops(routine.instructions, part.body.registers.size());
        find_signals(routine.instructions, blocks, !part.function->is_kernel);
        pack_registers(routine, blocks, part.body.registers);
        for (const Width width : {Width::predicate, Width::word, Width::wide})
            kernel.registers[width] = std::max(kernel.registers[width], routine.registers[width]);
        constexpr std::uint32_t max_registers = 16'384;
        static_assert(max_registers <= std::numeric_limits<Register>::max());
        if (kernel.registers.total() > max_registers) {
            fail_at(part.source->file_name, part.function->body_line,
                    fmt::format("a function may keep at most {} values at once", max_registers));
        }
    }

    // NOLINTNEXTLINE(misc-no-recursion): a chain of calls is short
    std::uint32_t number_of(const Location& location) {
        const auto call = location.inlined_at ? std::optional(number_of(*location.inlined_at)) : std::nullopt;
        const std::string_view path = location.path;
        std::vector<SourceLine>& lines = linkage_.kernel.source_lines;
        const auto [entry, is_new] = line_numbers_.try_emplace({location.line, call, path}, lines.size());
        if (is_new)
            lines.push_back(
                {std::string(path.substr(path.rfind('/') + 1)), location.line, std::string(path), call});
        return entry->second;
    }

    Linkage linkage_;
    const Source& source_;
    const Definitions& definitions_;
    const Target& target_;
    /// The kernel, then its functions.
    std::vector<Part> parts_;
    Graph callees_;
    std::map<const Function*, std::uint32_t> numbers_;
    Layout shared_{source_, "a kernel's shared variables", max_shared_bytes};
    /// Those declared outside functions, and where they are used.
    std::vector<SharedUse> static_shared_;
    std::vector<SharedUse> dynamic_shared_;
    std::map<std::tuple<unsigned, std::optional<std::uint32_t>, std::string_view>, std::uint32_t>
        line_numbers_;
    std::uint32_t next_rank_ = 0;
};

}  // namespace

Kernel link(const Source& source, const Function& entry, const Definitions& definitions,
            const Target& target) {
    return Linker(source, definitions, target).link(entry);
}

}  // namespace slicebank::gpu::ptx
