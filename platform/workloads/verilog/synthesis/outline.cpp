#include "platform/workloads/verilog/synthesis/outline.hpp"

#include <set>

#include <fmt/format.h>

#include "models/core/error.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
    std::vector<std::string> keys;
    keys.reserve(map.size());
    for (const auto& entry : map) keys.push_back(entry.first);
    return keys;
}

}  // namespace

// A node is a line such as: AST_CELL <fir.v:11.15-11.27> str='\tap'
Outline::Outline(std::string_view log) {
    Module* module = nullptr;
    while (!log.empty()) {
        std::string_view line = take_until(log, '\n');
        const std::string_view kind = take_word(line);
        if (!kind.starts_with("AST_")) continue;
        const std::string_view span = between(line, "<", ">");
        const std::string place(span.substr(0, span.find('.', span.rfind(':'))));
        const std::string name(between(between(line, "str='", "' "), "\\", "'"));
        if (kind == "AST_MODULE" || kind == "AST_INTERFACE") {
            module = &modules_.insert_or_assign(name, Module{place}).first->second;
        } else if (module != nullptr && kind == "AST_PARAMETER") {
            const std::string_view value = log.substr(0, log.find('\n'));
            module->parameters[name] =
                has(value, "AST_CONSTANT") && has(value, "(32)") && !has(value, "str=");
        } else if (module != nullptr && kind == "AST_CELL") {
            module->instances.push_back({name, place});
        } else if (module != nullptr && kind == "AST_CELLTYPE" && !module->instances.empty()) {
            module->instances.back().type = name;
        }
    }
}

std::string Outline::only_top() const {
    std::set<std::string> held;
    for (const auto& [name, module] : modules_) {
        for (const Instance& instance : module.instances) {
            if (instance.type != name) held.insert(instance.type);
        }
    }
    std::vector<std::string> tops = keys_of(modules_);
    std::erase_if(tops, [&](const std::string& name) { return held.contains(name); });
    if (tops.size() == 1) return tops.front();
    if (tops.empty()) throw Error("each module is inside another; name the top one with --set top=NAME.");
    constexpr std::size_t most_shown = 8;
    const std::size_t count = tops.size();
    tops.resize(std::min(count, most_shown));
    for (std::string& name : tops) name += fmt::format(" ({})", modules_.at(name).place);
    throw Error(fmt::format("there are {} top modules: {}{}; choose one with --set top=NAME.", count,
                            fmt::join(tops, ", "), count > most_shown ? " and more" : ""));
}

std::string Outline::top_of(const Sources& sources) const {
    if (modules_.empty())
        throw Error(fmt::format("{} holds no module.", sources.files.front().path.string()));
    std::string top = sources.top ? *sources.top : only_top();
    if (!modules_.contains(top))
        throw Error(
            fmt::format("there is no module {}; {}", in_quotes(top), suggest(top, keys_of(modules_))));
    const Module& module = modules_.at(top);
    for (const auto& [name, value] : sources.parameters) {
        if (!module.parameters.contains(name)) {
            throw Error(fmt::format(
                "{}: {} has no parameter {}; {}", module.place, top, in_quotes(name),
                module.parameters.empty() ? "it has none." : suggest(name, keys_of(module.parameters))));
        }
        if (module.parameters.at(name) && literal(value).starts_with('"') && !value.starts_with('"')) {
            throw Error(fmt::format("{}: the parameter {} of {} is a number, and {} is none.", module.place,
                                    name, top, in_quotes(value)));
        }
    }
    return top;
}

bool Outline::needs_primitives() const {
    return std::ranges::any_of(modules_, [&](const auto& entry) {
        return std::ranges::any_of(entry.second.instances, [&](const Instance& instance) {
            return !modules_.contains(instance.type);
        });
    });
}

std::string Outline::place_of(std::string_view module, std::string_view name, std::string_view type) const {
    // Elaboration puts generate blocks before an instance's name, and parameters around a module's.
    std::string place;
    int best = 0;
    for (const auto& [holder, its] : modules_) {
        for (const Instance& instance : its.instances) {
            const int fit = (instance.type == type ? 4 : 0) + (name.ends_with(instance.name) ? 2 : 0) +
                            (has(module, holder) ? 1 : 0);
            if (fit > std::max(best, 1)) std::tie(best, place) = std::tie(fit, instance.place);
        }
    }
    return place;
}

}  // namespace slicebank::verilog
