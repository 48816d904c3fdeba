#include "models/gpu/ahead/known_uses.hpp"

#include <utility>

namespace slicebank::gpu {

void KnownUses::Slot::log_in(RequestLog& log) const {
    const KnownAccess& known = *request.access;
    SharedRequest moved = known.in_banks.request;
    for (std::uint32_t& address : moved.addresses)
        address += static_cast<std::uint32_t>(request.address - known.origin);
    log.add(known.pattern.purpose.source, moved, ptx::AtomicForm::native, times);
}

void KnownUses::replace(Slot& slot, const KnownRequest& request, RequestLog& log) {
    slot.times == 0 ? taken_.push_back(&slot) : slot.log_in(log);
    slot = {request};
}

void KnownUses::drain_into(RequestLog& log) {
    for (Slot* const slot : taken_) std::exchange(*slot, {}).log_in(log);
    taken_.clear();
}

}  // namespace slicebank::gpu
