// What the runtime library, in the user's process, says to the simulator, in ours. Both come from one build.
// Device memory does not pass through here: both map it from one file.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace slicebank::cudart {

/// Holds the name of the simulator's socket, which is abstract and so leaves no file.
constexpr const char* socket_variable = "SLICEBANK_CUDA_SOCKET";

/// An address's place in the memory file counts from here.
constexpr std::uint64_t memory_start = 0x2000'0000'0000;
constexpr std::uint64_t memory_end = 0x3000'0000'0000;
constexpr std::uint64_t page_bytes = 4096;

/// What is mapped for an allocation: with the gap behind it, so that neighbouring mappings merge into one.
constexpr std::uint64_t mapped_bytes(std::uint64_t bytes) {
    return (bytes / page_bytes + 2) * page_bytes;
}

/// cudaError_t.
enum class Status : std::int32_t {
    success = 0,
    invalid_value = 1,
    memory_allocation = 2,
    not_initialized = 3,
    invalid_configuration = 9,
    invalid_pitch_value = 12,
    invalid_symbol = 13,
    invalid_channel_descriptor = 20,
    invalid_memcpy_direction = 21,
    invalid_filter_setting = 26,
    invalid_device_function = 98,
    invalid_device = 101,
    invalid_image = 200,
    invalid_context = 201,
    no_kernel_image = 209,
    unsupported_limit = 215,
    invalid_ptx = 218,
    file_not_found = 301,
    invalid_resource_handle = 400,
    illegal_state = 401,
    not_found = 500,
    not_ready = 600,
    illegal_address = 700,
    launch_out_of_resources = 701,
    launch_timeout = 702,
    context_is_destroyed = 709,
    assertion = 710,
    already_registered = 712,
    not_registered = 713,
    misaligned_address = 716,
    launch_failure = 719,
    cooperative_launch_too_large = 720,
    not_permitted = 800,
    not_supported = 801,
    capture_unsupported = 900,
    capture_invalidated = 901,
    capture_merge = 902,
    capture_unmatched = 903,
    capture_unjoined = 904,
    capture_isolation = 905,
    capture_implicit = 906,
    captured_event = 907,
    capture_wrong_thread = 908,
    graph_update_failure = 910,
};

/// A request is one of these and its arguments. A reply is a Status and, on success, the results.
/// What cannot be simulated gets no reply: the socket closes.
enum class Call : std::uint32_t {
    describe,         ///< -> DeviceFacts, the memory file's path
    allocate,         ///< bytes, Purpose -> address
    release,          ///< address
    abandon,          ///< nothing: a reset is about to release what the program has not
    note_accesses,    ///< HostAccesses, that are too many to wait for the next launch
    free_bytes,       ///< -> bytes
    set_heap,         ///< bytes
    load,             ///< a count, that many images, the PTX of a lone cubin or nothing -> module
    unload,           ///< module
    list_kernels,     ///< module -> a count, then that many names
    find_variable,    ///< module, name -> address, bytes, whether it is managed
    find_kernel,      ///< module, name -> KernelFacts, then a Parameter for each
    resident_blocks,  ///< module, name, threads, dynamic shared bytes -> blocks on a multiprocessor
    launch,           ///< module, name, LaunchShape, arguments -> Status of the kernel, seconds, printed text
    check_launch,     ///< as for a launch, which does not run
    note,             ///< a sentence for the report, which has it once
    count_unsimulated,  ///< the name of a library's call that the host has computed
    refuse,             ///< why the library cannot go on
};

/// Of an allocation. The program has to free those before `graph`, and asks for those before `object`.
enum class Purpose : std::uint8_t { device, managed, pinned, array, graph, object };

/// The start of a fat binary. The library reads only its length.
struct FatHeader {
    static constexpr std::uint32_t expected_magic = 0xba55'ed50;

    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t header_bytes;
    std::uint64_t bytes;

    static bool starts(std::string_view image) { return image.starts_with("\x50\xed\x55\xba"); }
};

struct Dim3 {
    std::uint32_t x, y, z;
};

