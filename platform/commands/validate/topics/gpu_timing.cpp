#include "platform/commands/validate/gpu/memory_curves.hpp"
#include "platform/commands/validate/gpu/roofline_curves.hpp"
#include "platform/commands/validate/gpu/whole_kernels.hpp"
#include "platform/commands/validate/topics/topics.hpp"

namespace slicebank::validate {

Comparisons gpu_timing_rows() {
    Comparisons rows = whole_kernel_rows();
    append(rows, memory_rows());
    append(rows, intensity_rows());
    return rows;
}

Claims gpu_timing_claims() {
    return {{.model = "GPU time, A100",
             .against = "whole kernels on real cards",
             .rows = "A100*, @(products|convolutions|dedispersions), mean *",
             .only = Label::predicted,
             .caveat = "They set no constant, but were in view when their samples were chosen."},
            {.model = "GPU memory, peak rates",
             .against = "microbenchmarks on real cards",
             .rows = "*, @(latency|streams|rereads|L2|strides|launches|roofline), mean *",
             .only = Label::predicted,
             .caveat = "Other points of the same chips set the constants."},
            {.model = "GPU time, RTX 3090",
             .against = "matrix products on a real card",
             .rows = "RTX 3090, products, mean *",
             .caveat = "The source's card seems to have been a V100.",
             .is_headline = false}};
}

}  // namespace slicebank::validate
