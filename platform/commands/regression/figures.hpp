#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "platform/report/json.hpp"

namespace slicebank::regression {

/// A report's plain values, by dotted path. In a path, a kernel goes by its index or by its name.
class Figures {
public:
    struct Figure {
        std::string path;
        Json value;
        /// As a share of the value, where sampling estimated it.
        double uncertainty = 0;
    };

    explicit Figures(const Json& report);

    /// In the report's order.
    const std::vector<Figure>& all() const { return all_; }

    /// Null if there is none.
    Json at(const std::string& path) const;

    /// What a baseline means by `path`: nothing, one figure, or one for each kernel that the name fits.
    std::vector<Figure> find(const std::string& path) const;

    /// Why nothing was found, if there is a likely reason.
    std::string hint(const std::string& path) const;

private:
    /// `owner` is the start of the path that belongs to a kernel, or empty.
    Figure figure_of(const std::string& owner, const std::string& name) const;
    std::string kernel_hint(const std::string& path) const;

    std::vector<Figure> all_;
    std::map<std::string, std::size_t> places_;
    std::vector<std::string> kernels_;
};

bool names_a_kernel(const std::string& path);

/// Exact for every 64-bit integer.
long double number_of(const Json& number);

/// "+14 (+14.00 %)". Empty unless both are numbers.
std::string change_text(const Json& before, const Json& after);

/// `json[key]`, or null if there is none, whatever `json` is.
const Json& member(const Json& json, const std::string& key);

/// Likewise, and empty unless it is a string.
std::string text_in(const Json& json, const std::string& key);

}  // namespace slicebank::regression
