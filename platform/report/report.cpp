#include "platform/report/report.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "platform/report/layout.hpp"

namespace slicebank {

std::vector<const Report::Kernel*> Report::ranked_kernels() const {
    std::vector<const Kernel*> ranked;
    for (const Kernel& kernel : kernels) {
        if (kernel.profile) ranked.push_back(&kernel);
    }
    std::ranges::stable_sort(ranked, std::greater{}, [](const Kernel* kernel) {
        return std::pair(kernel->seconds, kernel->profile.value().warp_instructions);
    });
    return ranked;
}

std::string Report::standing_of_first_kernel() const {
    const std::vector<const Kernel*> ranked = ranked_kernels();
    if (ranked.size() < 2) return "";
    const Kernel& first = *ranked.front();
    const double share =
        is_untimed ? fraction_of(first.profile.value().warp_instructions, costs_of_kernels.warp_instructions)
                   : fraction_of(first.seconds, seconds);
    return fmt::format("has {:.0f} % of the {} of {} kernels", 100 * share,
                       is_untimed ? "instructions" : "time", with_separators(ranked.size()));
}

}  // namespace slicebank
