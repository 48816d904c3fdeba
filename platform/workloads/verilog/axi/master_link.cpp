#include "platform/workloads/verilog/axi/master_link.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace slicebank::verilog {

MasterLink::Address::Address(const Connector& pins, const std::string& name)
    : valid(pins.output(name, "valid")),
      ready(pins.input(name, "ready")),
      addr(pins.output(name, "addr")),
      id(pins.output(name, "id")),
      len(pins.output(name, "len")),
      size(pins.output(name, "size")),
      burst(pins.output(name, "burst")) {}

MasterLink::MasterLink(const Connector& pins, std::string its_prefix)
    : prefix(std::move(its_prefix)),
      ar_(pins, prefix + "ar"),
      aw_(pins, prefix + "aw"),
      rvalid_(pins.input(prefix, "rvalid")),
      rready_(pins.output(prefix, "rready")),
      rdata_(pins.input(prefix, "rdata")),
      rid_(pins.input(prefix, "rid")),
      rresp_(pins.input(prefix, "rresp")),
      rlast_(pins.input(prefix, "rlast")),
      wvalid_(pins.output(prefix, "wvalid")),
      wready_(pins.input(prefix, "wready")),
      wdata_(pins.output(prefix, "wdata")),
      wstrb_(pins.output(prefix, "wstrb")),
      wlast_(pins.output(prefix, "wlast")),
      bvalid_(pins.input(prefix, "bvalid")),
      bready_(pins.output(prefix, "bready")),
      bid_(pins.input(prefix, "bid")),
      bresp_(pins.input(prefix, "bresp")) {}

// Once closed, only what an open burst needs may pass: its address or data, or for a design that copies and
// has come to a stop, a burst the other way.
void MasterLink::to_design(const axi::Bus& bus, bool is_open) {
    constexpr std::uint64_t stop_cycles = 16;
    const bool needs_write = still_cycles_ >= stop_cycles && bus.r.valid;
    const bool needs_read = still_cycles_ >= stop_cycles && open_reads_ == 0 && !writes_.empty();
    ar_.may_pass = is_open || needs_read || ar_.is_held;
    aw_.may_pass =
        is_open || needs_write || aw_.is_held || (writes_.empty() && (!beats_.empty() || w_is_held_));
    w_may_pass_ = is_open || needs_write || w_is_held_ || !writes_.empty();
    ar_.ready.set(bus.ar.ready && ar_.may_pass ? 1 : 0);
    aw_.ready.set(bus.aw.ready && aw_.may_pass ? 1 : 0);
    wready_.set(bus.w.ready && w_may_pass_ ? 1 : 0);

    const axi::ReadData read = bus.r.valid ? bus.r.payload : axi::ReadData{};
    rvalid_.set(bus.r.valid ? 1 : 0);
    rdata_.set_bytes(bus.r.payload.data);
    rid_.set(read.id);
    rresp_.set(static_cast<std::uint64_t>(read.resp));
    rlast_.set(read.last ? 1 : 0);
    bvalid_.set(bus.b.valid ? 1 : 0);
    bid_.set(bus.b.payload.id);
    bresp_.set(static_cast<std::uint64_t>(bus.b.payload.resp));
}

void MasterLink::to_port(const Address& pins, axi::Channel<axi::Command>& channel) const {
    channel.valid = pins.valid.is_high() && pins.may_pass;
    if (!channel.valid) return;
    if (pins.id.value() > 255)
        throw Error(
            fmt::format("{} is {}, and a port takes IDs of 8 bits.", pins.id.pin()->name, pins.id.value()));
    channel.payload = {
        pins.addr.value(), static_cast<std::uint8_t>(pins.id.value()),
        static_cast<std::uint8_t>(pins.len.value()),
        static_cast<std::uint8_t>(pins.size.value(static_cast<unsigned>(std::countr_zero(bus_bytes()))) & 7U),
        static_cast<axi::Burst>(pins.burst.value(1) & 3U)};
}

void MasterLink::to_port(axi::Bus& bus) {
    to_port(ar_, bus.ar);
    to_port(aw_, bus.aw);
    bus.r.ready = rready_.is_high(true);
    bus.b.ready = bready_.is_high(true);
    bus.w.valid = wvalid_.is_high() && w_may_pass_;
    if (!bus.w.valid) return;
    bus.w.payload = {
        {}, static_cast<axi::Strobes>(wstrb_.value(low_bits(bus_bytes()))), wlast_.is_high(true)};
    std::ranges::copy(wdata_.as_bytes(), bus.w.payload.data.begin());
}

void MasterLink::note_written(const axi::WriteData& data) {
    const std::uint64_t word = writes_.front().beat(beat_).address / bus_bytes() * bus_bytes();
    if (data.strb != 0) {
        written_from = std::min(written_from, word + static_cast<unsigned>(std::countr_zero(data.strb)));
        written_to = std::max(written_to, word + static_cast<unsigned>(std::bit_width(data.strb)));
    }
    if (++beat_ < writes_.front().beats()) return;
    beat_ = 0;
    writes_.pop_front();
}

bool MasterLink::tick(const axi::Bus& bus) {
    ar_.is_held = bus.ar.stalls();
    aw_.is_held = bus.aw.stalls();
    w_is_held_ = bus.w.stalls();
    if (bus.ar.fires()) ++open_reads_;
    if (bus.r.fires() && bus.r.payload.last) --open_reads_;
    if (bus.aw.fires()) {
        ++open_writes_;
        writes_.push_back(bus.aw.payload);
    }
    if (bus.w.fires()) beats_.push_back(bus.w.payload);
    for (; !writes_.empty() && !beats_.empty(); beats_.pop_front()) note_written(beats_.front());
    if (bus.b.fires()) --open_writes_;
    if (bus.r.fires() && bus.r.payload.resp != axi::Response::okay) ++errors;
    if (bus.b.fires() && bus.b.payload.resp != axi::Response::okay) ++errors;
    const bool moves = bus.ar.fires() || bus.r.fires() || bus.aw.fires() || bus.w.fires() || bus.b.fires();
    still_cycles_ = moves ? 0 : still_cycles_ + 1;
    return moves;
}

bool MasterLink::holds_up(const axi::Bus& bus) const {
    if (bus.w.stalls()) return true;
    return !bus.r.valid && !bus.w.valid && open_reads_ + open_writes_ > 0;
}

bool MasterLink::is_done() const {
    return open_reads_ == 0 && open_writes_ == 0 && beats_.empty() && !ar_.is_held && !aw_.is_held &&
           !w_is_held_;
}

}  // namespace slicebank::verilog
