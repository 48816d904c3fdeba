// Runs a few lines of PTX under the sanitizer.
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "models/gpu/sanitizer/sanitizer.hpp"
#include "models/gpu/untimed/untimed_gpu.hpp"
#include "tests/models/gpu/sm/bench.hpp"

namespace slicebank::gpu::test {

using Texts = std::vector<std::string>;

struct Inspection {
    static constexpr std::size_t buffer_bytes = 1U << 20U;

    /// Its first line is line 1 of test.ptx. `t` is the thread, `w` its warp and `g` its place in the grid.
    /// `a` and `b` are shared arrays of 4 KiB, `own` is the thread's word of `a`, and `bar` has 8 bytes. The
    /// buffer `x` is unwritten and `y` is written; `out` and `in` are their 16 bytes number `g`.
    std::string body;
    unsigned threads = 64;
    unsigned blocks = 1;

    /// The findings' messages. The untimed engine runs unless `is_timed`.
    Texts on(bool is_timed, unsigned jobs = 1) const {
        Config config = small_config();
        config.multiprocessors = 4;
        sanitizer::Sanitizer sanitizer;
        Gpu timed(config, jobs);
        ptx::GlobalMemory& contents = timed.contents();
        const std::array buffers{contents.allocate(buffer_bytes), contents.allocate(buffer_bytes)};
        sanitizer.memory.add(buffers[0], buffer_bytes);
        ptx::Module module(text(), "test.ptx", contents);
        const auto arguments = std::as_bytes(std::span(buffers));
        const ptx::Launch launch{.kernel = module.find_kernel("test"),
                                 .grid = {blocks},
                                 .block = {threads},
                                 .arguments = {arguments.begin(), arguments.end()},
                                 .warn = [](const ptx::Diagnostic& /*warning*/) {},
                                 .cycle_limit = 10'000'000,
                                 .inspector = &sanitizer};
        if (is_timed) {
            timed.launch(launch);
            while (timed.cycles_ahead() > 0) timed.run(timed.cycles_ahead());
        } else {
            Grid grid{launch, occupancy_of(launch, config),
                      std::vector<SharedUse>(launch.kernel->source_lines.size())};
            UntimedGpu(config, contents, jobs).run(grid);
        }
        Texts messages;
        for (const sanitizer::Finding& finding : sanitizer.take_findings(launch, contents))
            messages.push_back(finding.diagnostic.message());
        return messages;
    }

    /// The lines of each finding, such as "1" or "1+3", which must be the same on both engines.
    Texts lines() const {
        Texts untimed = lines_in(on(false));
        EXPECT_EQ(lines_in(on(true)), untimed) << body;
        return untimed;
    }

    static Texts lines_in(const Texts& messages) {
        const std::string file = "test.ptx:";
        std::set<std::string> all;
        for (const std::string& message : messages) {
            const int own = std::stoi(message.substr(file.size()));
            const std::size_t second = message.find(file, 1);
            const int other =
                second == std::string::npos ? 0 : std::stoi(message.substr(second + file.size()));
            all.insert(other == 0 ? std::to_string(own)
                                  : fmt::format("{}+{}", std::min(own, other), std::max(own, other)));
        }
        return {all.begin(), all.end()};
    }

    std::string text() const {
        return fmt::format(
            ".version 8.0 .target sm_90 .address_size 64 .visible .entry test(.param .u64 first, .param .u64 "
            "second) {{ "
            ".shared .align 128 .b8 a[4096]; .shared .align 16 .b8 b[4096]; .shared .align 8 .b8 bar[8]; "
            ".reg .pred p, q; .reg .b32 t, w, g, i, own, r<8>; .reg .b64 x, y, out, in, d<4>; "
            "mov.u32 t, %tid.x; shr.u32 w, t, 5; mov.u32 i, %ctaid.x; mad.lo.u32 g, i, {}, t; mov.u32 i, 0; "
            "mov.u32 own, a; mad.lo.u32 own, t, 4, own; ld.param.u64 x, [first]; ld.param.u64 y, [second]; "
            "mad.wide.u32 out, g, 16, x; mad.wide.u32 in, g, 16, y; {}\nend: st.global.u32 [in], r0; ret; }}",
            threads, body);
    }
};

}  // namespace slicebank::gpu::test
