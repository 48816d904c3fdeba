// From Verilog, or a netlist in JSON, to the cells of the 7 series. See docs/verilog.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "platform/workloads/verilog/synthesis/cache.hpp"
#include "platform/workloads/verilog/synthesis/gates.hpp"
#include "platform/workloads/verilog/synthesis/sources.hpp"

namespace slicebank::verilog {

/// The source behind a netlist, as far as another tool must know it.
struct Rtl {
    Sources sources;
    /// Stands for all that went into the synthesis.
    Key key;
    /// Files that end in .v needed SystemVerilog.
    bool all_systemverilog;
    /// Yosys's Verilog models, if the source has instances of primitives.
    std::string primitives;
};

struct Synthesis {
    Gates gates;
    std::optional<Rtl> rtl;
};

struct SynthesisOptions {
    /// See Rewriting.
    bool settles_undefined;
    std::uint64_t cpu_seconds;
};

/// Both throw an Error, with file and line where there is one.
Synthesis synthesise(Sources sources, const SynthesisOptions& options);

/// Needs Yosys only for a netlist that is not flat or not mapped yet.
Synthesis read_netlist(const std::filesystem::path& file, const std::optional<std::string>& top,
                       const SynthesisOptions& options);

}  // namespace slicebank::verilog
