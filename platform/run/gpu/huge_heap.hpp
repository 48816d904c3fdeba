#pragma once

namespace slicebank {

/// Has the next tens of megabytes that this thread allocates come in huge pages, where the host offers them.
/// A full GPU's state is that large, in small pieces, and its page faults take a tenth of a short run.
void grow_heap_in_huge_pages();

}  // namespace slicebank
