// PTX knows only a shared array's size. Its type and its shape are read from the source.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/gpu/ptx/kernel.hpp"

namespace slicebank::banks {

struct Declaration {
    unsigned line = 0;
    /// The whole statement on one line, in three parts: the middle one is what the last brackets hold.
    std::string head;
    std::string last_extent;
    std::string tail;
    /// 0 where the source does not tell. What it tells agrees with the size that the PTX gives.
    std::uint32_t element_bytes = 0;
    std::vector<std::uint32_t> extents;

    std::string text() const { return head + last_extent + tail; }
};

struct SourceText {
    std::string own;
    /// Of the headers that it includes from its own project.
    std::string included;
};

/// Empty if the file cannot be read.
SourceText read_with_headers(const std::filesystem::path& path);

/// Of `variable`, in a file of which the kernel has code from `lines`. Nothing if the file has none, or hides
/// it in a macro.
std::optional<Declaration> find_declaration(const SourceText& text, const gpu::ptx::SharedVariable& variable,
                                            const std::set<unsigned>& lines);

}  // namespace slicebank::banks
