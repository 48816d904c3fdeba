#include "platform/io/table_file.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "platform/io/input_file.hpp"
#include "platform/io/text_file.hpp"

namespace slicebank {
namespace {

using Fields = std::vector<std::string_view>;

constexpr std::size_t max_table_megabytes = 500;
constexpr std::string_view separators = ",;\t ";

/// Without the blanks and quotes around them, and without empty ones at the end. A run of blanks is one
/// separator.
Fields split_fields(std::string_view line, char separator) {
    constexpr std::string_view padding = " \t\"";
    Fields fields;
    bool quoted = false;
    for (std::size_t start = 0, at = 0; at <= line.size(); ++at) {
        if (at < line.size() && line[at] == '"') quoted = !quoted;
        if (at < line.size() && (quoted || line[at] != separator)) continue;
        std::string_view field = line.substr(start, at - start);
        field.remove_prefix(std::min(field.size(), field.find_first_not_of(padding)));
        fields.push_back(field.substr(0, field.find_last_not_of(padding) + 1));
        start = at + 1;
    }
    if (separator == ' ') std::erase(fields, std::string_view());
    while (!fields.empty() && fields.back().empty()) fields.pop_back();
    return fields;
}

/// With a decimal point or a decimal comma.
std::optional<double> finite_number(std::string_view field) {
    std::string text(field.substr(field.starts_with('+') && !field.starts_with("+-") ? 1 : 0));
    std::ranges::replace(text, ',', '.');
    double number = 0;
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, number);
    return error == std::errc{} && end == last && std::isfinite(number) ? std::optional(number)
                                                                        : std::nullopt;
}

/// Such as #N/A, #DIV/0!, #NAME? and their translations.
bool is_spreadsheet_error(std::string_view field) {
    if (field == "#N/A" || field == "#NV" || field == "#N/D" || field == "#N/B") return true;
    return (field.ends_with('!') || field.ends_with('?')) &&
           field.find_first_of(" abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
}

struct Header {
    char separator;
    std::size_t fields;
    std::vector<std::size_t> columns;
    bool names_twice = false;
    /// A name with more to it, such as a unit.
    std::string_view annotated = {};
};

bool starts_in_any_case(std::string_view field, std::string_view name) {
    const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
    return field.size() >= name.size() &&
           std::ranges::equal(field.substr(0, name.size()), name, {}, lower, lower);
}

/// Adds the column of that name, and returns whether there is one. Case matters only between two names.
bool find_column(Header& header, const Fields& fields, std::string_view name,
                 const std::vector<std::string>& names) {
    std::optional<std::size_t> plain;
    std::string_view annotated;
    for (std::size_t column = 0; column < fields.size(); ++column) {
        const std::string_view field = fields[column];
        if (!starts_in_any_case(field, name) || (field != name && std::ranges::count(names, field) > 0))
            continue;
        const bool unit_follows = header.separator == ' ' && column + 1 < fields.size() &&
                                  fields[column + 1].find_first_of("([") == 0;
        if (field.size() == name.size() && !unit_follows) {
            header.names_twice |= plain.has_value();
            plain = column;
        } else if (field.size() == name.size()) {
            annotated = {field.data(), fields[column + 1].data() + fields[column + 1].size()};
        } else if (std::isalpha(static_cast<unsigned char>(field[name.size()])) == 0) {
            annotated = field;
        }
    }
    header.columns.push_back(plain.value_or(0));
    if (!plain && header.annotated.empty()) header.annotated = annotated;
    return plain || !annotated.empty();
}

/// NumPy writes its header as a comment.
std::optional<Header> header_in(std::string_view line, const std::vector<std::string>& names) {
    line.remove_prefix(line.starts_with('#') ? 1 : 0);
    std::optional<Header> with_units;
    for (const char separator : separators) {
        if (separator == ' ' && line.find_first_of(",;") != std::string_view::npos) break;
        const Fields fields = split_fields(line, separator);
        // In a file of one column, a comma is a decimal one.
        const bool is_alone = fields.size() == 1 && line.find(separator) == std::string_view::npos;
        Header header{is_alone ? ';' : separator, fields.size()};
        if (!std::ranges::all_of(
                names, [&](const std::string& name) { return find_column(header, fields, name, names); }))
            continue;
        if (header.annotated.empty()) return header;
        if (!with_units) with_units = header;
    }
    return with_units;
}

bool is_row_of_numbers(std::string_view line, std::size_t columns) {
    return std::ranges::any_of(separators, [&](char separator) {
        const Fields fields = split_fields(line, separator);
        return fields.size() >= (separator == ' ' ? columns : std::min<std::size_t>(columns, 2)) &&
               std::ranges::all_of(fields, [](auto field) { return finite_number(field).has_value(); });
    });
}

class TableReader {
public:
    TableReader(std::filesystem::path path, std::string_view text, const TableForm& form)
        : path_(std::move(path)), rest_(text), form_(form), names_(form.columns) {}

    std::vector<double> read() && {
        seek_header();
        std::vector<double> numbers;
        while (const auto line = next_line()) {
            if (!is_comment(*line)) append_row(*line, numbers);
        }
        if (numbers.empty())
            throw Error(fmt::format("{} has no {} below its header.", path_.string(), form_.rows));
        return numbers;
    }

private:
    /// Such as "x, y or z".
    std::string listed(std::string_view conjunction) const {
        if (names_.size() == 1) return names_.front();
        return fmt::format("{} {} {}", fmt::join(names_.begin(), names_.end() - 1, ", "), conjunction,
                           names_.back());
    }

    /// Takes a file that begins with a lone number, if one column is wanted.
    bool needs_no_header() {
        TableReader ahead = *this;
        auto line = ahead.next_line();
        while (line && line->starts_with('#') && !header_in(*line, names_)) line = ahead.next_line();
        if (names_.size() > 1 || !line || line->find(',') != std::string_view::npos) return false;
        const Fields fields = split_fields(*line, ';');
        if (fields.size() != 1 || !finite_number(fields.front())) return false;
        header_ = {';', 1, {0}};
        return true;
    }

    /// Skips blank ones.
    std::optional<std::string_view> next_line() {
        while (!rest_.empty()) {
            const std::string_view line = rest_.substr(0, rest_.find('\n'));
            rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
            ++line_;
            if (line.find_first_not_of(" \t,;\"") != std::string_view::npos) return line;
            // So pandas writes a missing value in a file of one column.
            if (header_.fields == 1 && line == R"("")") return line;
        }
        return std::nullopt;
    }

    /// What stands above the header is a title, unless it holds numbers that would be lost. A comment or a
    /// sentence may name the columns too, and is the header only if none follows before the numbers.
    void seek_header() {
        if (needs_no_header()) return;
        std::size_t header_line = 0;
        std::string_view below_header;
        while (const auto line = next_line()) {
            if (const auto header = header_in(*line, names_)) {
                header_ = *header;
                header_line = line_;
                below_header = rest_;
                if (!line->starts_with('#') && header->separator != ' ' && header->annotated.empty()) break;
            } else if (header_line > 0 && (is_row_of_numbers(*line, names_.size()) || has_number(*line))) {
                break;
            } else if (is_row_of_numbers(*line, names_.size())) {
                throw error_at(
                    path_, line_,
                    fmt::format("no header above this row names the column{} {}; add or correct one.",
                                names_.size() == 1 ? "" : "s", listed("and")));
            }
        }
        if (header_line == 0)
            throw Error(fmt::format("{} has no header; add a line '{}' above the {}.", path_.string(),
                                    fmt::join(names_, ","), form_.rows));
        line_ = header_line;
        rest_ = below_header;
        if (header_.names_twice)
            throw error_at(path_, line_,
                           fmt::format("the header names {} twice; rename one column.", listed("or")));
        if (header_.annotated.empty()) return;
        throw error_at(path_, line_,
                       fmt::format("the header has {} for a plain {}; name the columns so, and {}.",
                                   in_quotes(header_.annotated), listed("or"), form_.about_units));
    }

    bool has_number(std::string_view line) const {
        const Fields fields = split_fields(line, header_.separator);
        if (header_.separator == ' ' && !fields.empty() && fields.front() == "#") return false;
        return std::ranges::any_of(header_.columns, [&](std::size_t column) {
            return column < fields.size() && finite_number(fields[column]);
        });
    }

    /// A row can start with '#' too, and to skip one would shift all later results.
    bool is_comment(std::string_view line) const {
        if (!line.starts_with('#')) return false;
        const Fields fields = split_fields(line, header_.separator);
        if (header_in(line, names_) || (header_.separator == ' ' && fields.front() == "#")) return true;
        const auto with_empty = static_cast<std::size_t>(std::ranges::count(line, header_.separator)) + 1;
        // A spreadsheet pads a comment with empty fields, and so it does a lone error.
        const bool fills_row =
            header_.fields > 1 &&
            (fields.size() == header_.fields || (with_empty == header_.fields && !line.starts_with("# ")));
        return !fills_row && !is_spreadsheet_error(fields.front()) && !has_number(line);
    }

    void append_row(std::string_view line, std::vector<double>& numbers) const {
        const Fields fields = split_fields(line, header_.separator);
        if (fields.size() > header_.fields) {
            throw error_at(
                path_, line_,
                fmt::format(
                    "this row is ambiguous: it has {} fields, and the header has {}. With decimal commas, "
                    "separate by semicolons.",
                    fields.size(), header_.fields));
        }
        for (std::size_t i = 0; i < names_.size(); ++i) {
            const std::size_t column = header_.columns[i];
            if (column >= fields.size() || fields[column].empty()) {
                throw error_at(
                    path_, line_,
                    fmt::format("this row has no {}; fill it in, and separate the fields as the header does.",
                                names_[i]));
            }
            const auto number = finite_number(fields[column]);
            if (!number) {
                throw error_at(
                    path_, line_,
                    fmt::format("{} must be a finite number, not {}{}.", names_[i], in_quotes(fields[column]),
                                line.starts_with('#')
                                    ? "; this line has the form of a row, so correct or delete it"
                                    : ""));
            }
            numbers.push_back(*number);
        }
    }

    std::filesystem::path path_;
    std::string_view rest_;
    const TableForm& form_;
    const std::vector<std::string>& names_;
    std::size_t line_ = 0;
    Header header_{};
};

}  // namespace

std::vector<double> read_table(const std::filesystem::path& path, const TableForm& form) {
    const std::string text = read_text(path, max_table_megabytes);
    return TableReader(path, text, form).read();
}

}  // namespace slicebank
