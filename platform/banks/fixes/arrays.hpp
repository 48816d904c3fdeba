// Sorts recorded requests by the arrays that they reach.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "platform/banks/fixes/recording.hpp"
#include "platform/banks/fixes/wording.hpp"

namespace slicebank::banks {

/// One declaration of one size, in all the kernels that have it. To change it changes them all.
struct SharedArray {
    struct Use {
        const Recording::Kernel* kernel;
        const gpu::ptx::SharedVariable* variable;

        std::uint32_t bytes() const {
            return variable->is_dynamic() ? kernel->dynamic_bytes : variable->bytes;
        }
    };

    std::vector<Use> uses;
    /// Where the declaration is, if it was found.
    std::string file;
    std::optional<Declaration> declaration;
};

/// Those that kernels with conflicts have. They point into `kernels`. Sources are in `folder`, or if that is
/// empty, where the compiler found them.
std::vector<SharedArray> suspect_arrays(const std::vector<Recording::Kernel>& kernels,
                                        const std::filesystem::path& folder);

/// An array's requests, ready to be searched.
struct Evidence {
    Subject subject;
    Problem problem;
    /// Those that the probes number.
    std::vector<FileLine> lines;
    /// Those of which only some requests were kept.
    std::set<FileLine> sampled_lines;
};

Evidence evidence_on(const SharedArray& array, const gpu::BankLayout& banks);

}  // namespace slicebank::banks
