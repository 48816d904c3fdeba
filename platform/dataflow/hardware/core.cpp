#include "platform/dataflow/hardware/core.hpp"

#include <span>

#include "models/fpga/fabric/luts.hpp"
#include "platform/dataflow/hardware/size.hpp"

namespace slicebank::dataflow {

Core::Core(const Graph& graph, const Netlist& netlist, Schedule schedule)
    : netlist_(netlist),
      datapath_(graph, netlist),
      schedule_(schedule),
      samples_(Packing::of_samples(netlist)),
      results_(Packing::of_results(netlist)),
      pins_(netlist.inputs.size()),
      waves_(netlist.inputs.size()) {}

stream::Core::Stretch Core::ahead() const {
    if (in_reset()) return {schedule_.reset_edges - edges_, 0};
    if (takes_sample()) return {netlist_.interval == 1 ? samples_end() - edges_ : 1, samples_.bytes()};
    if (edges_ < samples_end()) return {netlist_.interval - edges_since_sample(), 0};
    return {samples_end() + netlist_.depth + schedule_.idle_edges - edges_, 0};
}

void Core::settle(stream::Bytes item) {
    pins_[0] = takes_sample() ? 1 : 0;
    for (std::size_t i = 0; i < samples_.words() && takes_sample(); ++i)
        pins_[i + 1] = samples_.read(item, i);
    datapath_.settle(pins_);
    leaving_.clear();
    if (datapath_.output(0) != 0)
        results_.append(leaving_, [&](std::size_t i) { return datapath_.output(i + 1); });
}

void Core::tick() {
    if (!leaving_.empty()) last_result_edge_ = edges_;
    if (!in_reset()) datapath_.tick();
    ++edges_;
}

void Core::drive_waves(std::size_t edges, stream::Bytes items) {
    pins_[0] = takes_sample() ? 1 : 0;
    for (std::size_t i = 0; i < pins_.size(); ++i) waves_[i].assign(edges, pins_[i]);
    for (std::size_t i = 0; i < samples_.words() && takes_sample(); ++i) {
        std::vector<Word>& wave = waves_[i + 1];
        for (std::size_t edge = 0; edge < edges; ++edge)
            wave[edge] = samples_.read(items.subspan(edge * samples_.bytes()), i);
        pins_[i + 1] = wave.back();
    }
}

void Core::run(std::size_t edges, stream::Bytes items, stream::Results& results) {
    if (netlist_.has_feedback) return stream::Core::run(edges, items, results);
    if (!in_reset()) {
        drive_waves(edges, items);
        datapath_.run(std::vector<std::span<const Word>>(waves_.begin(), waves_.end()));
        std::vector<std::span<const Word>> outputs(1 + results_.words());
        for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = datapath_.output_wave(i);
        for (std::size_t edge = 0; edge < edges; ++edge) {
            if (outputs[0][edge] == 0) continue;
            results_.append(results.bytes, [&](std::size_t i) { return outputs[i + 1][edge]; });
            results.pieces.push_back({edge, results_.bytes()});
            last_result_edge_ = edges_ + edge;
        }
    }
    edges_ += edges;
}

void Core::declare(const Scope& scope) const {
    datapath_.declare(scope);
    const Size size = size_of(netlist_);
    scope.use(fpga::luts, size.luts + size.memory_luts);
    if (size.memory_luts > 0) scope.use(fpga::memory_luts, size.memory_luts);
}

}  // namespace slicebank::dataflow
