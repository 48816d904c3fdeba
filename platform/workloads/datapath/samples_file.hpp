// The user's own samples. See docs/filters.md.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "platform/dataflow/analysis/samples.hpp"
#include "platform/run/workload.hpp"
#include "sw/common/image.hpp"

namespace slicebank::datapath {

class SamplesFile {
public:
    /// A table with a column for each input, or an image for a single input. Throws an Error for anything
    /// else. The graph must outlive it.
    SamplesFile(const std::filesystem::path& path, const dataflow::Graph& graph);

    std::uint64_t count() const;
    const std::optional<sw::GreyImage>& image() const { return image_; }

    /// Gives each value cut to its input's range, while this lasts.
    dataflow::Source source() const;

    /// Names the file, and reports the values that were outside their ranges.
    void account(Outcome& outcome, bool wants_picture) const;

private:
    double value(std::size_t index) const { return image_ ? image_->pixels[index] : numbers_[index]; }
    std::string place_of(std::size_t sample) const;

    std::string name_;
    const dataflow::Graph& graph_;
    std::optional<sw::GreyImage> image_;
    std::vector<double> numbers_;
};

}  // namespace slicebank::datapath
