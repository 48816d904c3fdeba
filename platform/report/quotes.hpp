#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platform/report/report.hpp"

namespace slicebank {

/// The lines of a report's sources.
class Quotes {
public:
    struct File {
        std::vector<std::string_view> lines;
        /// As in Report::Source.
        std::string caveat;

        /// Counted from 1. Empty if there is no such line, and cut short if it is very long.
        std::string line(std::size_t number) const;
    };

    /// They outlive it.
    explicit Quotes(std::span<const Report::Source> sources);

    const File& file(const std::string& path) const;

    /// Whether several files have that name.
    bool is_ambiguous(const std::string& name) const { return paths_.count(name) > 1; }

    /// Without its indent. Nothing unless it is surely what was compiled. A name alone will do for a place,
    /// if it is not ambiguous.
    std::optional<std::string> text_at(const Diagnosis::Place& place) const;

private:
    std::map<std::string, File> files_;
    /// By the files' names.
    std::multimap<std::string, std::string> paths_;
    File unknown_;
};

}  // namespace slicebank
