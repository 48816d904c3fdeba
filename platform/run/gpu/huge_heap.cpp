#include "platform/run/gpu/huge_heap.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <vector>

namespace slicebank {

void grow_heap_in_huge_pages() {
    constexpr int step_bytes = 96 << 20;
    constexpr std::size_t piece_bytes = std::size_t{64} << 10U;
    constexpr std::size_t most_pieces = 256;
    mallopt(M_TOP_PAD, step_bytes);
    // The heap takes its next step only when it has no room left.
    auto* const start = static_cast<std::byte*>(sbrk(0));
    std::vector<std::vector<std::byte>> pieces(most_pieces);
    for (auto piece = pieces.begin(); piece != pieces.end() && sbrk(0) == start; ++piece)
        piece->reserve(piece_bytes);
    madvise(start, static_cast<std::size_t>(static_cast<std::byte*>(sbrk(0)) - start), MADV_HUGEPAGE);
}

}  // namespace slicebank