struct DeviceFacts {
    std::array<char, 256> name;
    std::int64_t major, minor, multiprocessors, clock_khz;
    std::int64_t warps, blocks, threads_per_block, grid_width, registers, float32_over_float64;
    std::int64_t shared_bytes, shared_bytes_per_block, usual_shared_bytes, shared_reserved;
    std::int64_t l2_bytes, dram_bytes, dram_bus_bits, dram_clock_khz, l1_holds_global;
    /// For the times of copies.
    double dram_bytes_per_second, host_bytes_per_second, start_seconds;
    /// It wants `HostAccesses::writes`.
    bool sanitizes;
};

struct KernelFacts {
    std::uint32_t parameters, static_shared_bytes, local_bytes, registers, max_threads, target;
};

struct Parameter {
    std::uint32_t offset, bytes;
};

struct LaunchShape {
    Dim3 grid, block;
    std::uint64_t dynamic_shared_bytes, max_dynamic_shared_bytes;
    std::uint64_t cooperative, stack_bytes;
};

/// Plain values and texts, taken out in the order in which they were put in.
class Message {
public:
    Message() = default;

    template <class... Values>
    static Message of(const Values&... values) {
        Message message;
        (message.put(values), ...);
        return message;
    }

    template <class Value>
    void put(const Value& value) {
        if constexpr (std::is_convertible_v<Value, std::string_view>) {
            put(std::uint64_t{std::string_view(value).size()});
            bytes_ += value;
        } else {
            bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
        }
    }

    template <class Value>
    Value take() {
        Value value;
        std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
        return value;
    }

    /// Valid while the message lives.
    std::string_view take_text() { return take_bytes(take<std::uint64_t>()); }

    /// Both return false if the other side has gone.
    bool send_to(int socket) const {
        const std::string whole = of(bytes_).bytes_;
        for (std::string_view rest = whole; !rest.empty();) {
            const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
            if (sent < 0 && errno != EINTR) return false;
            if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
        }
        return true;
    }

    bool receive_from(int socket) {
        constexpr std::uint64_t most_bytes = 1U << 31U;
        if (!fill(socket, sizeof(std::uint64_t))) return false;
        const auto size = take<std::uint64_t>();
        return size <= most_bytes && fill(socket, size);
    }

private:
    std::string_view take_bytes(std::size_t count) {
        if (count > bytes_.size() - taken_)
            throw std::runtime_error("a message of the CUDA runtime is cut short.");
        taken_ += count;
        return std::string_view(bytes_).substr(taken_ - count, count);
    }

    bool fill(int socket, std::size_t size) {
        bytes_.resize(size);
        taken_ = 0;
        for (std::size_t filled = 0; filled < size;) {
            const ssize_t got = recv(socket, &bytes_[filled], size - filled, 0);
            if (got == 0 || (got < 0 && errno != EINTR)) return false;
            if (got > 0) filled += static_cast<std::size_t>(got);
        }
        return true;
    }

    std::string bytes_;
    std::size_t taken_ = 0;
};

/// What a process's host code has done to its memory since its last launch, by the allocations' addresses.
struct HostAccesses {
    struct Write {
        std::uint64_t to;
        /// 0 unless it is a copy of device memory.
        std::uint64_t from;
        std::uint64_t bytes;
    };

    /// Read or written by calls such as cudaMemcpy.
    std::set<std::uint64_t> reached;
    /// Newly mapped for the program itself, which may write them at any time from now on.
    std::set<std::uint64_t> exposed;
    /// Then it may do so while a kernel runs.
    bool has_threads = false;
    /// In order.
    std::vector<Write> writes;

    void put_into(Message& message) const {
        for (const auto* addresses : {&reached, &exposed}) {
            message.put(std::uint64_t{addresses->size()});
            for (const std::uint64_t address : *addresses) message.put(address);
        }
        message.put(has_threads);
        message.put(std::uint64_t{writes.size()});
        for (const Write& write : writes) message.put(write);
    }

    static HostAccesses take_from(Message& message) {
        HostAccesses accesses;
        for (auto* addresses : {&accesses.reached, &accesses.exposed}) {
            for (auto count = message.take<std::uint64_t>(); count > 0; --count)
                addresses->insert(message.take<std::uint64_t>());
        }
        accesses.has_threads = message.take<bool>();
        for (auto count = message.take<std::uint64_t>(); count > 0; --count)
            accesses.writes.push_back(message.take<Write>());
        return accesses;
    }
};

}  // namespace slicebank::cudart
