// An AXI4 or AXI4-Lite master of the design, wired to a port.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <string>
#include <vector>

#include "platform/workloads/verilog/axi/interfaces.hpp"
#include "platform/workloads/verilog/axi/link.hpp"

namespace slicebank::verilog {

class MasterLink final : public Link {
public:
    MasterLink(const Connector& pins, std::string its_prefix);

    unsigned bus_bytes() const { return static_cast<unsigned>(std::max(rdata_.bytes(), wdata_.bytes())); }

    /// The pins that it drives.
    std::vector<BusPin> inputs() const {
        return {ar_.ready, aw_.ready, wready_, rvalid_, rdata_, rid_, rresp_, rlast_, bvalid_, bid_, bresp_};
    }

    void to_design(const axi::Bus& bus, bool is_open) override;
    void to_port(axi::Bus& bus) override;
    bool tick(const axi::Bus& bus) override;
    bool holds_up(const axi::Bus& bus) const override;
    void close() override {}
    bool is_busy() const override { return !is_done(); }
    bool is_done() const override;

    std::string prefix;
    /// The addresses that it has written lie between these.
    std::uint64_t written_from = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t written_to = 0;
    /// Beats and writes answered with SLVERR or DECERR.
    std::uint64_t errors = 0;

private:
    struct Address {
        Address(const Connector& pins, const std::string& name);

        BusPin valid, ready, addr, id, len, size, burst;
        /// It waits for READY, and so must stay.
        bool is_held = false;
        bool may_pass = false;
    };

    void to_port(const Address& pins, axi::Channel<axi::Command>& channel) const;
    void note_written(const axi::WriteData& data);

    Address ar_;
    Address aw_;
    BusPin rvalid_, rready_, rdata_, rid_, rresp_, rlast_;
    BusPin wvalid_, wready_, wdata_, wstrb_, wlast_;
    BusPin bvalid_, bready_, bid_, bresp_;
    bool w_is_held_ = false;
    bool w_may_pass_ = false;
    std::uint64_t still_cycles_ = 0;
    std::uint64_t open_reads_ = 0;
    std::uint64_t open_writes_ = 0;
    /// Addresses and beats that have yet to meet.
    std::deque<axi::Command> writes_;
    std::deque<axi::WriteData> beats_;
    unsigned beat_ = 0;
};

}  // namespace slicebank::verilog
