#include "platform/commands/sweep/study/study.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "models/core/declare/parameter.hpp"
#include "platform/devices/toml_file.hpp"
#include "platform/io/input_file.hpp"

namespace slicebank::sweep {
namespace {

constexpr std::size_t most_study_megabytes = 1;

const std::vector<std::string> study_keys{"workload", "program",  "devices", "input", "depends",
                                          "minimize", "maximize", "sample",  "seed",  "time_limit",
                                          "sbatch",   "set",      "sweep"};

std::size_t line_at(const toml::node& node) {
    return std::max<std::size_t>(1, node.source().begin.line);
}

std::string text_of(const toml::node& node, std::string_view key) {
    if (!node.is_string()) throw Error(fmt::format("{} takes text in quotes.", key));
    if (node.as_string()->get().find('\0') != std::string::npos)
        throw Error(fmt::format("{} holds a null character.", key));
    return node.as_string()->get();
}

std::string name_in(const toml::node& node, std::string_view key) {
    std::string name = text_of(node, key);
    if (name.empty()) throw Error(fmt::format("{} has an empty name.", key));
    return name;
}

/// One text stands for a list of one.
std::vector<std::string> texts_of(const toml::node& node, std::string_view key,
                                  std::string (*read)(const toml::node&, std::string_view) = name_in) {
    if (!node.is_array()) return {read(node, key)};
    std::vector<std::string> texts;
    for (const toml::node& item : *node.as_array()) texts.push_back(read(item, key));
    return texts;
}

std::string scalar_of(const toml::node& node, std::string_view key) {
    if (node.is_boolean()) return to_string(node.as_boolean()->get());
    if (node.is_integer()) return to_string(node.as_integer()->get());
    if (node.is_floating_point()) return to_string(node.as_floating_point()->get());
    if (node.is_string()) return text_of(node, key);
    throw Error(fmt::format("{} takes a number, true, false or text in quotes.", in_quotes(key)));
}

template <class Number, class Range>
Number number_of(const toml::node& node, const std::string& key, Range range) {
    return std::get<Number>(Parameter{key, "", "", range}.parse(scalar_of(node, key)));
}

Values range_of(const toml::table& range) {
    const std::vector<std::string> keys{"from", "to", "step", "factor", "count"};
    std::map<std::string, double> given;
    for (const auto& [key, node] : range) {
        if (std::ranges::find(keys, key.str()) == keys.end())
            throw Error(fmt::format("a range has no {}; {}", in_quotes(key), suggest(key, keys)));
        const std::string name(key.str());
        given[name] = number_of<double>(node, name, Parameter::Real{-1e100, 1e100});
    }
    if (!given.contains("from") || !given.contains("to") || given.size() > 3)
        throw Error("a range has from and to, and at most one of step, factor and count.");
    const double from = given["from"];
    const double to = given["to"];
    if (given.contains("factor")) return Values::multiplied(from, to, given["factor"]);
    if (given.contains("count")) return Values::spaced(from, to, given["count"]);
    return Values::stepped(from, to, given.contains("step") ? given["step"] : 1);
}

Study::Setting setting_of(const std::string& name, const toml::node& node, bool is_swept) {
    if (node.is_table()) {
        if (!is_swept) throw Error(fmt::format("a range for {} belongs under [sweep].", in_quotes(name)));
        return {name, range_of(*node.as_table()), true, false, line_at(node)};
    }
    std::vector<std::string> list;
    bool is_joined = false;
    const auto add = [&](const toml::node& value) {
        is_joined = is_joined || value.is_array();
        list.push_back(fmt::format("{}", fmt::join(texts_of(value, name, scalar_of), ",")));
    };
    if (is_swept && node.is_array()) {
        for (const toml::node& value : *node.as_array()) add(value);
    } else {
        add(node);
    }
    if (list.empty()) throw Error(fmt::format("{} has no values.", in_quotes(name)));
    return {name, Values(std::move(list)), is_swept, is_joined, line_at(node)};
}

void read_settings(Study& study, const toml::node& section, const std::string& title) {
    study.at_line(line_at(section), [&] {
        if (!section.is_table()) throw Error(fmt::format("{0} is a table; write [{0}].", title));
    });
    // Without its quotes, device.clock_mhz is a key of the table `device`, and so is param.TAPS of `param`.
    std::vector<std::pair<std::string, const toml::node*>> entries;
    for (const auto& [key, node] : *section.as_table()) {
        const bool has_members = key == "device" || key == "param" || key == "define" || key == "hold";
        if (!has_members || !node.is_table()) {
            entries.emplace_back(key.str(), &node);
            continue;
        }
        for (const auto& [constant, value] : *node.as_table())
            entries.emplace_back(fmt::format("{}.{}", key.str(), constant.str()), &value);
    }
    std::ranges::sort(entries, [](const auto& first, const auto& second) {
        return first.second->source().begin < second.second->source().begin;
    });
    for (const auto& entry : entries) {
        study.at_line(line_at(*entry.second), [&] {
            study.settings.push_back(setting_of(entry.first, *entry.second, title == "sweep"));
        });
    }
}

void read_key(Study& study, const std::string& key, const toml::node& node) {
    constexpr std::int64_t most_seed = std::numeric_limits<std::int64_t>::max();
    if (std::ranges::find(study_keys, key) == study_keys.end())
        throw Error(fmt::format("a study has no {}; {}", in_quotes(key), suggest(key, study_keys)));
    if ((key == "program" || key == "devices") && node.is_array() && node.as_array()->empty())
        throw Error(fmt::format("{} is empty.", key));
    if (key == "workload") study.workload = name_in(node, key);
    if (key == "program") study.program = texts_of(node, key, scalar_of);
    if (key == "devices") study.devices = texts_of(node, key);
    if (key == "input") study.input = name_in(node, key);
    if (key == "depends") study.depends = texts_of(node, key);
    if (key == "minimize") study.minimize = texts_of(node, key);
    if (key == "maximize") study.maximize = texts_of(node, key);
    if (key == "sbatch") study.sbatch = texts_of(node, key);
    if (key == "sample")
        study.sample = number_of<std::int64_t>(node, key, Parameter::Integer{1, most_points});
    if (key == "seed")
        study.seed =
            static_cast<std::uint64_t>(number_of<std::int64_t>(node, key, Parameter::Integer{0, most_seed}));
    if (key == "time_limit") study.time_limit = number_of<double>(node, key, Parameter::Real{0.001, 1e9});
}

}  // namespace

void Study::at_line(std::size_t line, const std::function<void()>& check) const {
    try {
        check();
    } catch (const Error& refusal) {
        throw error_at(file, line, refusal.what());
    }
}

Study read_study(const std::filesystem::path& file) {
    const toml::table top = read_toml(file, most_study_megabytes);
    Study study{.file = file};
    for (const auto& entry : top) {
        const std::string key(entry.first.str());
        study.lines[key] = line_at(entry.second);
        study.at_line(line_at(entry.second), [&] { read_key(study, key, entry.second); });
    }
    for (const char* title : {"set", "sweep"}) {
        if (top.contains(title)) read_settings(study, top.at(title), title);
    }
    if (study.workload.empty() == study.program.empty())
        throw error_at(file, study.line_of("program"), "a study names either a workload or a program.");
    if (study.input && !study.program.empty()) {
        throw error_at(
            file, study.line_of("input"),
            "a program has no input but its arguments; list other files that it reads in depends.");
    }
    return study;
}

bool is_study_key(const std::string& name) {
    return std::ranges::find(study_keys, name) != study_keys.end();
}

}  // namespace slicebank::sweep
