#include "models/gpu/banks/shared_memory_module.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "models/core/rounding.hpp"

namespace slicebank::gpu {
namespace {

constexpr unsigned most_lane_bytes = max_words * word_bytes;

bool fits(std::uint64_t address, std::uint64_t bytes, std::uint64_t capacity) {
    return address <= capacity && bytes <= capacity - address;
}

tlm::tlm_response_status check_warp(const tlm::tlm_generic_payload& payload, const SharedRequest& request,
                                    std::uint64_t capacity) {
    if (!std::has_single_bit(request.bytes) || request.bytes > most_lane_bytes ||
        payload.get_data_length() != warp_size * request.bytes) {
        return tlm::TLM_BURST_ERROR_RESPONSE;
    }
    if (payload.is_read() != (request.access == Access::load)) return tlm::TLM_COMMAND_ERROR_RESPONSE;
    bool reachable = payload.get_address() <= capacity;
    for_each_lane(request.lanes, [&](unsigned lane) {
        const std::uint64_t address = payload.get_address() + request.addresses[lane];
        reachable = reachable && address % request.bytes == 0 && fits(address, request.bytes, capacity);
    });
    return reachable ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE;
}

}  // namespace

void WarpExtension::add(Bytes memory, Bytes operand) {
    unsigned carry = 0;
    for (std::size_t i = 0; i < memory.size(); ++i, carry >>= 8) {
        carry += unsigned{memory[i]} + operand[i];
        memory[i] = static_cast<unsigned char>(carry);
    }
}

SharedMemoryModule::SharedMemoryModule(const sc_core::sc_module_name& name, std::uint32_t bytes,
                                       double megahertz, BankLayout layout, BankTiming timing)
    : sc_module(name),
      storage_(bytes),
      layout_(layout),
      timing_(timing),
      banks_(layout, timing),
      clock_("clock", megahertz, *this) {
    socket.register_b_transport(this, &SharedMemoryModule::b_transport);
    socket.register_transport_dbg(this, &SharedMemoryModule::transport_dbg);
    shown_.declare(design_.scope(this->name()), layout);
}

void SharedMemoryModule::record(WaveformRequest request, Warn warn) {
    clock_.record(waveform_.emplace(std::move(request), design_, clock_.period_ps(), 0, std::move(warn)));
}

void SharedMemoryModule::finish_recording() {
    show_idle();
    if (waveform_) waveform_->finish();
}

void SharedMemoryModule::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    payload.set_response_status(check(payload));
    if (!payload.is_response_ok()) return;
    if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) {
        if (auto* booking = payload.get_extension<BookingExtension>()) book(*booking, delay);
        return;
    }
    wait(std::exchange(delay, sc_core::SC_ZERO_TIME));
    const std::scoped_lock one_at_a_time(port_);
    if (auto* warp = payload.get_extension<WarpExtension>()) {
        serve(*warp, payload.get_address(), payload.get_data_ptr());
    } else {
        serve_in_warps(payload);
    }
}

void SharedMemoryModule::book(BookingExtension& booking, sc_core::sc_time& delay) {
    const sc_core::sc_time::value_type cycle_time = period().value();
    const std::uint64_t asked = divide_up((sc_core::sc_time_stamp() + delay).value(), cycle_time);
    booking.cost = booking.follows ? banks_.follow(booking.request)
                                   : banks_.start(booking.request, std::max(asked, banks_.free_at()));
    delay = sc_core::sc_time::from_value(banks_.free_at() * cycle_time) - sc_core::sc_time_stamp();
}

unsigned SharedMemoryModule::transport_dbg(tlm::tlm_generic_payload& payload) {
    const std::uint64_t address = payload.get_address();
    if (address >= storage_.size() || payload.get_command() == tlm::TLM_IGNORE_COMMAND) return 0;
    if (auto* warp = payload.get_extension<WarpExtension>()) {
        if (check_warp(payload, warp->request, storage_.size()) != tlm::TLM_OK_RESPONSE) return 0;
        const Transfer transfer = begin(*warp, address, payload.get_data_ptr());
        for (const Wavefront& pass : wavefronts_of(transfer.request, layout_)) move_data(transfer, pass);
        return payload.get_data_length();
    }
    const auto bytes =
        static_cast<unsigned>(std::min<std::uint64_t>(payload.get_data_length(), storage_.size() - address));
    if (payload.is_read()) {
        std::copy_n(&storage_[address], bytes, payload.get_data_ptr());
    } else {
        std::copy_n(payload.get_data_ptr(), bytes, &storage_[address]);
    }
    return bytes;
}

