// What a design can be asked from outside. Models hold plain values; each `declare`s them once in a
// Scope, and reports, help and waveforms read them through the Design. A declared model must stay put.
#pragma once

#include <any>
#include <concepts>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/declare/finding.hpp"
#include "models/core/logic.hpp"

namespace slicebank {

/// A count of events, summed over all instances that declare it.
struct Counter {
    std::string_view name;
    std::string_view unit;
    std::string_view description;

    bool operator<(const Counter& other) const { return name < other.name; }
    bool operator==(const Counter& other) const = default;
};

using Counts = std::map<Counter, std::uint64_t>;

void add_all(Counts& total, const Counts& more);

/// Adds to `total` what was counted between two readings.
void add_increase(Counts& total, const Counts& before, const Counts& after);

/// A kind of part that a device has a limited number of.
struct Resource {
    std::string_view name;
    std::string_view description;

    bool operator<(const Resource& other) const { return name < other.name; }
};

/// A pin, wire or register that a waveform can show.
struct Signal {
    std::string_view name;
    unsigned bits;
    std::string_view description;
    std::string_view unit = {};
};

struct Probe {
    std::size_t scope;
    Signal signal;
    std::function<Logic()> read;
};

/// Where a design has a part that can be built as a module of its own.
struct Place {
    std::string_view path;
    std::any part;
};

class Design;

/// One level of the hardware's hierarchy.
class Scope {
public:
    Scope child(std::string_view name) const;

    void count(const Counter& counter, const std::uint64_t& value) const;
    void use(const Resource& resource, std::uint64_t amount) const;
    void watch(const Finding& finding) const;
    void place(std::any part) const;

    void probe(const Signal& signal, std::function<Logic()> read) const;

    void probe(const Signal& signal, const Logic& value) const {
        probe(signal, [&value] { return value; });
    }

    template <std::integral T>
    void probe(const Signal& signal, const T& value) const {
        probe(signal, [&value, mask = low_bits(signal.bits)] {
            return Logic{static_cast<std::uint64_t>(value) & mask};
        });
    }

private:
    friend class Design;
    Scope(Design& design, std::size_t index) : design_(&design), index_(index) {}

    Design* design_;
    std::size_t index_;
};

class Design {
public:
    /// A large design has tens of thousands of probes, which a run with no waveform can do without.
    explicit Design(bool with_probes = true) : with_probes_(with_probes) {}

    /// Opens a scope by its whole dotted path.
    Scope scope(std::string path);

    Counts counts() const;

    /// Reads one counter, as often as needed. Throws an Error if the design has none of that name.
    std::function<std::uint64_t()> counter_reader(std::string_view name) const;

    const std::map<Resource, std::uint64_t>& resources() const { return resources_; }
    const std::vector<Probe>& probes() const { return probes_; }
    const std::vector<Place>& places() const { return places_; }
    const std::string& scope_of(const Probe& probe) const { return paths_[probe.scope]; }

    /// For each instance that was misused: its first occurrence, then its total.
    std::vector<std::string> finding_messages() const;

private:
    friend class Scope;

    bool with_probes_;
    std::deque<std::string> paths_;
    std::map<Counter, std::vector<const std::uint64_t*>> counters_;
    std::map<Resource, std::uint64_t> resources_;
    std::vector<Probe> probes_;
    std::vector<Place> places_;
    std::vector<std::pair<std::size_t, const Finding*>> findings_;
};

}  // namespace slicebank
