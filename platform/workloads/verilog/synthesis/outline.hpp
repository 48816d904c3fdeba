// The modules of a design, from the syntax trees that Yosys prints before it elaborates them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "platform/workloads/verilog/synthesis/sources.hpp"

namespace slicebank::verilog {

class Outline {
public:
    /// From the log of `read_verilog -defer -dump_ast1`.
    explicit Outline(std::string_view log);

    /// The one that `sources` name, or else the only one that no other holds. Throws an Error if there is
    /// none, or it does not take their parameters.
    std::string top_of(const Sources& sources) const;

    /// Whether it has instances of modules that it does not define.
    bool needs_primitives() const;

    /// "file:line" of an instance in `module`, by its name or its module's. Empty if there is none.
    std::string place_of(std::string_view module, std::string_view name, std::string_view type) const;

private:
    struct Instance {
        std::string name;
        std::string place;
        std::string type = {};
    };

    struct Module {
        std::string place;
        /// Whether each one's default is a plain integer.
        std::map<std::string, bool> parameters = {};
        std::vector<Instance> instances = {};
    };

    std::string only_top() const;

    std::map<std::string, Module, std::less<>> modules_;
};

}  // namespace slicebank::verilog
