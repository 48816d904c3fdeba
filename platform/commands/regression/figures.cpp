#include "platform/commands/regression/figures.hpp"

#include <cmath>

#include <fmt/format.h>

#include "models/core/error.hpp"
#include "platform/commands/regression/kernel_names.hpp"

namespace slicebank::regression {
namespace {

constexpr std::string_view kernels_prefix = "kernels.";

std::string kernel_path(std::size_t index) {
    return fmt::format("{}{}.", kernels_prefix, index);
}

}  // namespace

Figures::Figures(const Json& report) {
    for_each_path(report, [&](const std::string& path, const Json& value) {
        if (value.is_primitive() && places_.emplace(path, all_.size()).second) all_.push_back({path, value});
    });
    for (const Json& kernel : member(report, "kernels")) kernels_.push_back(text_in(kernel, "name"));
}

Json Figures::at(const std::string& path) const {
    const auto place = places_.find(path);
    return place == places_.end() ? Json() : all_[place->second].value;
}

Figures::Figure Figures::figure_of(const std::string& owner, const std::string& name) const {
    const Json uncertainty = at(owner + "sampling.uncertainty");
    const bool is_estimate = uncertainty.is_number() && (name == "cycles" || name == "seconds");
    return {owner + name, at(owner + name), is_estimate ? uncertainty.get<double>() : 0};
}

std::vector<Figures::Figure> Figures::find(const std::string& path) const {
    if (!names_a_kernel(path))
        return places_.contains(path) ? std::vector{figure_of("", path)} : std::vector<Figure>{};
    // Both a kernel's name and a figure's may hold dots.
    const std::string rest = path.substr(kernels_prefix.size());
    for (std::size_t dot = rest.find('.'); dot != std::string::npos; dot = rest.find('.', dot + 1)) {
        const std::string name = rest.substr(dot + 1);
        if (places_.contains(path)) return {figure_of(path.substr(0, path.size() - name.size()), name)};
        std::vector<Figure> found;
        bool is_known = false;
        for (const std::size_t kernel : kernels_meant(rest.substr(0, dot), kernels_)) {
            is_known |= places_.contains(kernel_path(kernel) + name);
            found.push_back(figure_of(kernel_path(kernel), name));
            found.back().path = fmt::format("{}{}.{}", kernels_prefix, kernels_[kernel], name);
        }
        if (is_known) return found;
    }
    return {};
}

std::string Figures::kernel_hint(const std::string& path) const {
    if (kernels_.empty()) return "the run has no kernels";
    const std::string rest = path.substr(kernels_prefix.size());
    const std::string name = rest.substr(0, rest.find('.'));
    const std::vector<std::size_t> meant = kernels_meant(name, kernels_);
    if (meant.empty()) {
        const std::string bare = name.substr(0, name.rfind('('));
        if (name.ends_with(')') && !kernels_meant(bare, kernels_).empty())
            return fmt::format("leave out the parameters: overloads are summed as {}", in_quotes(bare));
        return "no such kernel ran; " + suggest(name, kernels_);
    }
    const std::string owner = kernel_path(meant.front());
    std::vector<std::string> known;
    for (const Figure& figure : all_) {
        if (figure.path.starts_with(owner)) known.push_back(figure.path.substr(owner.size()));
    }
    return "a kernel has no such figure; " + suggest(rest.substr(rest.find('.') + 1), known);
}

std::string Figures::hint(const std::string& path) const {
    const bool is_of_time = path.ends_with("cycles") || path.ends_with("seconds") ||
                            path.ends_with("joules") || path.starts_with("power.") ||
                            path.starts_with("counters.stall.");
    if (is_of_time && at("settings.timing") == "off") return "timing=off gives none";
    if (names_a_kernel(path)) return kernel_hint(path);
    std::vector<std::string> paths;
    paths.reserve(all_.size());
    for (const Figure& figure : all_) paths.push_back(figure.path);
    const auto meant = likely_meant(path, paths);
    return meant ? fmt::format("did you mean '{}'?", *meant) : "";
}

bool names_a_kernel(const std::string& path) {
    return path.starts_with(kernels_prefix);
}

long double number_of(const Json& number) {
    if (number.is_number_unsigned()) return number.get<std::uint64_t>();
    if (number.is_number_integer()) return number.get<std::int64_t>();
    return number.get<double>();
}

std::string change_text(const Json& before, const Json& after) {
    if (!before.is_number() || !after.is_number()) return "";
    const long double change = number_of(after) - number_of(before);
    std::string text = before.is_number_integer() && after.is_number_integer()
                           ? fmt::format("{:+.0f}", change)
                           : fmt::format("{:+.4g}", static_cast<double>(change));
    if (before != 0)
        text += fmt::format(" ({:+.2f} %)", static_cast<double>(100 * change / std::abs(number_of(before))));
    return text;
}

const Json& member(const Json& json, const std::string& key) {
    static const Json none;
    const auto found = json.find(key);
    return found == json.end() ? none : *found;
}

std::string text_in(const Json& json, const std::string& key) {
    const Json& text = member(json, key);
    return text.is_string() ? text.get<std::string>() : "";
}

}  // namespace slicebank::regression
