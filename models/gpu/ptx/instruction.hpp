// One PTX instruction, decoded for the interpreter and the timing model.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "models/gpu/lanes.hpp"
#include "models/gpu/ptx/floats.hpp"
#include "models/gpu/ptx/type.hpp"

namespace slicebank::gpu::ptx {

/// The part of a multiprocessor that an instruction occupies.
enum class Unit : std::uint8_t {
    none,      ///< machine code folds it into its users: ld.param, cvta.to.global, a plain mov
    integer,   ///< add, logic, compare, select, vote, special registers
    shift,     ///< shifts and bit fields
    multiply,  ///< of integers
    float32,   ///< with half precision
    float64,
    conversion,  ///< to, from or between floating types
    special,     ///< reciprocal, root, exponential, sine
    branch,      ///< with calls, barriers and exit
    shuffle,
    tensor,  ///< products of matrices
    memory,
};
constexpr std::size_t unit_count = static_cast<std::size_t>(Unit::memory) + 1;

/// What an engine may take for granted about an instruction, besides `lanewise` and `self_contained`.
enum class Role : std::uint8_t {
    other,       ///< nothing
    reading,     ///< it writes registers, with what is known of the launch and the thread
    clock,       ///< it reads the time
    collective,  ///< it touches only its operands, unless the warp has diverged
    transfer,    ///< a plain ld or st
    update,      ///< a plain atom or red
    branch,      ///< bra
    barrier,     ///< bar.sync
    fence,
    call,
    builtin,  ///< a call of printf, malloc and the like, whose effects cannot be undone
};

/// A scoreboard entry, below the total of `Kernel::registers`.
using Register = std::uint16_t;

struct Operand {
    /// A register of its width, or one of the kernel's constants.
    std::uint32_t index = 0;
    Width width = Width::predicate;
    bool constant = true;
    bool negated = false;
    bool written = false;
    /// As the instruction takes it, which may be narrower than the register.
    Type type = pred;

    bool operator==(const Operand& other) const = default;
};

/// The predicate constant 0 is false.
constexpr Operand always{.negated = true};

/// What an opcode says besides its mnemonic. Each behaviour reads those that apply to it.
struct Modifiers {
    Type type;
    /// Of cvt, set and slct.
    Type source_type;
    Rounding rounding = Rounding::nearest;
    bool flush = false;
    bool saturate = false;
    bool relu = false;
    /// Which of a mnemonic's forms it is: a relation, a mode, a special register.
    std::uint8_t form = 0;
};

/// How machine code carries out an atomic on shared memory.
enum class AtomicForm : std::uint8_t {
    native,  ///< lanes at one word take turns
    merged,  ///< lanes at one word are added up first
    looped,  ///< a load and a compare-and-swap, again for the lanes that lost
};

/// What the PTX promises about an access that meets another thread's.
enum class Strength : std::uint8_t {
    plain,        ///< nothing, unless both are atomics
    is_volatile,  ///< it is made, and in the order of the program
    relaxed,      ///< it is atomic
    ordered,      ///< it also acquires or releases
};

/// What an address was worked out from.
struct Origin {
    /// Generic if that is unknown.
    Space space = Space::generic;
    /// Into `Kernel::shared_variables`. In global memory it only tells arguments and variables apart.
    std::uint16_t number = 0;

    bool operator==(const Origin& other) const = default;
};

/// What a load, store or atomic does with its address, which is operand 0 plus `offset`.
struct Reference {
    std::uint64_t offset = 0;
    /// A cp.async has a second address, which is operand 1 plus this.
    std::uint64_t source_offset = 0;
    Space space = Space::generic;
    Access access = Access::load;
    /// For one lane, over all elements of a vector.
    std::uint8_t bytes = 0;
    /// The address counts from the start of the function's frame.
    bool in_frame = false;
    /// Volatile, acquiring or .cg: not to be served by the first-level cache.
    bool coherent = false;
    /// If not 0, machine code makes one aligned access of that many bytes, for this and its neighbours.
    std::uint8_t fused_bytes = 0;
    /// Each round of a loop moves it on by a little. If ptxas unrolls that loop after all, it may fuse the
    /// rounds.
    bool in_rolled_loop = false;
    AtomicForm atomic_form = AtomicForm::native;
    Route route = Route::lanes;
    Strength strength = Strength::plain;
    /// An exchange or a compare-and-swap.
    bool swaps = false;
    /// It is part of a wmma.load or wmma.store, which the lanes of a warp do together.
    bool of_fragment = false;
    Origin origin = {};

    /// Whether it may reach the same bytes, as far as the text shows. Two arguments are taken to differ.
    bool may_meet(const Reference& other) const {
        const Space own = space == Space::generic ? origin.space : space;
        const Space others = other.space == Space::generic ? other.origin.space : other.space;
        if (own != others) return own == Space::generic || others == Space::generic;
        return origin == other.origin || origin == Origin{} || other.origin == Origin{};
    }
};

/// What one warp asks of its tensor core.
struct TensorWork {
    /// By the types of its factors and sums, which set the rate.
    enum class Kind : std::uint8_t { half, half_to_single, tf32, byte, float64 };
    static constexpr std::size_t kinds = static_cast<std::size_t>(Kind::float64) + 1;

