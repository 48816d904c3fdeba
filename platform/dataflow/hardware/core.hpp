#pragma once

#include <cstdint>
#include <vector>

#include "models/stream/core.hpp"
#include "platform/dataflow/hardware/datapath.hpp"
#include "platform/dataflow/hardware/packing.hpp"

namespace slicebank::dataflow {

/// A datapath that takes a sample as often as it can, and then drains with its inputs at rest.
class Core final : public stream::Core {
public:
    struct Schedule {
        std::uint64_t samples = 0;
        /// Before the first sample, with the clock stopped.
        std::uint64_t reset_edges = 0;
        /// After the one on which the last result leaves.
        std::uint64_t idle_edges = 0;
    };

    /// The references outlive it.
    Core(const Graph& graph, const Netlist& netlist, Schedule schedule);

    Stretch ahead() const override;
    unsigned most_result_bytes() const override { return results_.bytes(); }
    void settle(stream::Bytes item) override;
    stream::Bytes result() const override { return leaving_; }
    void tick() override;
    void run(std::size_t edges, stream::Bytes items, stream::Results& results) override;
    void declare(const Scope& scope) const override;

    unsigned sample_bytes() const { return samples_.bytes(); }
    bool in_reset() const { return edges_ < schedule_.reset_edges; }

    /// From the first sample's entry until the valid bit showed the latest result.
    std::uint64_t clocks_taken() const { return last_result_edge_ - schedule_.reset_edges; }

    const Datapath& datapath() const { return datapath_; }

private:
    /// The first edge after the last sample's.
    std::uint64_t samples_end() const {
        return schedule_.reset_edges + netlist_.clocks_to_take(schedule_.samples);
    }
    std::uint64_t edges_since_sample() const { return (edges_ - schedule_.reset_edges) % netlist_.interval; }
    bool takes_sample() const { return !in_reset() && edges_ < samples_end() && edges_since_sample() == 0; }
    void drive_waves(std::size_t edges, stream::Bytes items);

    const Netlist& netlist_;
    Datapath datapath_;
    Schedule schedule_;
    Packing samples_;
    Packing results_;
    std::uint64_t edges_ = 0;
    std::uint64_t last_result_edge_ = 0;
    /// Both have the valid bit first.
    std::vector<Word> pins_;
    std::vector<std::vector<Word>> waves_;
    std::vector<std::uint8_t> leaving_;
};

}  // namespace slicebank::dataflow
