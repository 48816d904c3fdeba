#include "platform/workloads/kinematics/targets_file.hpp"

#include "platform/io/table_file.hpp"

namespace slicebank::kinematics {

std::vector<sw::kinematics::Vector> read_targets(const std::filesystem::path& path) {
    const std::vector<double> numbers =
        read_table(path, {{"x", "y", "z"}, "targets", "give the lengths in units of 100 mm"});
    std::vector<sw::kinematics::Vector> targets;
    targets.reserve(numbers.size() / 3);
    for (std::size_t i = 0; i < numbers.size(); i += 3)
        targets.push_back({numbers[i], numbers[i + 1], numbers[i + 2]});
    return targets;
}

}  // namespace slicebank::kinematics
