#pragma once

#include <coroutine>
#include <utility>

namespace slicebank::smp {

// NOLINTBEGIN(readability-convert-member-functions-to-static): the compiler calls them on objects

/// A function that runs on a simulated processor, and awaits each operation that takes time. It starts when
/// it is awaited in turn. What it throws leaves the simulation.
class [[nodiscard]] Task {
public:
    struct Promise {
        struct Return : std::suspend_always {
            std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> self) noexcept {
                return self.promise().caller;
            }
        };

        Task get_return_object() { return Task(std::coroutine_handle<Promise>::from_promise(*this)); }
        std::suspend_always initial_suspend() { return {}; }
        Return final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { throw; }

        std::coroutine_handle<> caller = std::noop_coroutine();
    };

    using promise_type = Promise;

    Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
    Task& operator=(Task&&) = delete;
    ~Task() {
        if (handle_) handle_.destroy();
    }

    std::coroutine_handle<> handle() const { return handle_; }

    bool await_ready() const { return false; }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) {
        handle_.promise().caller = caller;
        return handle_;
    }
    void await_resume() const {}

private:
    explicit Task(std::coroutine_handle<Promise> handle) : handle_(handle) {}

    std::coroutine_handle<Promise> handle_;
};

// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace slicebank::smp
