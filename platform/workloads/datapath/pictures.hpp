#pragma once

#include <span>
#include <string>
#include <vector>

#include "platform/dataflow/language/graph.hpp"
#include "platform/run/workload.hpp"
#include "sw/common/image.hpp"

namespace slicebank::datapath {

/// The first few outputs as pictures of an image's size.
class Pictures {
public:
    static constexpr const char* first_file = "output.png";

    Pictures(const dataflow::Graph& graph, const sw::GreyImage& like);

    void take(std::span<const double> outputs);
    void account(Outcome& outcome) const;

private:
    struct Picture {
        std::string output;
        double gain;
        sw::GreyImage image;
        std::uint64_t clipped = 0;
    };

    std::vector<Picture> pictures_;
    std::size_t taken_ = 0;
};

}  // namespace slicebank::datapath
