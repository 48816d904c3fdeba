#include "platform/run/gpu/kernel_sources.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "platform/io/input_file.hpp"

namespace slicebank {

Report::Source read_source(const std::filesystem::path& path) {
    constexpr std::size_t max_megabytes = 16;
    Report::Source source{path.filename()};
    std::error_code unknown;
    if (!std::filesystem::is_regular_file(path, unknown)) {
        source.caveat = fmt::format("The source is missing or has moved: it is not at {}.", path.string());
        return source;
    }
    try {
        source.text = read_file(path, max_megabytes);
    } catch (const Error& error) {
        source.caveat = fmt::format("The source is not shown: {}", error.what());
    }
    return source;
}

void add_sources(Report& report, const std::function<Report::Source(const Diagnosis::Place&)>& find) {
    std::map<std::string, const Diagnosis::Place*> last_places;
    const auto note = [&](const Diagnosis::Place& place) {
        const Diagnosis::Place*& last = last_places[place.path];
        if (last == nullptr || last->line < place.line) last = &place;
    };
    for (const Report::Kernel* kernel : report.ranked_kernels()) {
        for (const Diagnosis::Line& line : kernel->profile.value().diagnosis.lines) {
            note(line.place);
            for (const Diagnosis::Call& call : line.calls) std::ranges::for_each(call.from, note);
        }
    }
    for (const auto& [path, last] : last_places) {
        Report::Source& source = report.sources.emplace_back(find(*last));
        source.file = last->file;
        source.path = path;
        if (source.caveat.empty() &&
            std::ranges::count(source.text, '\n') + (source.text.ends_with('\n') ? 0 : 1) < last->line)
            source.caveat =
                fmt::format("The source has changed since the build: it has no line {}.", last->line);
    }
}

}  // namespace slicebank
