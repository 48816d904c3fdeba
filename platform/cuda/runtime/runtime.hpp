// The stand-in for NVIDIA's CUDA runtime. The *_calls.cpp files hold its functions, which
// docs/cuda-runtime.md lists.
#pragma once

#include "platform/cuda/client/client.hpp"

namespace slicebank::cudart {

/// 12 or 13: the library is linked once for each.
extern const int runtime_major;

/// Of the calling thread.
inline Status& last_error() {
    thread_local Status error = Status::success;
    return error;
}

/// Carries out one call of the program's, and returns its error, which it also keeps.
template <class Body>
Status serve(Body body) {
    const Status status = attempt([&](Client& client) {
        Client::registry().runtime_has_started = true;
        body(client);
    });
    return status == Status::success || status == Status::not_ready ? status : last_error() = status;
}

inline void require_device(int device) {
    require(device == 0, Status::invalid_device);
}

}  // namespace slicebank::cudart
