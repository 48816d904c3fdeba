#include "platform/report/quotes.hpp"

#include <algorithm>

#include "platform/report/layout.hpp"

namespace slicebank {
namespace {

constexpr std::string_view white_space = " \t\r\f\v";

std::string cut_short(std::string_view line) {
    constexpr std::size_t longest_quote = 200;
    line = line.substr(0, line.find_last_not_of(white_space) + 1);
    return shortened(std::string(line.substr(0, longest_quote + 1)), longest_quote);
}

}  // namespace

std::string Quotes::File::line(std::size_t number) const {
    return number - 1 < lines.size() ? cut_short(lines[number - 1]) : "";
}

Quotes::Quotes(std::span<const Report::Source> sources) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    for (const Report::Source& source : sources) {
        paths_.emplace(source.file, source.path);
        File& file = files_[source.path] = {{}, source.caveat};
        std::string_view rest = source.text;
        if (rest.starts_with(byte_order_mark)) rest.remove_prefix(byte_order_mark.size());
        while (!rest.empty()) {
            const std::string_view line = file.lines.emplace_back(rest.substr(0, rest.find('\n')));
            rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        }
    }
}

const Quotes::File& Quotes::file(const std::string& path) const {
    const auto found = files_.find(path);
    return found == files_.end() ? unknown_ : found->second;
}

std::optional<std::string> Quotes::text_at(const Diagnosis::Place& place) const {
    if (place.path.empty() && paths_.count(place.file) != 1) return std::nullopt;
    const File& quoted = file(place.path.empty() ? paths_.find(place.file)->second : place.path);
    if (!quoted.caveat.empty() || place.line == 0 || place.line > quoted.lines.size()) return std::nullopt;
    const std::string_view line = quoted.lines[place.line - 1];
    return cut_short(line.substr(std::min(line.find_first_not_of(white_space), line.size())));
}

}  // namespace slicebank
