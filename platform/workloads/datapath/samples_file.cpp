#include "platform/workloads/datapath/samples_file.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include "platform/io/image_file.hpp"
#include "platform/io/table_file.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::datapath {

SamplesFile::SamplesFile(const std::filesystem::path& path, const dataflow::Graph& graph)
    : name_(path.filename().string()), graph_(graph) {
    // A column such as P1 or BMI begins as an image does.
    const std::string ending = boost::to_lower_copy(path.extension().string());
    if (ending == ".csv" || ending == ".tsv" || ending == ".txt" || !is_image_file(path)) {
        TableForm form{{}, "samples", "give the values in the units of the equations"};
        for (const dataflow::Port& port : graph.inputs()) form.columns.push_back(port.name);
        numbers_ = read_table(path, form);
    } else if (graph.inputs().size() == 1) {
        image_ = to_grey(read_image(path));
    } else {
        throw Error(
            fmt::format("{} is an image, which feeds one input, and the equations have {}; give a CSV "
                        "with a column for each.",
                        path.string(), graph.inputs().size()));
    }
}

std::uint64_t SamplesFile::count() const {
    return image_ ? image_->pixels.size() : numbers_.size() / graph_.inputs().size();
}

dataflow::Source SamplesFile::source() const {
    return [this, next = std::size_t{0}](std::span<double> inputs) mutable {
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            const auto [least, most] = graph_[graph_.inputs()[i].node].range;
            inputs[i] = std::clamp(value(next++), least, most);
        }
    };
}

std::string SamplesFile::place_of(std::size_t sample) const {
    if (!image_) return fmt::format("sample {}", with_separators(sample + 1));
    const auto width = static_cast<std::size_t>(image_->width);
    return fmt::format("column {} of row {}", sample % width, sample / width);
}

void SamplesFile::account(Outcome& outcome, bool wants_picture) const {
    constexpr std::size_t most_notes = 5;
    Report& report = outcome.report;
    report.input += fmt::format(", on {}", name_);
    if (image_ && wants_picture) report.input_picture = png_file("", *image_).preview;

    const std::size_t columns = graph_.inputs().size();
    std::vector<bool> is_outside(count());
    for (std::size_t column = 0, notes = 0; column < columns; ++column) {
        const auto& [input, node] = graph_.inputs()[column];
        const dataflow::Range stated = graph_[node].range;
        dataflow::Range found = stated;
        std::uint64_t outside = 0;
        std::size_t first = 0;
        for (std::size_t sample = 0; sample < is_outside.size(); ++sample) {
            const double given = value(sample * columns + column);
            if (given >= stated.least && given <= stated.most) continue;
            is_outside[sample] = true;
            if (outside++ == 0) first = sample;
            found = {std::min(found.least, given), std::max(found.most, given)};
        }
        if (outside == 0 || ++notes > most_notes) continue;
        report.notes.push_back(fmt::format(
            "{} has {} of its {} samples outside the range {} of {}, and they were cut to it. The first is "
            "{}, in {}. "
            "The range [{}, {}] would hold them all.",
            name_, with_separators(outside), with_separators(count()), to_string(stated), in_quotes(input),
            value(first * columns + column), place_of(first), found.least, found.most));
    }
    report.results.push_back(
        {"out_of_range", std::int64_t{std::count(is_outside.begin(), is_outside.end(), true)}, "samples"});
}

}  // namespace slicebank::datapath
