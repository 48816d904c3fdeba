// The last error, and the names of errors.
#include <utility>

#include "platform/cuda/errors.hpp"
#include "platform/cuda/runtime/runtime.hpp"

namespace slicebank::cudart {

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cudaPeekAtLastError() {
    serve([](Client& /*client*/) {});
    return last_error();
}

Status cudaGetLastError() {
    cudaPeekAtLastError();
    return std::exchange(last_error(), Status::success);
}

const char* cudaGetErrorName(Status status) {
    return naming_of(status).in_runtime;
}
const char* cudaGetErrorString(Status status) {
    return naming_of(status).text;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
