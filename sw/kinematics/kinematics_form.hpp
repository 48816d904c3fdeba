// The inverse kinematics in scalar form, written once for doubles, floats, a GPU and a dataflow graph.
// See docs/kinematics.md.
#pragma once

#include <cmath>
#include <type_traits>

#ifdef __CUDACC__
#define SLICEBANK_ALSO_ON_GPU __host__ __device__
#else
#define SLICEBANK_ALSO_ON_GPU
#endif

namespace slicebank::sw::kinematics {

/// What the form needs of an arm, worked out beforehand. Those named `_2` are squares of lengths.
template <class Constant>
struct Constants {
    Constant cos_swivel, sin_swivel;
    Constant least_2, most_2;
    /// A little outside those, so that rounding refuses no straight or folded arm.
    Constant too_near_2, too_far_2;
    Constant axis_2;
    /// The greater of `least_2` and `axis_2`.
    Constant floor_2;
    Constant down_sine;
    /// 1 / (4 d1 d2), d1^2 - d2^2, 1 / (2 d1) and 2 d2.
    Constant bend_scale, difference_2, half_per_upper, twice_fore;
};

template <class Real, class Flag>
struct Joints {
    Real qe0, qe1, qs0, qs1, qs2, qs3;
    Flag unreachable, on_axis, elbow_down;
};

// Numbers have these as they stand; a dataflow graph has its own.

template <class Real>
concept Number = std::is_floating_point_v<Real>;

template <Number Real>
SLICEBANK_ALSO_ON_GPU Real select(bool condition, Real if_true, Real if_false) {
    return condition ? if_true : if_false;
}

template <Number Real>
SLICEBANK_ALSO_ON_GPU Real minimum(Real a, Real b) {
    return a < b ? a : b;
}

template <Number Real>
SLICEBANK_ALSO_ON_GPU Real maximum(Real a, Real b) {
    return a > b ? a : b;
}

/// A promise for the range analysis.
template <Number Real>
SLICEBANK_ALSO_ON_GPU Real within(Real value, double /*least*/, double /*most*/) {
    return value;
}

/// A name for waveforms and drawings.
template <Number Real>
SLICEBANK_ALSO_ON_GPU Real named(const char* /*name*/, Real value) {
    return value;
}

template <class Real>
struct Axis {
    Real x, y, z;
};

/// A part of a unit vector, with room for rounding and for a target just out of reach.
template <class Real>
SLICEBANK_ALSO_ON_GPU Real part(const char* name, Real value) {
    return named(name, within(value, -1.5, 1.5));
}

/// The quaternion that turns the axes into `x`, `y` and `z`. The products of its largest component with all
/// four are sums of their parts, so no root is taken near 0 and nothing small divides.
template <class Real, class Flag>
SLICEBANK_ALSO_ON_GPU void set_shoulder(Joints<Real, Flag>& joints, const Axis<Real>& x, const Axis<Real>& y,
                                        const Axis<Real>& z) {
    using std::abs, std::sqrt;
    const Flag low = z.z < Real(0);
    const Real diagonal = named("diagonal", within(select(low, x.x - y.y, x.x + y.y), -3, 3));
    const Flag second = diagonal < Real(0);
    const Real pivot = named("pivot", Real(1) + abs(z.z) + abs(diagonal));
    const Real q01 = y.z - z.y;
    const Real q02 = z.x - x.z;
    const Real q03 = x.y - y.x;
    const Real q12 = x.y + y.x;
    const Real q13 = z.x + x.z;
    const Real q23 = y.z + z.y;
    const Real scale = named("scale", Real(2) * sqrt(pivot));
    const auto component = [&](Real by_q0, Real by_q1, Real by_q2, Real by_q3) {
        return within(select(low, select(second, by_q2, by_q1), select(second, by_q3, by_q0)) / scale, -1.5,
                      1.5);
    };
    joints.qs0 = component(pivot, q01, q02, q03);
    joints.qs1 = component(q01, pivot, q12, q13);
    joints.qs2 = component(q02, q12, pivot, q23);
    joints.qs3 = component(q03, q13, q23, pivot);
}

/// The coordinates may be at most a little beyond the arm's reach.
template <class Real, class Constant>
SLICEBANK_ALSO_ON_GPU auto solve(const Constants<Constant>& arm, Real wx, Real wy, Real wz) {
    using std::abs, std::sqrt;
    Joints<Real, std::conditional_t<Number<Real>, bool, Real>> joints{};

    const Real p2 = named("p2", wx * wx + wy * wy);
    const Real distance_2 = named("distance_2", p2 + wz * wz);
    joints.unreachable =
        maximum(Real(arm.too_near_2) - distance_2, distance_2 - Real(arm.too_far_2)) > Real(0);
    joints.on_axis = p2 < Real(arm.axis_2);
    const Real r2 = named("r2", minimum(maximum(distance_2, Real(arm.floor_2)), Real(arm.most_2)));
    const Real r = named("r", sqrt(r2));
    const Real p = named("p", sqrt(minimum(maximum(p2, Real(arm.axis_2)), Real(arm.most_2))));

    // u points at the wrist. Across it, a is level and b leans up; v is b swivelled.
    const Axis<Real> u{part("ux", wx / r), part("uy", wy / r), part("uz", wz / r)};
    const Axis<Real> a{part("ax", wy / p), part("ay", -wx / p), Real(0)};
    const Axis<Real> b{part("bx", u.z * a.y), part("by", -u.z * a.x), part("bz", p / r)};
    const Real cos = arm.cos_swivel;
    const Real sin = arm.sin_swivel;
    const Axis<Real> v{part("vx", b.x * cos + a.x * sin), part("vy", b.y * cos + a.y * sin),
                       part("vz", b.z * cos)};

    // The triangle of the arm. Its angle at the shoulder is taken from that at the elbow, so that the two
    // agree where the arm is nearly straight and each alone is uncertain.
    const Real bend =
        named("bend", minimum(maximum((r2 - Real(arm.least_2)) * Real(arm.bend_scale), Real(0)), Real(1)));
    const Real half_sine = sqrt(Real(1) - bend);
    joints.qe0 = sqrt(bend);
    joints.qe1 = -half_sine;
    const Real along = part("along", (r2 + Real(arm.difference_2)) * Real(arm.half_per_upper) / r);
    const Real across = part("across", joints.qe0 * half_sine * Real(arm.twice_fore) / r);

    // Where the shoulder takes the axes: x to the elbow's hinge, and z along the upper arm.
    const Axis<Real> x{part("xx", b.x * sin - a.x * cos), part("xy", b.y * sin - a.y * cos),
                       part("xz", b.z * sin)};
    const Axis<Real> y{part("yx", along * v.x - across * u.x), part("yy", along * v.y - across * u.y),
                       part("yz", along * v.z - across * u.z)};
    const Axis<Real> z{part("zx", along * u.x + across * v.x), part("zy", along * u.y + across * v.y),
                       part("zz", along * u.z + across * v.z)};
    joints.elbow_down = maximum(maximum(abs(z.x), abs(z.y)), z.z) < Real(arm.down_sine);
    set_shoulder(joints, x, y, z);
    return joints;
}

/// The number of the Status that the flags amount to.
template <class Real>
SLICEBANK_ALSO_ON_GPU unsigned char status_code(const Joints<Real, bool>& joints) {
    const unsigned within_reach = joints.on_axis ? 2 : 3 * static_cast<unsigned>(joints.elbow_down);
    return static_cast<unsigned char>(joints.unreachable ? 1 : within_reach);
}

}  // namespace slicebank::sw::kinematics
