#include "platform/commands/validate/label.hpp"
#include "platform/commands/validate/published.hpp"
#include "platform/commands/validate/runs.hpp"
#include "platform/commands/validate/topics/topics.hpp"
#include "platform/devices/gpu.hpp"

namespace slicebank::validate {

Comparisons edge_rows() {
    const Published paper("edges");
    const std::vector<Numbers> reports = run_all(std::array{Run{"edges", "host"}, Run{"edges", "gtx580"},
                                                            Run{"edges", "gtx580", {"gradient=untiled"}}});
    const Numbers& native = reports[0];
    const Numbers& tiled = reports[1];
    const Numbers& untiled = reports[2];
    const double seconds = tiled.at("seconds");

    const Device card = Device::load("gtx580");
    const Label time_label = label_for(card, "edges/gtx580/time");
    const double dram_seconds =
        (tiled.at("counters.dram.read_bytes") + tiled.at("counters.dram.write_bytes")) /
        (1e9 * gpu_device::config(card).memory.dram_gb_per_s);

    const char* const gtx580 = "GTX 580";
    const Figure time = paper.mean(gtx580, "time");
    const auto speed_up = [&](const char* quantity, const char* device, const char* baseline) {
        const double slower = paper.mean(device, baseline).seconds();
        return Figure{slower / time.seconds(), "x", time.source}.beside(
            quantity, slower / seconds, time_label,
            "The Canny detectors are not modelled: their mean time is divided by the paper's, by ours and by "
            "the naive one.",
            slower / dram_seconds);
    };
    Figure tiling = paper.at(gtx580, "claim", "tiled_gradient_speedup_low");
    tiling.value = (tiling.value + paper.at(gtx580, "claim", "tiled_gradient_speedup_high").value) / 2;
    const Figure native_pixels{native.at("results.edge_pixels"), "", "Native CPU code, in single precision"};

    return {time.beside("GTX 580, 512 x 512", seconds, time_label,
                        "The mean of five photographs, which take 0.44-0.52 ms. Ours is the drawn scene, and "
                        "the paper gives no block sizes. Naive is its DRAM traffic over the peak bandwidth.",
                        dram_seconds),
            speed_up("over OpenCV's Canny", "Core i7 950", "opencv_canny_time"),
            speed_up("over CUDA Canny, H10", gtx580, "canny_h10_time"),
            speed_up("over CUDA Canny, H4", gtx580, "canny_h4_time"),
            tiling.beside("gradient, gain of tiling",
                          untiled.at("kernels.edges_gradient_untiled.seconds") /
                              tiled.at("kernels.edges_gradient.seconds"),
                          label_for(card, "edges/gtx580/tiling"),
                          "The middle of the paper's 2-3 times. Naive is the ratio of the words that a pixel "
                          "moves: 18 + 4, and 2 + 4.",
                          (18.0 + 4) / (2 + 4)),
            Figure{0, "", time.source}.beside("excessive wavefronts", tiled.at("counters.shared.excessive"),
                                              Label::exact),
            native_pixels.beside("edge pixels", tiled.at("results.edge_pixels"),
                                 label_for(card, "edges/gtx580/pixels")),
            agreement("within tolerance", std::span(reports).last(2),
                      "Native CPU code, in double precision: every stage is checked")};
}

Claims edge_claims() {
    return {{.model = "GPU time, GTX 580",
             .against = "a paper's colour edges",
             .rows = "GTX 580, *",
             .caveat = "Our image and kernels are not the paper's."}};
}

}  // namespace slicebank::validate
