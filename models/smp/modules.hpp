// The caches and the bus behind TLM-2.0 sockets. No call between them waits: each adds its time to the delay.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include <systemc>
#include <tlm>
#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include "models/smp/bus.hpp"
#include "models/smp/cache.hpp"

namespace slicebank::smp {

/// Every payload between a cache and the bus has one. Its `data` is the payload's.
struct CoherenceExtension : tlm::tlm_extension<CoherenceExtension> {
    Transaction* transaction = nullptr;

    tlm::tlm_extension_base* clone() const override { return new CoherenceExtension(*this); }
    void copy_from(const tlm::tlm_extension_base& other) override {
        *this = static_cast<const CoherenceExtension&>(other);
    }
};

/// Sends transactions as payloads with a memory manager, by `nb_transport_fw`, and sees each to its end.
class Sender : private tlm::tlm_mm_interface {
public:
    /// Adds the time to `delay` if the target answers at once, and else waits, for which it needs a thread.
    /// Throws an Error for an error response.
    void send(tlm::tlm_fw_transport_if<>& target, Transaction& transaction, sc_core::sc_time& delay);

    /// The backward path.
    tlm::tlm_sync_enum hear(const tlm::tlm_phase& phase, const sc_core::sc_time& delay);

private:
    struct Packet : tlm::tlm_generic_payload {
        explicit Packet(tlm::tlm_mm_interface* manager) : tlm_generic_payload(manager) {
            set_extension(&extension);
        }
        ~Packet() override { clear_extension(&extension); }

        CoherenceExtension extension;
    };

    void free(tlm::tlm_generic_payload* payload) override;

    std::deque<Packet> pool_;
    std::vector<Packet*> unused_;
    sc_core::sc_event answered_;
};

class CacheModule : public sc_core::sc_module {
public:
    /// For a processor of the user's own: plain reads and writes, by `b_transport`. It may stay unbound.
    tlm_utils::simple_target_socket_optional<CacheModule> socket{"socket"};
    /// To a BusModule, or to any memory.
    tlm_utils::simple_initiator_socket<CacheModule> bus_socket{"bus_socket"};
    tlm_utils::simple_target_socket_optional<CacheModule> snoop_socket{"snoop_socket"};

    CacheModule(const sc_core::sc_module_name& name, std::size_t bytes);

    /// What `socket` does. A hit adds nothing to `delay`.
    void access(tlm::tlm_command command, std::uint64_t address, std::span<std::uint8_t> bytes,
                sc_core::sc_time& delay);

    const Cache& cache() const { return cache_; }

private:
    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    tlm::tlm_sync_enum snoop(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                             sc_core::sc_time& delay);
    tlm::tlm_sync_enum hear(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                            sc_core::sc_time& delay);

    Sender sender_;
    Cache cache_;
    /// A miss may wait for its memory.
    sc_core::sc_mutex port_{"port"};
    /// Of the access under way.
    sc_core::sc_time* delay_ = nullptr;
};

/// Requests and snoops are `nb_transport_fw` calls that complete at once.
class BusModule : public sc_core::sc_module {
public:
    tlm_utils::multi_passthrough_target_socket<BusModule> requests{"requests"};
    tlm_utils::multi_passthrough_initiator_socket<BusModule> snoops{"snoops"};

    BusModule(const sc_core::sc_module_name& name, Bus::Timing timing);

    /// Binds both ways. Caches are numbered in this order.
    void attach(CacheModule& cache);

    /// Moves the probes on to the kernel's time.
    void show() { bus_.show(sc_core::sc_time_stamp().value() / period_.value()); }

    Bus& bus() { return bus_; }
    const Bus& bus() const { return bus_; }

private:
    tlm::tlm_sync_enum request(int requester, tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                               sc_core::sc_time& delay);
    void snoop(unsigned requester, Transaction& transaction);

    Sender sender_;
    sc_core::sc_time period_;
    Bus bus_;
};

}  // namespace slicebank::smp
