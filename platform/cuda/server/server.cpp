#include "platform/cuda/server/server.hpp"

#include <poll.h>
#include <sys/un.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <list>
#include <vector>

#include "platform/cuda/server/context.hpp"

namespace slicebank::cudart {
namespace {

/// A process of the program that has connected.
struct Caller {
    Caller(int listener, Card& card)
        : socket(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC), "take the program's call"),
          context(card, built_at()) {}

    std::optional<ucred> peer() const {
        ucred process{};
        socklen_t size = sizeof process;
        if (getsockopt(socket.number(), SOL_SOCKET, SO_PEERCRED, &process, &size) != 0) return std::nullopt;
        return process;
    }

    /// An abstract socket has no permissions of its own.
    bool is_own_user() const { return peer() && peer()->uid == geteuid(); }

    /// The socket alone could be held open by a child that only inherited it.
    bool is_running() const {
        pollfd hang_up{socket.number(), POLLRDHUP, 0};
        return poll(&hang_up, 1, 0) == 0 && peer() && kill(peer()->pid, 0) == 0;
    }

    /// The command may be a script, whose age says nothing of the programs that it starts.
    Card::BuildTime built_at() const {
        std::error_code unknown;
        const Card::BuildTime time = std::filesystem::last_write_time(
            "/proc/" + std::to_string(peer().value_or(ucred{}).pid) + "/exe", unknown);
        return unknown ? Card::BuildTime::max() : time;
    }

    /// Returns false if the process has gone.
    bool answer(Program& program) {
        Message request;
        if (!request.receive_from(socket.number())) return false;
        const Message reply = context.answer(request);
        // A launch that was cut short has no result to give.
        return !program.is_over() && reply.send_to(socket.number());
    }

    Descriptor socket;
    Context context;
};

/// Returns whether a caller has outlived the program.
bool take_calls(int listener, Program& program, Card& card, bool& was_called) {
    std::list<Caller> callers;
    while (!program.is_over()) {
        std::vector<pollfd> watched;
        for (const Caller& caller : callers) watched.push_back({caller.socket.number(), POLLIN, 0});
        watched.insert(watched.end(), {{program.signal_descriptor(), POLLIN, 0}, {listener, POLLIN, 0}});
        if (poll(watched.data(), watched.size(), -1) <= 0) continue;
        auto each = watched.begin();
        callers.remove_if([&](Caller& caller) {
            return each++->revents != 0 && !caller.answer(program) && !program.is_over();
        });
        if (watched.back().revents == 0) continue;
        if (callers.emplace_back(listener, card).is_own_user()) {
            was_called = true;
        } else {
            callers.pop_back();
        }
    }
    return std::ranges::any_of(callers, &Caller::is_running);
}

}  // namespace

Server::Server() {
    const int socket =
        listener_.emplace(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket").number();
    // Bound to no name, it gets an unused one.
    sockaddr_un address{AF_UNIX};
    auto* const any_address = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    require_system(bind(socket, any_address, sizeof(sa_family_t)) == 0 && listen(socket, SOMAXCONN) == 0 &&
                       getsockname(socket, any_address, &size) == 0,
                   "listen for the program");
    name_.assign(&address.sun_path[1], size - offsetof(sockaddr_un, sun_path) - 1);
}

// The library ends a process whose socket closes.
std::optional<std::string> Server::serve(Program& program, Card& card) {
    std::optional<std::string> refusal;
    try {
        was_outlived_ = take_calls(listener_->number(), program, card, was_called_);
    } catch (const std::runtime_error& error) {
        refusal = error.what();
    }
    listener_.reset();
    return refusal;
}

}  // namespace slicebank::cudart
