#include "platform/commands/validate/summary.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace slicebank::validate {
namespace {

Comparisons evidence_for(const Claim& claim, const Comparisons& rows) {
    Comparisons figures;
    for (const Comparison& row : rows) {
        if (fnmatch(claim.rows, row.quantity.c_str(), FNM_EXTMATCH) == 0)
            append(figures, row.points.empty() ? Comparisons{row} : row.points);
    }
    std::erase_if(figures, [&](const Comparison& figure) {
        return !error_percent(figure) || claim.only.value_or(figure.label) != figure.label;
    });
    return figures;
}

Verdict verdict_on(const Claim& claim, Comparisons figures) {
    double count = 0;
    double sum = 0;
    Label label = Label::exact;
    std::vector<double> sizes;
    for (const Comparison& figure : figures) {
        const double weight = claim.statistic == Statistic::tally ? figure.outside.value() : 1;
        count += weight;
        sum += weight * sizes.emplace_back(std::abs(error_percent(figure).value()));
        label = weaker(label, figure.label);
    }
    const double percent = claim.statistic == Statistic::median ? median_of(sizes) : sum / count;
    return {claim, std::move(figures), count, std::round(10 * percent) / 10, label};
}

}  // namespace

Summary judge(const Claims& claims, const Comparisons& rows) {
    Summary summary;
    for (const Claim& claim : claims) {
        if (Comparisons figures = evidence_for(claim, rows); !figures.empty())
            summary.push_back(verdict_on(claim, std::move(figures)));
    }
    return summary;
}

std::optional<double> error_percent(const Comparison& row) {
    if (!row.outside || !row.ours) return std::nullopt;
    if (*row.ours == *row.outside) return 0;
    if (*row.outside == 0) return std::nullopt;
    return 100 * (*row.ours - *row.outside) / *row.outside;
}

double median_of(std::vector<double> values) {
    std::ranges::sort(values);
    return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

std::string_view name_of(Statistic statistic) {
    constexpr std::array names{"mean", "median", "tally"};
    return names.at(static_cast<std::size_t>(statistic));
}

}  // namespace slicebank::validate
