#pragma once

#include <string>
#include <vector>

#include "platform/commands/regression/source_lines.hpp"

namespace slicebank::regression {

/// Two reports, side by side. Writers turn it into text, JSON and HTML.
struct Difference {
    struct Side {
        std::string path;
        std::string workload;
        std::string device;
        /// A user's program, with its arguments.
        std::string command;

        /// "hough on virtex6".
        std::string title() const;
    };

    /// A value is null on a side that lacks it.
    struct Change {
        std::string name;
        Json before;
        Json after;

        bool differs() const { return before != after; }
    };

    /// A part of the report, a kernel or an instance.
    struct Group {
        /// Empty on a side that lacks it.
        std::string name_before;
        std::string name_after;
        std::vector<Change> figures;

        bool differs() const;
        /// The name, and then "(new)", "(gone)" or "(was OTHER)" where that is so.
        std::string title() const;
    };

    /// One that only one of the runs has.
    struct Finding {
        bool is_new;
        std::string kind;
        std::string message;
    };

    Side before;
    Side after;
    /// "totals", "settings", "counters" and so on.
    std::vector<Group> parts;
    /// In these three, the largest change comes first.
    std::vector<Group> kernels;
    std::vector<Group> instances;
    std::vector<LinePair> lines;
    std::vector<Finding> findings;
    /// What limits the comparison.
    std::vector<std::string> notes;

    bool differs() const;
};

Difference difference_of(const Json& before, const Json& after);

/// The counts of a line, the most telling first.
std::vector<Difference::Change> changes_of(const LinePair& pair);

/// Whether any of its counts changed. To have moved is no change.
bool has_changed(const LinePair& pair);

/// "33,329", "1.25e-05" or "true"; "-" for null.
std::string value_text(const Json& value);

/// Only what changed, and of long lists the first.
std::string to_text(const Difference& difference);
std::string to_json(const Difference& difference);
std::string to_html(const Difference& difference);

}  // namespace slicebank::regression
