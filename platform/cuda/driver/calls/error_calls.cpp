// The names of errors.
#include "platform/cuda/errors.hpp"

namespace slicebank::cudart {
namespace {

Status give_wording(const char** text, Status status, const char* ErrorNaming::*which) {
    if (text == nullptr) return Status::invalid_value;
    const ErrorNaming naming = naming_of(status);
    *text = naming.in_driver != nullptr ? naming.*which : nullptr;
    return *text != nullptr ? Status::success : Status::invalid_value;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cuGetErrorName(Status status, const char** name) {
    return give_wording(name, status, &ErrorNaming::in_driver);
}
Status cuGetErrorString(Status status, const char** text) {
    return give_wording(text, status, &ErrorNaming::text);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
