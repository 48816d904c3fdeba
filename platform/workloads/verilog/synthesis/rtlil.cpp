#include "platform/workloads/verilog/synthesis/rtlil.hpp"

#include <map>
#include <set>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

/// Our `src` is @instance@line@file.
constexpr char tag_mark = '@';

/// A name that Yosys made is like $flatten\outer.\inner.$add$fir.v:5$10, and `hdlname` like "outer inner
/// sum".
std::string instance_in(std::string_view name, std::string_view hdlname) {
    std::string instance(has(hdlname, " ") ? hdlname.substr(0, hdlname.rfind(' '))
                                           : between(name, "$flatten", ".$"));
    std::erase(instance, '\\');
    std::ranges::replace(instance, ' ', '.');
    std::ranges::replace_if(
        instance, [](char letter) { return letter == tag_mark || letter == '|' || letter == '"'; }, '_');
    return instance;
}

/// Constants are like 4'01x0.
std::string without_x(std::string_view line) {
    std::string text(line);
    for (std::string_view rest = line, word; !(word = take_word(rest)).empty();) {
        if (!has(decimal_digits, word.substr(0, 1))) continue;
        const auto first = text.begin() + (word.data() - line.data());
        std::replace_if(
            first, first + std::ssize(word), [](char digit) { return digit == 'x' || digit == 'z'; }, '0');
    }
    return text;
}

class Rewriter {
public:
    Rewriter(std::string_view rtlil, Rewriting how) : how_(how) {
        for (std::string_view rest = rtlil; has(rest, "cell $meminit");) {
            rest.remove_prefix(rest.find("cell $meminit") + 1);
            initialised_.insert(memory_named_in(rest));
        }
        while (!rtlil.empty()) {
            const std::string_view line = take_until(rtlil, '\n');
            take(line, rtlil);
        }
    }

    std::string text() && { return std::move(text_); }

private:
    static std::string_view memory_named_in(std::string_view cell) { return between(cell, "\\MEMID ", "\n"); }

    void take(std::string_view line, std::string_view below) {
        std::string_view rest = line;
        const std::string_view keyword = take_word(rest);
        if (keyword == "attribute") {
            const std::string_view name = take_word(rest);
            attributes_[name] = trimmed(rest);
            return;
        }
        const std::string_view name = line.substr(line.rfind(' ') + 1);
        if (keyword == "cell") start_cell(take_word(rest), below);
        if (keyword == "cell" || keyword == "process" || keyword == "memory" || keyword == "wire")
            instance_ = instance_in(name, trimmed(attribute("\\hdlname"), "\""));
        if (keyword == "memory") add_memory(line, name);
        if (line == "end") text_ += std::exchange(blanks_, "");
        write_attributes();
        text_ += (keyword == "assign" || keyword == "connect") && how_.settles_undefined ? settled(line)
                                                                                         : std::string(line);
        text_ += '\n';
    }

    std::string_view attribute(std::string_view name) const {
        const auto found = attributes_.find(name);
        return found == attributes_.end() ? "" : found->second;
    }

    void start_cell(std::string_view type, std::string_view below) {
        reads_memory_ = type.starts_with("$memrd");
        if (reads_memory_ && !initialised_.contains(memory_named_in(below)))
            attributes_["\\reads_blank"] = "1";
    }

    /// Yosys itself writes x for the address and data of a write that does not happen, and finds RAMs by
    /// that.
    std::string settled(std::string_view line) const {
        if (reads_memory_ && trimmed(line) == "connect \\EN 1'x") return "connect \\EN 1'1";
        std::string_view rest = line;
        take_word(rest);
        const std::string_view target = take_word(rest);
        return has(target, "$memwr$") || has(target, "$mem2reg_wr$") ? std::string(line) : without_x(line);
    }

    void add_memory(std::string_view line, std::string_view name) {
        const std::uint64_t width = std::max<std::uint64_t>(1, leading_number(between(line, " width ", " ")));
        const std::uint64_t words = leading_number(between(line, " size ", " "));
        memory_bits_ += width * words;
        if (memory_bits_ > most_memory_megabits << 20U) {
            throw Error(fmt::format("{}: with this one the memories have {} Mibit, and the limit is {}.",
                                    origin().place(), memory_bits_ >> 20U, most_memory_megabits));
        }
        if (!how_.settles_undefined) return;
        std::string quoted;
        for (const char letter : name) quoted.append(letter == '\\' || letter == '"' ? "\\" : "") += letter;
        // Short constants are extended, and the user's own values have a higher priority.
        blanks_ += fmt::format(
            "cell $meminit $blank{}\nparameter \\ABITS 32\nparameter \\MEMID \"{}\"\nparameter \\PRIORITY 0\n"
            "parameter \\WIDTH {}\nparameter \\WORDS {}\nconnect \\ADDR {}\nconnect \\DATA {}'0\nend\n",
            memory_bits_, quoted, width, words, has(line, " offset ") ? between(line, " offset ", " ") : "0",
            width * words);
    }

    Origin origin() const { return origin_of("", "", trimmed(attribute("\\src"), "\"")); }

    void write_attributes() {
        if (const Origin from = origin(); from.line > 0)
            text_ += fmt::format("attribute \\src \"{0}{1}{0}{2}{0}{3}\"\n", tag_mark, instance_, from.line,
                                 from.file);
        attributes_.erase("\\src");
        if (how_.settles_undefined) attributes_.erase("\\parallel_case");
        if (how_.settles_undefined && !how_.keeps_full_case) attributes_.erase("\\full_case");
        for (const auto& [name, value] : attributes_) text_ += fmt::format("attribute {} {}\n", name, value);
        attributes_.clear();
    }

    Rewriting how_;
    std::set<std::string_view> initialised_;
    /// Of the next object.
    std::map<std::string_view, std::string_view> attributes_;
    std::string instance_;
    bool reads_memory_ = false;
    std::uint64_t memory_bits_ = 0;
    std::string blanks_;
    std::string text_;
};

}  // namespace

std::string Origin::place() const {
    return line == 0 ? "" : fmt::format("{}:{}", file, line);
}

// Merged cells have several places, and mapped ones also those in Yosys's own files.
Origin origin_of(std::string_view name, std::string_view hdlname, std::string_view src) {
    Origin origin{instance_in(name, hdlname), ""};
    while (!src.empty()) {
        std::string_view place = take_until(src, '|');
        if (place.starts_with(tag_mark)) {
            place.remove_prefix(1);
            origin.instance = take_until(place, tag_mark);
            origin.line = static_cast<unsigned>(leading_number(take_until(place, tag_mark)));
            origin.file = place;
            break;
        }
        const bool is_of_yosys =
            has(place, "share/yosys/") || has(place, "share/xilinx/") || has(place, "/brams_map.v:");
        if (origin.line > 0 || !has(place, ":") || is_of_yosys) continue;
        origin.file = place.substr(0, place.rfind(':'));
        origin.line = static_cast<unsigned>(leading_number(place.substr(place.rfind(':') + 1)));
    }
    return origin;
}

std::string rewritten(std::string_view rtlil, Rewriting how) {
    return Rewriter(rtlil, how).text();
}

}  // namespace slicebank::verilog
