#include "platform/workloads/verilog/axi/interfaces.hpp"

#include "models/core/logic.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

std::vector<std::string> prefixes_in(const Pins& pins, std::string_view ending) {
    std::vector<std::string> prefixes;
    for (const Pin& pin : pins.all) {
        if (pin.bits == 1 && lower_case(pin.name).ends_with(ending))
            prefixes.push_back(pin.name.substr(0, pin.name.size() - ending.size()));
    }
    return prefixes;
}

}  // namespace

void BusPin::set(std::uint64_t value) const {
    if (!exists()) return;
    std::ranges::fill(pin_->in(row_), 0);
    pin_->in(row_).front() = value;
    pin_->trim(row_);
}

void BusPin::set_bytes(std::span<const std::uint8_t> bytes) const {
    if (!exists()) return;
    set(0);
    std::copy_n(bytes.begin(), std::min(bytes.size(), this->bytes()),
                reinterpret_cast<std::uint8_t*>(pin_->in(row_).data()));
    pin_->trim(row_);
}

void BusPin::set_lowest_bits(std::size_t count) const {
    if (!exists()) return;
    for (std::uint64_t& word : pin_->in(row_)) {
        const std::size_t here = std::min<std::size_t>(count, 64);
        word = low_bits(static_cast<unsigned>(here));
        count -= here;
    }
    pin_->trim(row_);
}

std::vector<std::string> Connector::input_prefixes(std::string_view ending) const {
    return prefixes_in(inputs_, ending);
}

std::vector<std::string> Connector::output_prefixes(std::string_view ending) const {
    return prefixes_in(outputs_, ending);
}

BusPin Connector::input(const std::string& prefix, std::string_view ending) const {
    const Pin* const pin = inputs_.find(prefix + std::string(ending));
    return pin != nullptr ? BusPin(*pin, input_row_) : BusPin();
}

BusPin Connector::output(const std::string& prefix, std::string_view ending) const {
    const Pin* const pin = outputs_.find(prefix + std::string(ending));
    return pin != nullptr ? BusPin(*pin, output_row_) : BusPin();
}

}  // namespace slicebank::verilog
