// The rules of AXI4 for one bus. They agree with Arm's AMBA AXI and ACE Protocol Specification (IHI 0022E):
// sections A3.2.1, A3.2.2, A3.3, A3.4.1, A3.4.3 and A3.4.4 on handshakes, bursts and responses, and chapter
// A5 on IDs and ordering. See docs/axi.md for those that are left out.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "models/axi/protocol/channels.hpp"
#include "models/core/error.hpp"

namespace slicebank::axi {

/// Beside each stands Arm's assertion for it, after AXI4_ERRM_ or AXI4_ERRS_, as AMD's documentation has it.
enum class Rule {
    valid_held,              // xVALID_STABLE, on all five channels
    payload_held,            // the other *_STABLE
    burst_type,              // AxBURST
    beat_size,               // AxSIZE
    boundary,                // AxADDR_BOUNDARY
    fixed_length,            // AxLEN_FIXED
    wrap_length,             // AxLEN_WRAP
    wrap_alignment,          // AxADDR_WRAP_ALIGN
    write_last,              // WDATA_NUM. Data comes in the order of the addresses, and may lead them.
    strobes,                 // WSTRB
    response_after_address,  // BRESP_AW
    response_after_data,     // BRESP_WLAST
    read_id,                 // RID. Data belongs to the oldest open read of its ID; IDs may interleave.
    read_last,               // RDATA_NUM
    exclusive_okay,          // xRESP_EXOKAY
    all_done,                // *_ALL_DONE_EOS
    hang,                    // None: Arm only recommends a longest wait.
};

class Violation : public Error {
public:
    Violation(Rule broken, const std::string& message) : Error(message), rule(broken) {}

    Rule rule;
};

/// Watches a bus, and throws a Violation in the first cycle that breaks a rule.
class Checker {
public:
    /// A bus hangs when something is offered or outstanding and no channel moves for `hang_cycles`.
    Checker(std::string name, unsigned bus_bytes, std::uint64_t hang_cycles);

    void tick(const Bus& bus);

    /// To be called when the master is done.
    void finish() const;

private:
    struct Open {
        Command command;
        unsigned beats = 0;
    };

    template <class Payload>
    void check_held(std::string_view name, const Channel<Payload>& now, Channel<Payload>& before) const;
    void check_command(std::string_view name, const Command& command) const;
    void check_read_data(const Channel<ReadData>& r);
    void check_response(const Channel<WriteResponse>& b);
    void check_write_data(const WriteData& beat);
    void check_progress(const Bus& bus);
    bool has_outstanding() const;
    std::string outstanding() const;
    [[noreturn]] void fail(Rule rule, std::string_view detail) const;

    std::string name_;
    unsigned bus_bytes_;
    std::uint64_t hang_cycles_;
    std::uint64_t cycle_ = 0;
    std::uint64_t still_cycles_ = 0;
    Bus stalled_;  // a channel is valid here if it stalled in the cycle before
    std::deque<Open> reads_;
    std::deque<Open> writes_;  // that lack data
    std::deque<WriteData> early_data_;
    std::deque<std::uint8_t> unanswered_ids_;
};

}  // namespace slicebank::axi
