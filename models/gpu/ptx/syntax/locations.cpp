#include "models/gpu/ptx/syntax/locations.hpp"

#include <limits>

namespace slicebank::gpu::ptx {
namespace {

/// Whether it lies where Linux, NVIDIA's installer, conda or pip puts headers, or in Triton's or Numba's own
/// code.
bool is_library_header(std::string_view path) {
    for (const char* package : {"-packages/triton/", "-packages/numba/", "-packages/numba_cuda/"}) {
        if (path.find(package) != std::string_view::npos) return true;
    }
    if (path.starts_with("/usr/include/") || path.starts_with("/usr/lib/")) return true;
    const std::size_t include = path.rfind("/include/");
    if (include == std::string_view::npos) return false;
    const std::string_view above = path.substr(0, include);
    const std::string_view folder = above.substr(above.rfind('/') + 1);
    const bool versioned =
        folder.starts_with("cuda-") && folder.find_first_not_of("0123456789.", 5) == std::string_view::npos;
    return folder == "cuda" || versioned || folder.ends_with("-linux") || above.ends_with("/bin/..") ||
           above.find("-packages/nvidia/") != std::string_view::npos;
}

/// A call that has no line is left out of the chain, and so are the innermost of a very long one.
Location inlined(Location location, const Location& call) {
    constexpr unsigned most_calls = 16;
    const bool is_kept = call.line != 0 && call.depth < most_calls;
    location.inlined_at = is_kept ? std::make_shared<const Location>(call) : call.inlined_at;
    location.depth = call.depth + (is_kept ? 1 : 0);
    return location;
}

}  // namespace

void Locations::read(Lexer& lexer) {
    const auto read_position = [&] {
        constexpr std::uint64_t most = std::numeric_limits<unsigned>::max();
        const Position position{lexer.count(most), lexer.count(most), lexer.count(most)};
        if (!source_.files.contains(position[0])) lexer.fail("a .loc names a file that no .file declares");
        return position;
    };
    const Position position = read_position();
    Location location = as_written(position);
    while (lexer.accept(',')) {
        if (lexer.expect(Token::Kind::word, "'function_name' or 'inlined_at'") != "inlined_at") {
            lexer.take();
            if (lexer.accept('+')) lexer.number();
        } else {
            const Position position_of_call = read_position();
            const Location& call =
                charged_.try_emplace(position_of_call, as_written(position_of_call)).first->second;
            location = is_library_header(location.path) ? call : inlined(location, call);
        }
    }
    charged_[position] = location;
    // Line 0 is code that the compiler could give to no one line.
    if (location.line != 0) current_ = location;
}

Location Locations::as_written(const Position& position) const {
    return {source_.files.at(position[0]), static_cast<unsigned>(position[1])};
}

}  // namespace slicebank::gpu::ptx
