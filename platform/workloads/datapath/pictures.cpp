#include "platform/workloads/datapath/pictures.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "platform/io/image_file.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::datapath {

Pictures::Pictures(const dataflow::Graph& graph, const sw::GreyImage& like) {
    constexpr std::size_t most = 8;
    for (const auto& [output, node] :
         std::span(graph.outputs()).first(std::min(most, graph.outputs().size()))) {
        const dataflow::Range range = graph[node].range;
        pictures_.push_back(
            {output, range.least >= 0 && range.most <= 1 + 1e-9 ? 255.0 : 1.0, {like.width, like.height}});
    }
}

void Pictures::take(std::span<const double> outputs) {
    for (std::size_t i = 0; Picture & picture : pictures_) {
        const double level = std::floor(picture.gain * outputs[i++] + 0.5);
        if (level < 0 || level > 255) ++picture.clipped;
        picture.image.pixels[taken_] = static_cast<std::uint8_t>(std::clamp(level, 0.0, 255.0));
    }
    ++taken_;
}

void Pictures::account(Outcome& outcome) const {
    for (const Picture& picture : pictures_) {
        const std::string file =
            &picture == pictures_.data() ? first_file : fmt::format("output_{}.png", picture.output);
        outcome.files.push_back(png_file(file, picture.image));
        std::vector<std::string>& notes = outcome.report.notes;
        if (picture.gain != 1)
            notes.push_back(fmt::format("{} stays within [0, 1], so {} shows 1 as white.",
                                        in_quotes(picture.output), file));
        if (picture.clipped == 0) continue;
        notes.push_back(fmt::format("{} pixels of {} are clipped, where {} is below 0 or above 255.",
                                    with_separators(picture.clipped), file, in_quotes(picture.output)));
    }
}

}  // namespace slicebank::datapath
