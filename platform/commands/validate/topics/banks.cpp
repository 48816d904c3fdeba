// The rows of traces/bank-cases.json and traces/timing-cases.json.
#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "models/gpu/banks/tally.hpp"
#include "platform/banks/addresses.hpp"
#include "platform/commands/validate/label.hpp"
#include "platform/commands/validate/topics/topics.hpp"
#include "platform/io/installation.hpp"
#include "platform/io/text_file.hpp"
#include "platform/report/json.hpp"

namespace slicebank::validate {
namespace {

constexpr std::size_t max_cases_megabytes = 10;

/// From this many wavefronts on, the published times follow them closely.
constexpr double bank_bound = 4;

struct Case {
    std::string id;
    std::string gpu;
    std::string source;
    bool measured;
    double outside;
    double wavefronts;
};

using Cases = std::vector<Case>;

unsigned wavefronts_of(const Json& entry) {
    const auto generation = static_cast<unsigned>(std::stoul(entry.at("cc").get<std::string>()));
    const gpu::BankLayout layout{generation, generation == gpu::tesla ? 16U : 32U,
                                 entry.value("bank_bytes", gpu::word_bytes)};
    banks::Addresses addresses;
    for (unsigned lane = 0; lane < gpu::warp_size; ++lane) {
        const Json& address = entry.at("addresses").at(lane);
        if (!address.is_null()) addresses[lane] = address.get<std::int64_t>();
    }
    const gpu::SharedRequest request = banks::request_for(addresses, entry.at("op").get<std::string>(),
                                                          banks::lane_bytes(dump_line(entry.at("bytes"))));
    return gpu::cost_of(request, gpu::checked(layout)).wavefronts;
}

/// A file's cases, for each GPU in the order of its first. `figure` is the key of the outside figure.
std::vector<Cases> cases_by_gpu(const char* file_name, const char* figure) {
    const std::filesystem::path file = data_folder() / "traces" / file_name;
    const std::string text = read_text(file, max_cases_megabytes);
    std::vector<Cases> groups;
    try {
        for (const Json& entry : parse_json(text)) {
            const Case next{entry.at("id"),     entry.at("gpu"),
                            entry.at("source"), entry.value("basis", "") != "documented",
                            entry.at(figure),   static_cast<double>(wavefronts_of(entry))};
            const auto group =
                std::ranges::find(groups, next.gpu, [](const Cases& cases) { return cases[0].gpu; });
            (group == groups.end() ? groups.emplace_back() : *group).push_back(next);
        }
    } catch (const std::exception& fault) {
        throw Error(fmt::format("{} is damaged: {}", file.string(), fault.what()));
    }
    return groups;
}

/// The cases that agree, and then each that does not.
void add_counts(Comparisons& rows, const Cases& cases) {
    const Case& first = cases.front();
    const auto agrees = [](const Case& one) { return one.wavefronts == one.outside; };
    rows.push_back({fmt::format("{}, {}", first.gpu, first.measured ? "profiled" : "by the guide"), "cases",
                    static_cast<double>(cases.size()), first.source.substr(0, first.source.find(", section")),
                    static_cast<double>(std::ranges::count_if(cases, agrees)), Label::exact});
    for (const Case& one : cases) {
        if (!agrees(one))
            rows.push_back({one.id, "wavefronts", one.outside, one.source, one.wavefronts, Label::exact});
    }
}

void add_worst_time(Comparisons& rows, std::span<const Case> cases, std::string_view passes) {
    if (cases.empty()) return;
    const Case& worst = *std::ranges::max_element(
        cases, {}, [](const Case& one) { return std::abs(one.wavefronts / one.outside - 1); });
    rows.push_back(
        {fmt::format("{} time, worst of {} cases of {} passes", worst.gpu, cases.size(), passes), "",
         worst.outside, worst.source, worst.wavefronts, label_for(fmt::format("bank-times/{}", worst.gpu)),
         "A loop's time, in halves of a two-way conflict's, against our wavefronts. The rules were "
         "written with these times in view."});
}

}  // namespace

Comparisons bank_rows() {
    Comparisons rows;
    for (const Cases& cases : cases_by_gpu("bank-cases.json", "wavefronts")) add_counts(rows, cases);
    for (Cases& cases : cases_by_gpu("timing-cases.json", "relative_time")) {
        const auto many = std::stable_partition(cases.begin(), cases.end(),
                                                [](const Case& one) { return one.wavefronts < bank_bound; });
        add_worst_time(rows, {cases.begin(), many}, fmt::format("under {}", bank_bound));
        add_worst_time(rows, {many, cases.end()}, fmt::format("{} or more", bank_bound));
    }
    return rows;
}

Claims bank_claims() {
    return {{.model = "GPU bank conflicts",
             .against = "profiles and NVIDIA's guide",
             .rows = "*, @(profiled|by the guide)",
             .statistic = Statistic::tally,
             .caveat = "The rules were written with these cases in view."}};
}

}  // namespace slicebank::validate
