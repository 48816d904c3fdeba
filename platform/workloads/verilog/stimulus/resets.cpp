#include "platform/workloads/verilog/stimulus/resets.hpp"

#include <fmt/core.h>

#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

using fpga::netlist::Net;

bool is_among(std::string_view word, std::string_view words) {
    return has(fmt::format("|{}|", words), fmt::format("|{}|", word));
}

/// Whether it is active low, if the name is a reset's.
std::optional<bool> polarity_by_name(std::string_view name) {
    std::optional<bool> is_low;
    bool has_low_word = false;
    for (const std::string& word : items_of(lower_case(name), '_')) {
        has_low_word = has_low_word || is_among(word, "n|ni|b") || (is_low && word == "l");
        const std::string_view stem = has(word, "reset") ? "reset" : "rst";
        if (!has(word, stem)) continue;
        const std::string_view before = std::string_view(word).substr(0, word.find(stem));
        const std::string_view after =
            trimmed(std::string_view(word).substr(before.size() + stem.size()), decimal_digits);
        if (is_among(before, "|a|s|n|i|h|sys|soft|hard") || (before == "p" && after == "n")) {
            if (is_among(after, "|n|ni|b|i|in")) is_low = before == "n" || is_among(after, "n|ni|b");
        }
    }
    return is_low ? std::optional(*is_low || has_low_word) : std::nullopt;
}

/// The nets that clear or preset flip-flops, each with whether it does so when low.
std::map<Net, bool> asynchronous_nets(const fpga::netlist::Netlist& netlist) {
    const auto net_at = [](const fpga::netlist::Cell& cell, std::string_view pin) {
        const auto found = cell.pins.find(pin);
        return found == cell.pins.end() || found->second.empty() ? fpga::netlist::low : found->second.front();
    };
    std::map<Net, bool> nets;
    for (const fpga::netlist::Cell& cell : netlist.cells) {
        for (const char* pin : {"CLR", "PRE"}) {
            const auto inverted = cell.parameters.find(fmt::format("IS_{}_INVERTED", pin));
            if (net_at(cell, pin) > fpga::netlist::high)
                nets[net_at(cell, pin)] = inverted != cell.parameters.end() && has(inverted->second, "1");
        }
    }
    for (const fpga::netlist::Cell& cell : netlist.cells) {
        if (cell.type == "INV" && nets.contains(net_at(cell, "O"))) {
            nets[net_at(cell, "I")] = !nets[net_at(cell, "O")];
            nets.erase(net_at(cell, "O"));
        }
    }
    return nets;
}

}  // namespace

std::vector<Reset> find_resets(const fpga::netlist::Netlist& netlist, const Pins& inputs,
                               const std::optional<std::string>& list) {
    std::vector<Reset> resets;
    if (list) {
        for (const std::string& item : items_of(*list == "none" ? "" : *list)) {
            const bool is_low = item.starts_with('!') || item.starts_with('~');
            const Pin& pin = inputs.input_named(item.substr(is_low ? 1 : 0), "reset");
            if (pin.bits > 1)
                throw Error(fmt::format("reset names {}, which has {} bits.", pin.name, pin.bits));
            resets.push_back({&pin, is_low});
        }
        return resets;
    }
    const std::map<Net, bool> asynchronous = asynchronous_nets(netlist);
    for (std::size_t at = 0; at < inputs.all.size(); ++at) {
        const Pin& pin = inputs.all[at];
        const Net net = netlist.inputs[at].nets.front();
        const std::optional<bool> is_low =
            asynchronous.contains(net) ? asynchronous.at(net) : polarity_by_name(pin.name);
        if (pin.bits == 1 && is_low) resets.push_back({&pin, *is_low});
    }
    return resets;
}

bool has_inner_reset(const fpga::netlist::Netlist& netlist) {
    std::map<Net, bool> nets = asynchronous_nets(netlist);
    for (const fpga::netlist::Port& input : netlist.inputs) {
        if (input.nets.size() == 1) nets.erase(input.nets.front());
    }
    return !nets.empty();
}

bool names_a_clock(std::string_view name) {
    std::vector<std::string> words = items_of(lower_case(name), '_');
    if (words.size() > 1 && is_among(words.back(), "i|in")) words.pop_back();
    return !words.empty() && is_among(words.back(), "clk|clock|aclk|pclk|hclk");
}

}  // namespace slicebank::verilog
