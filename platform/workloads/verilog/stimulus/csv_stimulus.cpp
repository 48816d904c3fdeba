#include "platform/workloads/verilog/stimulus/csv_stimulus.hpp"

#include <fmt/format.h>

#include "platform/io/input_file.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

/// Without the blanks and quotes around them, and without empty ones at the end. A run of spaces is one
/// separator.
void split(std::string_view line, char separator, std::vector<std::string_view>& fields) {
    fields.clear();
    bool quoted = false;
    for (std::size_t start = 0, at = 0; at <= line.size(); ++at) {
        if (at < line.size() && line[at] == '"') quoted = !quoted;
        if (at < line.size() && (quoted || line[at] != separator)) continue;
        fields.push_back(trimmed(line.substr(start, at - start), " \t\""));
        start = at + 1;
    }
    if (separator == ' ') std::erase(fields, std::string_view());
    while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

class CsvReader {
public:
    CsvReader(std::filesystem::path file, std::string_view text, const Pins& inputs)
        : file_(std::move(file)), rest_(text), inputs_(inputs), stimulus_{Rows(inputs.words)} {}

    Stimulus read() && {
        read_header();
        // An empty row may be the file's end, or a cycle whose values were lost.
        std::size_t empty_line = 0;
        while (!rest_.empty()) {
            const std::string_view line = next_line();
            if (trimmed(line).empty() || line.starts_with("//") || is_comment(line)) continue;
            split(line, separator_, fields_);
            if (fields_.empty() && empty_line == 0) empty_line = line_;
            if (fields_.empty()) continue;
            if (empty_line != 0)
                throw error_at(file_, empty_line, "this row is empty; fill it in or delete it.");
            try {
                read_row();
            } catch (const Error& refusal) {
                throw error_at(file_, line_, refusal.what());
            }
        }
        if (stimulus_.rows.size() == 0)
            throw error_at(file_, stimulus_.line, "there is no row below this header.");
        return std::move(stimulus_);
    }

private:
    std::string_view next_line() {
        ++line_;
        return take_until(rest_, '\n');
    }

    /// A spreadsheet's errors, such as #N/A and #DIV/0!, are none.
    static bool is_comment(std::string_view line) {
        const std::string_view first = line.substr(0, line.find_first_of(",;\t"));
        return line.starts_with('#') &&
               (has(first, " ") || !(first.starts_with("#N") || first.ends_with('!')));
    }

    const Pin* pin_named(std::string_view field) const {
        const Pin* const pin = inputs_.find(field);
        return pin != nullptr || !has(field, ":") ? pin
                                                  : inputs_.find(trimmed(field.substr(0, field.rfind('['))));
    }

    std::size_t inputs_in(std::string_view line, char separator) {
        split(line, separator, fields_);
        return static_cast<std::size_t>(
            std::ranges::count_if(fields_, [&](auto field) { return pin_named(field) != nullptr; }));
    }

    /// Of the lines above the first number, the one that names the most inputs. NumPy writes it as a comment.
    void read_header() {
        std::string_view header;
        std::size_t most = 0;
        std::string_view above;
        while (!rest_.empty() &&
               !has("0123456789-+", trimmed(rest_.substr(0, 200), " \t\",;").substr(0, 1))) {
            const std::string_view whole = next_line();
            const std::string_view line = whole.substr(whole.starts_with('#') ? 1 : 0);
            if (most > 0 && (lower_case(line).starts_with("true") || lower_case(line).starts_with("false")))
                break;
            if (!trimmed(line).empty()) above = line;
            for (const char separator : std::string_view(" \t;,")) {
                const std::size_t named = inputs_in(line, separator);
                if (named == 0 || named < most ||
                    (separator == ' ' && named < fields_.size() && whole != line))
                    continue;
                std::tie(header, most, separator_, stimulus_.line, below_header_) =
                    std::tie(line, named, separator, line_, rest_);
            }
        }
        if (most == 0) {
            std::vector<std::string_view> names;
            for (const Pin& pin : inputs_.all) names.emplace_back(pin.name);
            throw error_at(file_, std::max<std::size_t>(line_, 1),
                           fmt::format("no header names an input of the design{}; its inputs are {}.",
                                       above.empty() ? "" : fmt::format(", as {} does not", in_quotes(above)),
                                       fmt::join(names, ", ")));
        }
        line_ = stimulus_.line;
        rest_ = below_header_;
        take_columns(header);
    }

    void take_columns(std::string_view header) {
        split(header, separator_, fields_);
        std::vector<std::string> others;
        for (const std::string_view field : fields_) {
            const Pin* const pin = columns_.emplace_back(pin_named(field));
            if (pin == nullptr && !field.empty()) others.push_back(in_quotes(field));
            if (pin == nullptr) continue;
            if (std::ranges::count(stimulus_.given, pin) > 0)
                throw error_at(file_, line_, fmt::format("the header names {} twice.", pin->name));
            stimulus_.given.push_back(pin);
        }
        if (others.empty()) return;
        stimulus_.notes.push_back(fmt::format(
            "The stimulus has columns that are no inputs, and were left out: {}.", fmt::join(others, ", ")));
    }

    void read_row() {
        if (fields_.size() > columns_.size())
            throw Error(fmt::format("this row has {} fields, and the header has {}.", fields_.size(),
                                    columns_.size()));
        fields_.resize(columns_.size());
        const Levels row = stimulus_.rows.add();
        for (std::size_t at = 0; at < columns_.size(); ++at) {
            if (columns_[at] == nullptr) continue;
            if (fields_[at].empty()) throw Error(fmt::format("this row has no {}.", columns_[at]->name));
            columns_[at]->set(row, fields_[at]);
        }
    }

    std::filesystem::path file_;
    std::string_view rest_;
    std::string_view below_header_;
    const Pins& inputs_;
    Stimulus stimulus_;
    std::size_t line_ = 0;
    char separator_ = ',';
    std::vector<std::string_view> fields_;
    /// Null for those that are no inputs.
    std::vector<const Pin*> columns_;
};

}  // namespace

Stimulus read_csv_stimulus(const std::filesystem::path& file, std::string_view text, const Pins& inputs) {
    return CsvReader(file, text, inputs).read();
}

}  // namespace slicebank::verilog