    /// Products that it adds up. Factors narrower than a byte count as the bytes that they fill.
    std::uint32_t products = 0;
    Kind kind = Kind::half;
};

struct Jump {
    /// In instructions, from the branch.
    std::int32_t distance;
    /// Where the lanes that take it wait for their turn: at the target, or at the end of the loop it closes.
    std::uint32_t rank = 0;
    /// It may close a loop that waits for other lanes of the warp.
    bool may_spin = false;
};

/// Some bytes of a frame, or of a kernel's arguments.
struct Slice {
    std::uint32_t offset;
    std::uint32_t bytes;
};

/// One lane's sources, each extended from its type. Those that an instruction lacks are 0.
struct Inputs {
    const Modifiers& how;
    std::uint64_t a;
    std::uint64_t b;
    std::uint64_t c;
    std::uint64_t d;
    /// Which of the instruction's results is asked for.
    unsigned result = 0;
};

struct Execution;
using Behaviour = void (*)(Execution&);
using Formula = std::uint64_t (*)(const Inputs&);

// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing
struct alignas(64) Instruction {
    /// Only instructions on matrices and textures have more.
    static constexpr std::size_t usual_operands = 6;
    static constexpr std::size_t max_operands = 512;
    using Operands = boost::container::small_vector<Operand, usual_operands>;

    Behaviour behaviour = nullptr;
    Operand guard = always;
    /// Diverged lanes run in the order of their instructions' ranks, and so meet again.
    std::uint32_t rank = 0;
    /// Indexes `Kernel::source_lines`.
    std::uint32_t source = 0;
    /// Its place among all the instructions of its kernel.
    std::uint32_t number = 0;
    /// The instructions of the PTX that it counts as: 0 if the back end added it, and more if it removed
    /// some.
    std::uint32_t weight = 1;
    Unit unit = Unit::none;
    Role role = Role::other;
    /// The machine instructions of `unit` that it stands for: 2 for a 64-bit add.
    std::uint8_t steps = 1;
    /// Further dependent machine instructions on the plain ALUs: the refinement of a division.
    std::uint8_t helper_steps = 0;
    /// The operands that it needs from the register file as it issues.
    std::uint8_t register_reads = 0;
    std::uint16_t operand_count = 0;
    std::uint16_t write_count = 0;
    /// It is one machine instruction that keeps its unit, and delays its result, as two do.
    bool half_rate = false;
    bool falls_through = true;
    /// Each lane's results are `formula` of its sources.
    bool lanewise = false;
    /// It reads a word that others may be about to change, or is a fence or a call.
    bool polls = false;
    /// Its guard stands for a branch of the PTX, so it is not counted for a warp that would have skipped it.
    bool predicated = false;
    /// Machine code branches within it, so its warp issues nothing else meanwhile.
    bool holds_warp = false;
    /// Nobody reads what its registers held before, not even the lanes whose guard is false.
    bool spares_nothing = false;
    /// It is not lanewise, yet touches nothing but its operands.
    bool self_contained = false;
    /// Those that it writes, and then those that it reads.
    boost::container::small_vector<Register, 8> registers;
    /// Never fewer than `usual_operands`; those from `operand_count` on are constants.
    Operands operands = Operands(usual_operands);
    Modifiers how;
    Reference reference;
    TensorWork tensor;
    /// The floating-point operations of each lane, in `how.type`. A multiply-add is two.
    std::uint8_t flop = 0;
    /// The rank by which lanes that go on from here have done all that could end other lanes' polling; 0 if
    /// they do no such thing before a barrier.
    std::uint32_t signals_until = 0;
    Formula formula = nullptr;
    /// What `behaviour` runs with the host's rounding turned to `how.rounding`, if it does that.
    Behaviour rounded = nullptr;
    std::vector<Jump> jumps;
    /// Of a call: its results, then its arguments.
    std::vector<Slice> passed;
    /// Of a fused access: the registers of its neighbours that it waits for, though it does not read them.
    std::vector<Operand> awaited;
    /// What else its decoder worked out, in a type that only its behaviour knows.
    std::shared_ptr<const void> plan;

    template <class Plan>
    const Plan& planned() const {
        return *static_cast<const Plan*>(plan.get());
    }

    std::span<Operand> used() { return {operands.data(), operand_count}; }
    std::span<const Operand> used() const { return {operands.data(), operand_count}; }

    /// The machine instructions that it stands for.
    unsigned cost() const { return unit == Unit::none ? 0U : unsigned{steps} + helper_steps; }
    bool is_access() const { return reference.bytes != 0; }
    bool is_load() const { return is_access() && reference.access == Access::load; }
    bool overwrites() const { return guard == always || spares_nothing; }

    /// With its guard. Constants are left out.
    std::span<const Register> reads() const {
        return {registers.data() + write_count, registers.size() - write_count};
    }
    std::span<const Register> writes() const { return {registers.data(), write_count}; }
};

}  // namespace slicebank::gpu::ptx
