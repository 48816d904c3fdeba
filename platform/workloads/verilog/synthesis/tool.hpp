// Running Yosys, Verilator and what they make.
//
// Their scripts and command lines cannot hold just any name. So a tool sees a cache entry at the fixed path
// `workshop`, and the sources as copies and links in it. Its result then depends on no user's path either.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platform/workloads/verilog/synthesis/cache.hpp"
#include "platform/workloads/verilog/synthesis/sources.hpp"

namespace slicebank::verilog {

constexpr std::string_view workshop = "/dev/fd/9";
constexpr unsigned most_tool_gigabytes = 16;

/// A file with no name, for a tool's input or output.
class MemoryFile {
public:
    MemoryFile();

    int number() const { return descriptor_.number(); }
    std::size_t size() const;
    void append(std::span<const std::byte> bytes) const;
    /// Fills `bytes` from that offset on.
    void read(std::span<std::byte> bytes, std::size_t offset = 0) const;

private:
    Descriptor descriptor_;
};

struct Tool {
    /// Nothing if it is not on the PATH.
    static std::optional<Tool> find(const std::string& name, std::uint64_t cpu_seconds);

    struct Outcome {
        bool succeeded;
        /// Its standard output and error.
        std::string log;
    };

    /// In the working folder, and with no shell. `data` is its standard input, and may be written too. Throws
    /// an Error if it runs into the limit of time or memory.
    Outcome run(const CacheEntry& entry, std::vector<std::string> arguments,
                const MemoryFile* data = nullptr) const;

    std::filesystem::path program;
    std::uint64_t cpu_seconds;
};

/// Puts the sources into an entry, and returns the names of the copies in the workshop: the macros' first,
/// and then one for each file. That ends in ".sv" for SystemVerilog.
std::vector<std::string> stage(const CacheEntry& entry, const Sources& sources, bool all_systemverilog);

/// Where a tool finds one of `Sources::folders`.
std::string staged_folder(std::size_t index);

/// A tool's text, with the user's names for the staged files.
std::string unstaged(std::string_view text, const Sources& sources);

}  // namespace slicebank::verilog
