#pragma once

#include <optional>
#include <string>

#include "platform/cuda/server/card.hpp"
#include "platform/cuda/server/program.hpp"

namespace slicebank::cudart {

/// Takes the calls of the program and of all that it starts, one at a time.
class Server {
public:
    Server();

    const std::string& socket_name() const { return name_; }

    /// Until the program is over. Returns why it had to stop before, if it did.
    std::optional<std::string> serve(Program& program, Card& card);

    bool was_called() const { return was_called_; }

    /// Whether a process was still using the GPU when the program was over.
    bool was_outlived() const { return was_outlived_; }

private:
    std::optional<Descriptor> listener_;
    std::string name_;
    bool was_called_ = false;
    bool was_outlived_ = false;
};

}  // namespace slicebank::cudart
