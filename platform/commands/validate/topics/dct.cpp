#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "platform/commands/validate/label.hpp"
#include "platform/commands/validate/published.hpp"
#include "platform/commands/validate/runs.hpp"
#include "platform/commands/validate/topics/topics.hpp"

namespace slicebank::validate {
namespace {

constexpr unsigned measured_processors = 7;

struct DctCell {
    int dimensions;
    int side;
    unsigned processors;

    Figure measured(const Published& paper) const {
        return paper.at("Sequent Symmetry", fmt::format("{}d N={} p={}", dimensions, side, processors),
                        "time");
    }

    double terms_a_processor() const { return std::pow(side, dimensions + 1) * dimensions / processors; }

    /// In proportion to the longest 1-D time on one processor.
    double naive_seconds(const Published& paper) const {
        const DctCell longest{1, 64, 1};
        return longest.measured(paper).seconds() * terms_a_processor() / longest.terms_a_processor();
    }
};

/// One of the paper's two tables, a column after a column.
class DctTable {
public:
    DctTable(const Published& paper, int dimensions, std::initializer_list<int> sides, std::string note)
        : label_(label_for(Device::load("sequent"), fmt::format("dct/sequent/{}d", dimensions))),
          note_(std::move(note) +
                " A naive time is in proportion to each processor's terms, from N=64, p=1 in Table 1. The "
                "naive best p is the greatest.") {
        std::vector<Run> runs;
        for (const int side : sides) {
            for (unsigned processors = 1; processors <= measured_processors; ++processors) {
                measured_.push_back(
                    cells_.emplace_back(DctCell{dimensions, side, processors}).measured(paper));
                naive_seconds_.push_back(cells_.back().naive_seconds(paper));
                runs.push_back({"dct",
                                "sequent",
                                {fmt::format("dimensions={}", dimensions), fmt::format("n={}", side),
                                 fmt::format("processors={}", processors), "scheme=coefficients",
                                 "distribution=sequential"}});
            }
        }
        reports_ = run_all(runs);
    }

    Comparisons times() const {
        Comparisons rows;
        for (std::size_t i = 0; i < cells_.size(); ++i) {
            const auto [dimensions, side, processors] = cells_[i];
            rows.push_back(measured_[i].beside(fmt::format("{}-D, N={}, p={}", dimensions, side, processors),
                                               reports_[i].at("seconds"), label_, note_, naive_seconds_[i]));
        }
        return rows;
    }

    /// Ours beside those of the paper's own model.
    Comparisons errors() const {
        const auto [paper_mean, paper_worst] = mean_and_worst_error(reported("results.paper_seconds"));
        const auto [mean, worst] = mean_and_worst_error(reported("seconds"));
        const auto [naive_mean, naive_worst] = mean_and_worst_error(naive_seconds_);
        const std::string source = "The error of Di Serio's own model, with its printed constants";
        const int dimensions = cells_.front().dimensions;
        return {{fmt::format("{}-D, mean error", dimensions), "%", paper_mean, source, mean, label_, "",
                 naive_mean},
                {fmt::format("{}-D, worst error", dimensions), "%", paper_worst, source, worst, label_, "",
                 naive_worst}};
    }

    Comparisons best_counts() const {
        Comparisons rows;
        for (std::size_t first = 0; first < cells_.size(); first += measured_processors) {
            const auto measured = std::span(measured_).subspan(first, measured_processors);
            const auto ours = std::span(reports_).subspan(first, measured_processors);
            const auto count = [](const auto& column, auto seconds) {
                return static_cast<double>(std::ranges::min_element(column, {}, seconds) - column.begin() +
                                           1);
            };
            rows.push_back({fmt::format("{}-D, N={}, best p", cells_[first].dimensions, cells_[first].side),
                            "", count(measured, &Figure::value), measured.front().source,
                            count(ours, [](const Numbers& report) { return report.at("seconds"); }), label_,
                            note_, measured_processors});
        }
        return rows;
    }

    Comparison checks() const {
        return agreement(fmt::format("{}-D equals CPU", cells_.front().dimensions), reports_,
                         "Native CPU code: every coefficient has to agree to 1e-9");
    }

private:
    std::vector<double> reported(const std::string& path) const {
        std::vector<double> figures;
        for (const Numbers& report : reports_) figures.push_back(report.at(path));
        return figures;
    }

    std::pair<double, double> mean_and_worst_error(const std::vector<double>& seconds) const {
        double sum = 0;
        double worst = 0;
        for (std::size_t i = 0; i < cells_.size(); ++i) {
            const double percent = 100 * std::abs(seconds[i] / measured_[i].seconds() - 1);
            sum += percent;
            worst = std::max(worst, percent);
        }
        return {sum / static_cast<double>(cells_.size()), worst};
    }

    Label label_;
    std::string note_;
    std::vector<DctCell> cells_;
    std::vector<Figure> measured_;
    std::vector<double> naive_seconds_;
    std::vector<Numbers> reports_;
};

}  // namespace

Comparisons dct_rows() {
    const Published paper("dct");
    const DctTable one(paper, 1, {4, 5, 6, 7, 8, 16, 32, 64},
                       "Table 1, for N points on p processors. The costs of starting, forking, computing and "
                       "copying are fitted to it.");
    const DctTable two(
        paper, 2, {8, 16, 32, 64},
        "Table 2, for N x N points. No constant is fitted to it. These tables cannot validate the "
        "bus or the caches, only the costs of computing and forking: moving data is too small a "
        "part of their times.");
    Comparisons rows = one.times();
    for (const Comparisons& more : {one.errors(), two.times(), two.errors(), two.best_counts()})
        append(rows, more);
    append(rows, {one.checks(), two.checks()});
    return rows;
}

Claims dct_claims() {
    return {{.model = "Sequent's cost formula",
             .against = "a paper's times (not its bus)",
             .rows = "2-D, N=*, p=*",
             .caveat = "This validates the paper's cost formula, not a bus or caches: moving data is too "
                       "small a part of these times."}};
}

}  // namespace slicebank::validate
