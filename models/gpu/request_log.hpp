#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "models/gpu/banks/repeats.hpp"
#include "models/gpu/ptx/instruction.hpp"

namespace slicebank::gpu {

/// Calls `visit` with each request that the banks get for one of a kernel's.
template <class Visit>
void for_each_round(const SharedRequest& request, ptx::AtomicForm form, Visit visit) {
    if (form == ptx::AtomicForm::native) return visit(request);
    // A loop goes round again for the lanes that lost their swap.
    const bool loops = form == ptx::AtomicForm::looped;
    for (SharedRequest left = request; left.lanes != 0;) {
        if (loops) visit(SharedRequest{left.addresses, left.lanes, Access::load, left.bytes});
        const LaneMask winners = first_of_each(left.addresses, left.lanes);
        visit(SharedRequest{left.addresses, winners, left.access, left.bytes});
        left.lanes &= loops ? ~winners : 0;
    }
}

/// The different requests to shared memory that each source line of a kernel has made, and how often.
/// A line with too many keeps those whose hash starts with enough zeros. So what a log holds in the end does
/// not depend on the order of the requests, nor on how they were divided among logs that were then added up.
class RequestLog {
public:
    static constexpr std::size_t most_of_a_line = 8192;
    static constexpr std::size_t most_in_all = 65'536;

    struct Entry {
        SharedRequest request;
        ptx::AtomicForm form;
        std::uint64_t times;
    };

    RequestLog();

    void add(std::uint32_t source, const SharedRequest& request, ptx::AtomicForm form,
             std::uint64_t times = 1) {
        Call call{*this, source, request, form, times};
        add_(call);
    }

    /// Adds that many times all that `other` holds.
    void add(const RequestLog& other, std::uint64_t times);

    /// Adds all that `other` holds, and leaves it empty.
    void take(RequestLog& other);

    /// From now on it holds at most half as many requests as it does now, if its lines have more than one.
    void halve();

    /// Above every source line that has a request.
    std::uint32_t lines() const { return static_cast<std::uint32_t>(lines_.size()); }

    /// In the order of their hashes, which is as good as random.
    std::vector<Entry> entries(std::uint32_t source) const;

    /// Of a line's different requests, it holds one in so many.
    std::uint64_t thinning(std::uint32_t source) const { return std::uint64_t{1} << lines_[source].zeros; }

    std::size_t bytes() const;

private:
    struct Call {
        RequestLog& log;
        std::uint32_t source;
        const SharedRequest& request;
        ptx::AtomicForm form;
        std::uint64_t times;
    };

    /// Without the padding of a SharedRequest.
    struct Kept {
        Lanes<std::uint32_t> addresses;
        std::uint64_t hash;
        LaneMask lanes;
        unsigned bytes;
        Access access;
        Route route;
        ptx::AtomicForm form;
    };

    /// Free while its hash is 0.
    struct Slot {
        std::uint64_t hash = 0;
        std::uint64_t times = 0;
    };

    struct Line {
        /// A power of two of them, and at most half taken. Counting a known request reads nothing else.
        std::vector<Slot> slots = std::vector<Slot>(2);
        unsigned zeros = 0;
        std::vector<Kept> kept;

        bool admits(std::uint64_t hash) const { return hash <= ~std::uint64_t{0} >> zeros; }
        /// Of that hash, or else the free one where it belongs.
        std::size_t place_of(std::uint64_t hash) const;
        void rebuild(std::size_t slot_count);
    };

    static void add_one(Call& call);
    void insert(Line& line, const Kept& request, std::uint64_t times);
    void keep_within_bounds();

    std::vector<Line> lines_;
    std::size_t line_limit_ = most_of_a_line;
    std::size_t limit_ = most_in_all;
    /// No less than the requests held, with a line that was thinned counting as full.
    std::size_t demand_ = 0;
    void (*add_)(Call&);
};

}  // namespace slicebank::gpu
