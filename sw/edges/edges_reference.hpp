// The colour edges by their definition, in double precision: the reference for every run. It shares no code
// with the kernels or with the native run.
#pragma once

#include <optional>
#include <string>

#include "sw/edges/edges.hpp"

namespace slicebank::sw {

/// The errors that a run's arithmetic is allowed. The defaults are for single precision.
struct EdgeTolerance {
    /// In volume, which runs from 0 to pi, and in intensity, from 0 to 1.
    double plane = 1e-4;
    /// In a magnitude or its mean: a share of M1 + M2, and a share of the plane's range. The latter covers
    /// squares too small to be held.
    double gradient_share = 1e-5;
    double gradient_floor = 1e-12;
    /// In the blurred G - B, whose sign is the side of the hue's wrap: a share of the blurred |G - B|, and
    /// levels of a channel.
    double wrap_share = 1e-5;
    double wrap_floor = 0;
};

struct EdgeCheck {
    /// The first stage that is out of tolerance, if one is.
    std::optional<std::string> mismatch;
    /// The largest error in volume or intensity.
    double plane_error = 0;
    /// Where the maps differ from those made in double precision throughout.
    std::size_t differing_before_thinning = 0;
    std::size_t differing_pixels = 0;
};

/// Rounding may tip a pixel that lies on a threshold, and the stages after it spread that. So each stage is
/// checked on the input that it had in this run, and thinning must then be exact. The number of
/// threads changes no result.
EdgeCheck check_edges(const ColourImage& image, const EdgeOptions& options, const Edges& found,
                      const EdgeTolerance& tolerance = {}, unsigned threads = 1);

}  // namespace slicebank::sw
