#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "models/gpu/ptx/state/launch.hpp"
#include "models/gpu/request_log.hpp"
#include "models/gpu/sm/load_store_unit.hpp"

namespace slicebank::banks {

/// What the kernels of a run have asked of shared memory.
class Recording {
public:
    /// Past this, all kernels keep fewer requests.
    static constexpr std::size_t most_bytes = 64U << 20U;

    /// All launches of one kernel. It outlives the kernel's module.
    struct Kernel {
        /// Without its code.
        gpu::ptx::Kernel outline;
        /// Of the launch with the most dynamic shared memory.
        gpu::ptx::Dim3 block;
        std::uint32_t dynamic_bytes = 0;
        gpu::RequestLog requests;
        /// By source line, of all its requests, whether or not they were kept.
        std::vector<std::uint64_t> excessive;
        /// By source line, access and width in machine code: the widest access that the program has there.
        std::map<std::tuple<std::uint32_t, gpu::Access, unsigned>, unsigned> own_bytes;
        /// The source lines of wmma's loads and stores.
        std::set<std::uint32_t> fragment_lines;
        /// A log that reused launches keep bringing, and how often it is still to be added.
        std::shared_ptr<const gpu::RequestLog> latest;
        std::uint64_t repeats = 0;

        bool conflicts() const;
        void catch_up();
    };

    /// `uses` is by source line.
    void add(const gpu::ptx::Launch& launch, std::span<const gpu::SharedUse> uses,
             const std::shared_ptr<const gpu::RequestLog>& requests);

    /// In the order of their first launches.
    const std::vector<Kernel>& kernels();

private:
    Kernel& kernel_of(const gpu::ptx::Kernel& code);
    void make_room();

    std::vector<Kernel> kernels_;
    /// Modules may have different kernels of one name, so their sizes count too.
    std::map<std::tuple<std::string, std::uint32_t, std::size_t, std::uint32_t>, std::size_t> places_;
    std::size_t bytes_ = 0;
};

}  // namespace slicebank::banks