tlm::tlm_response_status SharedMemoryModule::check(const tlm::tlm_generic_payload& payload) const {
    if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
    if (payload.get_streaming_width() < payload.get_data_length()) return tlm::TLM_BURST_ERROR_RESPONSE;
    if (const auto* warp = payload.get_extension<WarpExtension>()) {
        return check_warp(payload, warp->request, storage_.size());
    }
    return fits(payload.get_address(), payload.get_data_length(), storage_.size())
               ? tlm::TLM_OK_RESPONSE
               : tlm::TLM_ADDRESS_ERROR_RESPONSE;
}

void SharedMemoryModule::serve_in_warps(const tlm::tlm_generic_payload& payload) {
    const std::uint64_t length = payload.get_data_length();
    const unsigned bytes = (payload.get_address() | length) % word_bytes == 0 ? word_bytes : 1;
    WarpExtension warp;
    warp.request.access = payload.is_read() ? Access::load : Access::store;
    warp.request.bytes = bytes;
    for (unsigned lane = 0; lane < warp_size; ++lane) warp.request.addresses[lane] = lane * bytes;
    for (std::uint64_t done = 0; done < length; done += std::uint64_t{warp_size} * bytes) {
        warp.request.lanes = lane_range(0, std::min(warp_size, static_cast<unsigned>(length - done) / bytes));
        serve(warp, payload.get_address() + done, payload.get_data_ptr() + done);
    }
}

SharedMemoryModule::Transfer SharedMemoryModule::begin(WarpExtension& warp, std::uint64_t base,
                                                       unsigned char* data) {
    warp.cost = {};
    if (warp.request.access == Access::atomic)
        warp.old.assign(std::size_t{warp_size} * warp.request.bytes, 0);
    Transfer transfer{&warp, warp.request};
    transfer.data = data;
    for (std::uint32_t& address : transfer.request.addresses) address += static_cast<std::uint32_t>(base);
    return transfer;
}

void SharedMemoryModule::serve(WarpExtension& warp, std::uint64_t base, unsigned char* data) {
    const Transfer transfer = begin(warp, base, data);
    if (warp.request.lanes == 0) return;
    if (sc_core::sc_time_stamp().value() > banks_.free_at() * period().value()) show_idle();
    serving_ = transfer;
    clock_.wake();
    wait(done_);
}

void SharedMemoryModule::settle() {
    const std::uint64_t cycle = sc_core::sc_time_stamp().value() / period().value();
    if (cycle >= banks_.free_at()) serving_.warp->cost = banks_.start(serving_.request, cycle);
    shown_.wires = banks_.view(cycle).wires;
}

void SharedMemoryModule::tick() {
    const std::uint64_t cycle = sc_core::sc_time_stamp().value() / period().value();
    // Counters move on the edge, where a waveform's trigger looks for them.
    shown_.counters = banks_.view(cycle).counters;
    const std::uint64_t cycles_left = banks_.free_at() - cycle - 1;
    if (cycles_left % timing_.cycles_a_pass(serving_.request.access) == 0)
        move_data(serving_, shown_.wires.wavefront);
    if (cycles_left > 0) return;
    serving_.warp = nullptr;
    done_.notify(period());
}

void SharedMemoryModule::move_data(const Transfer& transfer, const Wavefront& pass) {
    const SharedRequest& request = transfer.request;
    const std::size_t bytes = request.bytes;
    const auto in_memory = [&](unsigned lane) {
        return std::span(storage_).subspan(request.addresses[lane], bytes);
    };
    const auto in_payload = [&](unsigned lane) { return std::span(transfer.data + lane * bytes, bytes); };

    if (request.access == Access::atomic) {
        // An atomic that takes several passes acts whole, in its last.
        for_each_lane(pass.lanes() & ~pass.waiting, [&](unsigned lane) {
            std::array<unsigned char, most_lane_bytes> operand{};
            std::ranges::copy(in_payload(lane), operand.begin());
            std::ranges::copy(in_memory(lane), &transfer.warp->old[lane * bytes]);
            transfer.warp->update(in_memory(lane), std::span(operand).first(bytes));
        });
        return;
    }
    const bool loads = request.access == Access::load;
    for (std::size_t word = 0; word < max_words; ++word) {
        for_each_lane(pass.served[word], [&](unsigned lane) {
            const auto from = (loads ? in_memory(lane) : in_payload(lane)).subspan(word * word_bytes);
            const auto to = (loads ? in_payload(lane) : in_memory(lane)).subspan(word * word_bytes);
            std::copy_n(from.begin(), std::min<std::size_t>(bytes, word_bytes), to.begin());
        });
    }
}

// The clock sleeps after a last pass. Whether the wires fell then is known only once no request has followed.
void SharedMemoryModule::show_idle() {
    if (serving_.warp != nullptr || shown_.wires.pass == 0) return;
    shown_.wires = {};
    if (waveform_ && waveform_->cycles_unwatched(banks_.free_at()) == 0) waveform_->sample(banks_.free_at());
}

}  // namespace slicebank::gpu
