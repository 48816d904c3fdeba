#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/core/error.hpp"
#include "models/gpu/ptx/kernel.hpp"

namespace slicebank::gpu::ptx {

class Inspector;

struct Dim3 {
    unsigned x = 1;
    unsigned y = 1;
    unsigned z = 1;

    std::uint64_t size() const { return std::uint64_t{x} * y * z; }

    /// The coordinates of an index into this shape, x first.
    Dim3 place_of(std::uint64_t index) const {
        return {static_cast<unsigned>(index % x), static_cast<unsigned>(index / x % y),
                static_cast<unsigned>(index / x / y)};
    }
};

/// Something that one thread did wrong, or that the model may have got wrong for it.
struct Diagnostic {
    enum class Kind : std::uint8_t {
        address,
        alignment,
        deadlock,
        trap,
        assertion,
        stack,
        unwritten,
        endless,
        divergence,
        clock
    };

    Kind kind;
    std::string kernel;
    Dim3 block;
    Dim3 thread;
    SourceLine line;
    /// What the thread does, such as "reads 4 bytes at ...".
    std::string description;

    std::string message() const;
};

/// A diagnostic that ends a launch.
class Fault : public Error {
public:
    explicit Fault(Diagnostic cause) : Error(cause.message()), diagnostic(std::move(cause)) {}

    Diagnostic diagnostic;
};

struct Launch {
    const Kernel* kernel;
    Dim3 grid;
    Dim3 block;
    std::uint32_t dynamic_shared_bytes = 0;
    /// Laid out as `Kernel::parameters` says.
    std::vector<std::byte> arguments;
    /// Takes what the kernel prints.
    std::function<void(std::string_view)> print;
    /// If set, it is told of all that is no fault, such as reads of shared words that nobody wrote.
    std::function<void(const Diagnostic&)> warn;
    /// The address through which a cooperative launch synchronises its grid.
    std::uint64_t grid_workspace = 0;
    /// cudaLimitStackSize: a thread's room for recursion.
    std::uint64_t stack_bytes = 512U << 10U;
    /// It ends with a Fault if it is still running after that many cycles.
    std::uint64_t cycle_limit = ~std::uint64_t{0};
    /// The cycles of earlier launches that its engine has not clocked. A kernel's clock includes them.
    std::uint64_t clock_offset = 0;
    /// If set, it watches the blocks, and outlives the launch.
    Inspector* inspector = nullptr;
};

}  // namespace slicebank::gpu::ptx
