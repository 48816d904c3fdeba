#include "models/core/workers.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <system_error>

#include "models/core/output_file.hpp"

namespace slicebank {
namespace {

/// Waking a thread that sleeps takes as long as a short round, so it stays awake for a while.
void await_change(const std::atomic<unsigned>& value, unsigned from) {
    const auto patience_ends = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (value.load() == from) {
        if (std::chrono::steady_clock::now() > patience_ends) value.wait(from);
    }
}

/// The owner of a share takes from its front, and the others from its back.
std::optional<unsigned> take_item(std::atomic<std::uint64_t>& items, bool from_front) {
    for (std::uint64_t left = items.load();;) {
        const auto first = static_cast<unsigned>(left);
        const auto end = static_cast<unsigned>(left >> 32U);
        if (first == end) return std::nullopt;
        if (items.compare_exchange_weak(left, from_front ? left + 1 : left - (std::uint64_t{1} << 32U)))
            return from_front ? first : end - 1;
    }
}

}  // namespace

Workers::Workers(unsigned threads) : shares_(std::max(threads, 1U)) {}

Workers::~Workers() {
    closing_ = true;
    ++round_;
    round_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

void Workers::for_each(unsigned items, const Task& task) {
    if (size() == 1 || items <= 1) {
        for (unsigned item = 0; item < items; ++item) task(item, 0);
        return;
    }
    if (task_ == nullptr) {
        // The threads inherit this, and so leave all signals to the others.
        const SignalBlocker blocker(SignalBlocker::Signals::all);
        try {
            for (unsigned thread = 1; thread < size(); ++thread)
                threads_.emplace_back(&Workers::serve, this, thread);
        } catch (const std::system_error&) {
            // The host allows no more. Those that exist take over their shares.
        }
    }
    task_ = &task;
    unfinished_ = items;
    for (std::uint64_t i = 0; i < size(); ++i)
        shares_[i].items = (i + 1) * items / size() << 32U | i * items / size();
    ++round_;
    round_.notify_all();
    work(0);
    for (unsigned left = unfinished_; left != 0; left = unfinished_) await_change(unfinished_, left);
}

void Workers::serve(unsigned thread) {
    for (unsigned round = round_; !closing_; round = round_) {
        work(thread);
        await_change(round_, round);
    }
}

void Workers::work(unsigned thread) {
    unsigned done = 0;
    for (unsigned i = 0; i < size(); ++i) {
        Share& share = shares_[(thread + i) % size()];
        for (; const auto item = take_item(share.items, i == 0); ++done) (*task_)(*item, thread);
    }
    if (done != 0 && (unfinished_ -= done) == 0) unfinished_.notify_one();
}

}  // namespace slicebank
