// A design between the ports of a Zynq: when it is clocked, and when it is done.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "models/axi/bottleneck.hpp"
#include "platform/workloads/verilog/axi/master_link.hpp"
#include "platform/workloads/verilog/axi/stream_link.hpp"
#include "platform/workloads/verilog/driver.hpp"

namespace slicebank::verilog {

class BusBench {
public:
    struct Limits {
        std::optional<std::uint64_t> cycles;
        std::optional<std::uint64_t> quiet_cycles;
    };

    /// The references outlive it.
    BusBench(Circuit& circuit, Driver& driver, std::deque<StreamLink>& streams,
             std::deque<MasterLink>& masters, Limits limits, Trace& trace);

    /// One for each link, the streams' first.
    std::vector<axi::Master*> ports();

    /// The cycle after the last transfer before the run began to end.
    std::uint64_t busy_cycles() const { return busy_cycles_; }
    axi::DesignTimes design_times() const { return {quiet_cycles_, waiting_cycles_}; }
    /// Whether a limit ended the run, and not the design's falling quiet.
    bool was_cut_short() const { return was_cut_short_; }

private:
    /// The design takes all ports' wires at once, so the last port to be served settles and clocks it.
    struct Port final : axi::Master {
        Port(BusBench& its_bench, Link& its_link) : bench(its_bench), link(its_link) {}

        std::uint64_t cycles_left() const override { return bench.is_done_ ? 0 : 1; }
        void drive(axi::Bus& wires) const override;
        void tick(const axi::Bus& wires) override;

        BusBench& bench;
        Link& link;
        mutable axi::Bus* bus = nullptr;
    };

    void settle();
    void tick();
    bool is_over();

    Circuit& circuit_;
    Driver& driver_;
    const std::deque<StreamLink>& streams_;
    Limits limits_;
    Trace& trace_;
    std::deque<Port> ports_;
    std::uint64_t cycle_ = 0;
    std::uint64_t busy_cycles_ = 0;
    /// Since the last transfer or stimulus, until the run begins to end.
    std::uint64_t quiet_cycles_ = 0;
    std::uint64_t waiting_cycles_ = 0;
    /// The last in which there was still input or stimulus to give.
    std::uint64_t fed_cycles_ = 0;
    bool is_closed_ = false;
    bool was_cut_short_ = false;
    bool is_done_ = false;
};

}  // namespace slicebank::verilog
