// A report names a kernel as its source does, with template arguments and without parameters.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace slicebank::regression {

/// "reduce<float, 256u>" gives "reduce".
std::string without_template_arguments(const std::string& name);

/// Which of `names` a user means by `wanted`. Spaces and the suffixes of integers do not matter. Unless a
/// kernel has just that name, namespaces and template arguments may be left out. "*" means all.
std::vector<std::size_t> kernels_meant(const std::string& wanted, std::span<const std::string> names);

}  // namespace slicebank::regression
