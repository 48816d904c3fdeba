#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "models/gpu/ptx/syntax/source.hpp"

namespace slicebank::gpu::ptx {

struct Location {
    std::string_view path;
    unsigned line = 0;
    /// The call, if this is in an inlined function, and how many calls lead here.
    std::shared_ptr<const Location> inlined_at = nullptr;
    unsigned depth = 0;
};

/// Follows a function's `.loc` directives. Code inlined from the toolkit's or the system's headers is
/// charged to the user's line that called it.
class Locations {
public:
    explicit Locations(const Source& source) : source_(source) {}

    /// Reads a `.loc` from after its name.
    void read(Lexer& lexer);

    /// Of the statement that now follows, which is on that line of the PTX file.
    Location of(unsigned ptx_line) const { return current_.value_or(Location{source_.file_name, ptx_line}); }

private:
    /// File, line and column.
    using Position = std::array<std::uint64_t, 3>;

    Location as_written(const Position& position) const;

    const Source& source_;
    /// Where each position was last charged to.
    std::map<Position, Location> charged_;
    std::optional<Location> current_;
};

}  // namespace slicebank::gpu::ptx
