#include "platform/workloads/verilog/synthesis/sources.hpp"

#include <cstdlib>
#include <set>

#include <fmt/format.h>

#include "platform/io/input_file.hpp"
#include "platform/io/text_file.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

namespace fs = std::filesystem;

bool is_simple_identifier(std::string_view name) {
    const auto is_allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    return !name.empty() && !has(decimal_digits, name.substr(0, 1)) && std::ranges::all_of(name, is_allowed);
}

bool is_plain_file(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

/// The command files of simulators: names and options, with comments and variables of the environment.
class ListReader {
public:
    ListReader(Sources& sources, fs::path list) : sources_(sources), list_(std::move(list)) {}

    // NOLINTNEXTLINE(misc-no-recursion): a list may name another, and none is read twice.
    void read() {
        std::error_code ignored;
        for (const fs::path& known : sources_.lists) {
            if (fs::equivalent(known, list_, ignored)) return;
        }
        sources_.lists.push_back(list_);
        const std::string text = read_text(list_, most_source_megabytes);
        std::size_t number = 1;
        for (std::string_view rest = text; !rest.empty(); ++number) {
            const std::string_view line = trimmed(take_until(rest, '\n'));
            try {
                read_line(line);
            } catch (const Error& refusal) {
                throw error_at(list_, number, refusal.what());
            }
        }
    }

private:
    // NOLINTNEXTLINE(misc-no-recursion): as above.
    void read_line(std::string_view line) {
        if (is_plain_file(located(std::string(line)))) return sources_.add(located(std::string(line)));
        for (std::string word = next(line); !word.empty(); word = next(line)) {
            if (word.starts_with('#') || word.starts_with("//")) return;
            if (word == "-f" || word == "-F") {
                ListReader(sources_, located(next(line))).read();
            } else if (word == "-v") {
                sources_.add(located(next(line)));
            } else if (word.starts_with('-') || word.starts_with('+')) {
                read_option(word == "-I" || word == "-D" ? word + next(line) : word);
            } else {
                sources_.add(located(word));
            }
        }
    }

    void read_option(std::string_view option) {
        const auto values = [&](std::string_view brief, std::string_view full) {
            if (option.starts_with(brief)) return std::vector{std::string(option.substr(brief.size()))};
            return items_of(option.starts_with(full) ? option.substr(full.size()) : "", '+');
        };
        const std::vector<std::string> folders = values("-I", "+incdir+");
        const std::vector<std::string> macros = values("-D", "+define+");
        for (const std::string& folder : folders) sources_.add_include_folder(located(folder));
        for (std::string_view macro : macros) {
            const bool has_text = has(macro, "=");
            const std::string name(take_until(macro, '='));
            sources_.define(name, has_text ? std::string(macro) : "1");
        }
        if (folders.empty() && macros.empty() && option != "-sv") {
            throw Error(fmt::format("a file list takes files, +incdir+, +define+, -I, -D, -f and -v, not {}.",
                                    in_quotes(option)));
        }
    }

    static std::string next(std::string_view& line) {
        line = trimmed(line);
        if (!line.starts_with('"')) return expanded(take_word(line));
        line.remove_prefix(1);
        return expanded(take_until(line, '"'));
    }

    static std::string expanded(std::string_view word) {
        std::string text;
        while (has(word, "$")) {
            text += take_until(word, '$');
            const std::size_t brace = word.starts_with('{') || word.starts_with('(') ? 1 : 0;
            const std::string name(word.substr(brace, word.find_first_of("/})+.") - brace));
            const char* const value = std::getenv(name.c_str());
            if (value == nullptr) throw Error(fmt::format("the variable {} is not set.", in_quotes(name)));
            text += value;
            word.remove_prefix(std::min(word.size(), name.size() + 2 * brace));
        }
        return text.append(word);
    }

    /// Beside the list, or else from the working folder.
    fs::path located(const std::string& name) const {
        std::error_code ignored;
        const fs::path beside = list_.parent_path() / name;
        return fs::exists(beside, ignored) || !fs::exists(name, ignored) ? beside : fs::path(name);
    }

    Sources& sources_;
    fs::path list_;
};

void add_quoted(std::set<std::string>& names, std::string_view text) {
    while (!text.empty()) {
        std::string_view line = take_until(text, '\n');
        for (take_until(line, '"'); has(line, "\""); take_until(line, '"'))
            names.emplace(take_until(line, '"'));
    }
}

bool is_number_of_verilog(std::string_view text) {
    if (!has(text, "'")) {
        double real = 0;
        const char* const last = text.data() + text.size();
        return is_made_of(text, "0123456789.e+-") && has(decimal_digits, text.substr(0, 1)) &&
               !text.ends_with('.') && std::from_chars(text.data(), last, real).ptr == last;
    }
    const std::string_view size = take_until(text, '\'');
    text.remove_prefix(text.starts_with('s') ? 1 : 0);
    return (size.empty() || is_made_of(size, decimal_digits)) && text.size() > 1 &&
           has("bodh", text.substr(0, 1)) && is_made_of(text.substr(1), "0123456789abcdef_");
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): through a file list.
void Sources::add(const fs::path& path) {
    if (has_ending(path, ".f .vc .lst .list .flist .files .txt ")) return ListReader(*this, path).read();
    if (has_ending(path, ".vhd .vhdl "))
        throw Error(fmt::format("{} is VHDL, and this workload takes Verilog.", path.string()));
    std::error_code ignored;
    for (const File& known : files) {
        if (known.path.filename() == path.filename() && fs::equivalent(known.path, path, ignored)) return;
    }
    if (files.size() == most_source_files)
        throw Error(fmt::format("a design may have at most {} files.", most_source_files));
    files.push_back({path, read_text(path, most_source_megabytes)});
}

void Sources::add_include_folder(const fs::path& folder) {
    if (std::error_code ignored; !fs::is_directory(folder, ignored))
        throw Error(fmt::format("there is no folder {} to include from.", in_quotes(folder.string())));
    include_folders.push_back(folder);
}

void Sources::define(const std::string& name, const std::string& text) {
    if (!is_simple_identifier(name)) throw Error(fmt::format("{} cannot name a macro.", in_quotes(name)));
    if (text.find_first_of("\r\n") != std::string::npos || text.ends_with('\\'))
        throw Error(fmt::format("the text of the macro {} must be one line.", name));
    macros[name] = text;
}

std::vector<fs::path> Sources::folders() const {
    std::vector<fs::path> all;
    for (const File& file : files) all.push_back(file.path.parent_path());
    all.insert(all.end(), include_folders.begin(), include_folders.end());
    return all;
}

std::vector<fs::path> Sources::quoted_files() const {
    std::set<std::string> names;
    for (const File& file : files) add_quoted(names, file.text);
    for (const auto& [name, text] : macros) add_quoted(names, text);
    for (const auto& [name, value] : parameters) names.emplace(trimmed(value, "\""));

    std::vector<fs::path> places{""};
    const auto look_in = [&](const fs::path& folder) {
        if (std::ranges::count(places, folder) == 0) places.push_back(folder);
    };
    std::ranges::for_each(folders(), look_in);
    std::vector<fs::path> found;
    std::set<fs::path> seen;
    while (!names.empty()) {
        const std::string name = std::move(names.extract(names.begin()).value());
        for (const fs::path& place : std::vector(places)) {
            const fs::path path = place / name;
            if (!is_plain_file(path) || !seen.insert(fs::canonical(path)).second) continue;
            found.push_back(path);
            if (!has_ending(path, ".v .sv .vh .svh .h .inc .vi .svi ") || fs::is_empty(path)) continue;
            add_quoted(names, read_file(path, most_source_megabytes));
            look_in(path.parent_path());
        }
    }
    return found;
}

std::string Sources::instance_of(const std::string& module) const {
    std::vector<std::string> values;
    for (const auto& [name, value] : parameters)
        values.push_back(fmt::format(".{}({})", identifier(name), literal(value)));
    const std::string overrides = values.empty() ? "" : fmt::format("#({}) ", fmt::join(values, ", "));
    return fmt::format("{} {}dut", identifier(module), overrides);
}

std::string identifier(std::string_view name) {
    return is_simple_identifier(name) ? std::string(name) : fmt::format("\\{} ", name);
}

std::string literal(std::string_view value) {
    std::string lower = lower_case(value);
    if (lower == "true" || lower == "false") return lower == "true" ? "1" : "0";
    const std::string_view sign = lower.starts_with('-') ? "-" : "";
    const std::string_view number = std::string_view(lower).substr(sign.size());
    if (number.starts_with("0x") && is_made_of(number.substr(2), "0123456789abcdef"))
        return fmt::format("{}{}'h{}", sign, std::max<std::size_t>(32, 4 * (number.size() - 2)),
                           number.substr(2));
    // A number with no size may be cut to 32 bits.
    if (is_made_of(number, decimal_digits) && (number.size() > 10 || leading_number(number) >> 31U != 0))
        return fmt::format("{}{}'sd{}", sign, std::max<std::size_t>(64, 4 * number.size()), number);
    if (is_number_of_verilog(number)) return lower;

    if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
        value = value.substr(1, value.size() - 2);
    std::string text = "\"";
    for (const char letter : value) {
        const auto code = static_cast<unsigned char>(letter);
        text += std::isalnum(code) != 0 ? std::string(1, letter) : fmt::format("\\{:03o}", code);
    }
    return text + '"';
}

}  // namespace slicebank::verilog
