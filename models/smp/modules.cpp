#include "models/smp/modules.hpp"

#include <algorithm>
#include <functional>
#include <mutex>
#include <string>

#include <fmt/core.h>

#include "models/core/clock/period.hpp"
#include "models/core/error.hpp"
#include "models/core/rounding.hpp"

namespace slicebank::smp {
namespace {

using sc_core::sc_time;

/// Gives `serve` the payload's transaction, and answers the payload.
template <class Serve>
tlm::tlm_sync_enum complete(tlm::tlm_generic_payload& payload, Serve serve) {
    const auto* extension = payload.get_extension<CoherenceExtension>();
    if (extension != nullptr) {
        serve(*extension->transaction);
        // A bridge may have sent a copy of the payload.
        const LineData& data = extension->transaction->data;
        if (payload.is_read() && payload.get_data_ptr() != data.data())
            std::ranges::copy(data, payload.get_data_ptr());
    }
    payload.set_response_status(extension != nullptr ? tlm::TLM_OK_RESPONSE
                                                     : tlm::TLM_COMMAND_ERROR_RESPONSE);
    return tlm::TLM_COMPLETED;
}

}  // namespace

void Sender::send(tlm::tlm_fw_transport_if<>& target, Transaction& transaction, sc_time& delay) {
    if (unused_.empty()) unused_.push_back(&pool_.emplace_back(static_cast<tlm::tlm_mm_interface*>(this)));
    Packet& packet = *unused_.back();
    unused_.pop_back();
    packet.acquire();
    const auto direction =
        transaction.command == Command::write_back ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND;
    packet.set_command(transaction.command == Command::invalidate ? tlm::TLM_IGNORE_COMMAND : direction);
    packet.set_address(transaction.address);
    packet.set_data_ptr(transaction.data.data());
    packet.set_data_length(line_bytes);
    packet.set_streaming_width(line_bytes);
    packet.set_dmi_allowed(false);
    packet.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
    packet.extension.transaction = &transaction;

    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    const tlm::tlm_sync_enum status = target.nb_transport_fw(packet, phase, delay);
    if (status == tlm::TLM_UPDATED && phase == tlm::BEGIN_RESP) {
        phase = tlm::END_RESP;
        target.nb_transport_fw(packet, phase, delay);
    } else if (status != tlm::TLM_COMPLETED) {
        sc_core::wait(answered_);
        delay = sc_core::SC_ZERO_TIME;
    }
    const std::string error = packet.is_response_ok() ? "" : packet.get_response_string();
    packet.release();
    if (!error.empty())
        throw Error(fmt::format("the line at {:#x} was answered with {}.", transaction.address, error));
}

tlm::tlm_sync_enum Sender::hear(const tlm::tlm_phase& phase, const sc_time& delay) {
    if (phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
    answered_.notify(delay);
    return tlm::TLM_COMPLETED;
}

void Sender::free(tlm::tlm_generic_payload* payload) {
    payload->reset();
    unused_.push_back(static_cast<Packet*>(payload));
}

CacheModule::CacheModule(const sc_core::sc_module_name& name, std::size_t bytes)
    : sc_module(name), cache_(bytes, [this](Transaction& transaction) {
          sender_.send(*bus_socket[0], transaction, *delay_);
      }) {
    bus_socket.register_nb_transport_bw(this, &CacheModule::hear);
    socket.register_b_transport(this, &CacheModule::b_transport);
    snoop_socket.register_nb_transport_fw(this, &CacheModule::snoop);
}

void CacheModule::access(tlm::tlm_command command, std::uint64_t address, std::span<std::uint8_t> bytes,
                         sc_time& delay) {
    delay_ = &delay;
    if (command == tlm::TLM_READ_COMMAND) cache_.read(address, bytes);
    if (command == tlm::TLM_WRITE_COMMAND) cache_.write(address, bytes);
    delay_ = nullptr;
}

void CacheModule::b_transport(tlm::tlm_generic_payload& payload, sc_time& delay) {
    if (payload.get_byte_enable_ptr() != nullptr)
        return payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    if (payload.get_streaming_width() < payload.get_data_length())
        return payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    const std::scoped_lock one_at_a_time(port_);
    access(payload.get_command(), payload.get_address(), {payload.get_data_ptr(), payload.get_data_length()},
           delay);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

tlm::tlm_sync_enum CacheModule::snoop(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                                      sc_time& /*delay*/) {
    return complete(payload, [&](Transaction& transaction) { cache_.snoop(transaction); });
}

tlm::tlm_sync_enum CacheModule::hear(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& phase,
                                     sc_time& delay) {
    return sender_.hear(phase, delay);
}

BusModule::BusModule(const sc_core::sc_module_name& name, Bus::Timing timing)
    : sc_module(name),
      period_(period_of(timing.megahertz)),
      bus_(timing, std::bind_front(&BusModule::snoop, this)) {
    requests.register_nb_transport_fw(this, &BusModule::request);
}

void BusModule::attach(CacheModule& cache) {
    cache.bus_socket.bind(requests);
    snoops.bind(cache.snoop_socket);
}

tlm::tlm_sync_enum BusModule::request(int requester, tlm::tlm_generic_payload& payload,
                                      tlm::tlm_phase& /*phase*/, sc_time& delay) {
    return complete(payload, [&](Transaction& transaction) {
        show();
        const sc_time& now = sc_core::sc_time_stamp();
        const std::uint64_t next_edge = divide_up((now + delay).value(), period_.value());
        const std::uint64_t done = bus_.carry(static_cast<unsigned>(requester), transaction, next_edge);
        delay = sc_time::from_value(done * period_.value()) - now;
    });
}

void BusModule::snoop(unsigned requester, Transaction& transaction) {
    sc_time within_the_packet;
    for (unsigned cache = 0; cache < snoops.size(); ++cache) {
        if (cache != requester)
            sender_.send(*snoops[static_cast<int>(cache)], transaction, within_the_packet);
    }
}

}  // namespace slicebank::smp
