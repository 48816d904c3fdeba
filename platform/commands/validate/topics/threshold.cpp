#include "platform/commands/validate/label.hpp"
#include "platform/commands/validate/published.hpp"
#include "platform/commands/validate/runs.hpp"
#include "platform/commands/validate/topics/topics.hpp"

namespace slicebank::validate {

Comparisons threshold_rows() {
    sw::GreyImage ramp(1000, 602);
    for (std::size_t i = 0; i < ramp.pixels.size(); ++i) ramp.pixels[i] = static_cast<std::uint8_t>(i);
    const std::vector<Numbers> reports =
        run_all(std::array{Run{"threshold", "ultra96", {"device.clock_mhz=100", "bus_bytes=16"}, ramp},
                           Run{"threshold", "ultra96", {"device.clock_mhz=100", "bus_bytes=1"}, ramp}});
    const double wide = reports[0].at("seconds");
    const double narrow = reports[1].at("seconds");

    const Published tutorial("threshold");
    const auto figure = [&](std::string_view quantity) {
        return tutorial.at("Ultra96-V2", "128-bit HP0; image size and clock unknown", quantity);
    };
    const std::string inferred =
        "The source gives neither image nor clock. 602,000 pixels, 100 MHz and a launch of 80 us are "
        "inferred from these two figures.";
    const Device board = Device::load("ultra96");
    return {figure("time").beside("Ultra96, 16 bytes a beat", wide,
                                  label_for(board, "threshold/ultra96/time"), inferred),
            figure("speedup_over_8bit")
                .beside("over 1 byte a beat", narrow / wide, label_for(board, "threshold/ultra96/speed-up"),
                        inferred),
            agreement("Ultra96 equals CPU", reports, "Native CPU code: every pixel has to agree")};
}

Claims threshold_claims() {
    return {{.model = "AXI, thresholding",
             .against = "a tutorial's Ultra96",
             .rows = "@(Ultra96, *|over 1 byte a beat)",
             .caveat = "Its image, clock and launch time are inferred from these figures.",
             .is_headline = false}};
}

}  // namespace slicebank::validate
