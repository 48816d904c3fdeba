#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/banks/analysis.hpp"

namespace slicebank::banks {

/// The arguments of `slicebank banks`, as typed.
struct Query {
    std::string device;
    std::vector<std::string> assignments;
    std::string op = "ld";
    std::string bytes = "4";
    std::optional<std::string> list;
    std::optional<std::string> expression;
};

struct Answer {
    std::string device;
    Analysis analysis;
    /// A report does not, as it has fixes that were tried on all requests.
    bool suggests_padding = true;
};

/// Throws an Error for any argument that cannot be served.
Answer answer(const Query& query);

/// The figures, a drawing of lanes against banks, and the reasons.
std::string to_text(const Answer& answer);

std::string to_json(const Answer& answer);

}  // namespace slicebank::banks
