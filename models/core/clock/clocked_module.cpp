#include "models/core/clock/clocked_module.hpp"

#include <cmath>
#include <utility>

#include "models/core/clock/period.hpp"

namespace slicebank {

using sc_core::sc_time;

ClockedModule::ClockedModule(const sc_core::sc_module_name& name, double megahertz, Process process)
    : sc_module(name),
      period_ps_(static_cast<std::uint64_t>(std::llround(1e6 / megahertz))),
      period_(period_of(megahertz)) {
    if (process == Process::method) {
        SC_METHOD(step);
    } else {
        constexpr std::size_t stack_bytes = 8U << 20U;  // as much as a method has
        SC_THREAD(keep_stepping);
        set_stack_size(stack_bytes);
    }
    sensitive << wake_;
    dont_initialize();
}

void ClockedModule::wake() {
    const auto into_cycle = sc_core::sc_time_stamp().value() % period_.value();
    wake_.notify(sc_time::from_value(into_cycle == 0 ? 0 : period_.value() - into_cycle));
}

void ClockedModule::rethrow_failure() {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ClockedModule::step() {
    if (const sc_time taken = take_batch(); taken != sc_core::SC_ZERO_TIME) next_trigger(taken);
}

void ClockedModule::keep_stepping() {
    while (true) {
        if (const sc_time taken = take_batch(); taken != sc_core::SC_ZERO_TIME) {
            wait(taken);
        } else {
            wait();
        }
    }
}

sc_time ClockedModule::take_batch() {
    if (failure_) return sc_core::SC_ZERO_TIME;
    try {
        const std::uint64_t batch = advance(sc_core::sc_time_stamp().value() / period_.value(),
                                            batch_end_ > cycles_ ? batch_end_ - cycles_ : never);
        cycles_ += batch;
        if (batch > 0 && on_progress) on_progress(cycles_);
        return sc_time::from_value(batch * period_.value());
    } catch (const std::exception&) {
        failure_ = std::current_exception();
        return sc_core::SC_ZERO_TIME;
    }
}

}  // namespace slicebank
