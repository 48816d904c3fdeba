#include "platform/io/file_checks.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include <fmt/core.h>

#include "models/core/error.hpp"

namespace slicebank {

namespace fs = std::filesystem;

void require_plain_file(const fs::path& file) {
    if (access(file.c_str(), R_OK) != 0)
        throw Error(fmt::format("cannot read {}: {}.", file.string(), std::strerror(errno)));
    if (std::error_code ignored; !fs::is_regular_file(file, ignored))
        throw Error(
            fmt::format("cannot read {}: each run reads it, so it has to be a plain file.", file.string()));
}

void refuse_overwriting(const fs::path& input, const fs::path& output) {
    std::error_code unresolved;
    const fs::path kept = fs::weakly_canonical(fs::absolute(input, unresolved), unresolved);
    if (!unresolved && kept == fs::weakly_canonical(fs::absolute(output, unresolved), unresolved)) {
        throw Error(
            fmt::format("writing {} would overwrite {}, which this run also uses; choose another place.",
                        output.string(), input.string()));
    }
}

}  // namespace slicebank
