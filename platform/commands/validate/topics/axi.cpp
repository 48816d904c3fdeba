#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "platform/commands/validate/label.hpp"
#include "platform/commands/validate/published.hpp"
#include "platform/commands/validate/runs.hpp"
#include "platform/commands/validate/topics/hp_bandwidth.hpp"
#include "platform/commands/validate/topics/topics.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::validate {
namespace {

constexpr const char* bandwidth_source = "Manev, Vaishnav, Koch 2019 (traces/hp-bandwidth*.csv)";
constexpr unsigned beat_bytes = 16;
constexpr const char* total_rate = "results.megabytes_per_second";

struct Board {
    std::string device;
    std::string name;
    double peak_megabytes_per_second;
    /// On the rows with three ports and more.
    std::string note;
};

std::ptrdiff_t port_count(const Bandwidth& row) {
    return 1 + std::ranges::count(row.ports, '+');
}

Label label_of(const Bandwidth& row, const Device& device) {
    if (row.is_held_out) return label_for(device, "held-out-bandwidth/" + row.device);
    return label_for(device, fmt::format("bandwidth/{}/{}/{}/{}/{}/{}", row.device, port_count(row),
                                         row.ports, row.direction, row.megahertz, row.burst_bytes));
}

enum class Rate { total, writes };

double measured(const Bandwidth& row, Rate rate) {
    return rate == Rate::writes ? row.write_megabytes_per_second : row.megabytes_per_second;
}

/// A beat a cycle in each stream, up to the DDR's peak.
double naive(const Bandwidth& row, Rate rate, const Board& board) {
    const double directions = row.direction == "both" ? 2 : 1;
    const double of_ports = directions * static_cast<double>(port_count(row)) * beat_bytes * row.megahertz;
    return std::min(of_ports, board.peak_megabytes_per_second) / (rate == Rate::writes ? directions : 1);
}

double ninetieth_percentile(const std::vector<double>& sorted) {
    return sorted[(9 * sorted.size() - 1) / 10];
}

double modelled(const Numbers& report, Rate rate) {
    return report.at(rate == Rate::writes ? "results.write_mb_per_s" : total_rate);
}

Run traffic(const std::string& device, unsigned megahertz, const std::string& ports,
            const std::string& direction, unsigned burst_bytes, std::uint64_t bytes) {
    return {"traffic",
            device,
            {fmt::format("device.clock_mhz={}", megahertz), fmt::format("ports={}", ports),
             fmt::format("direction={}", direction), fmt::format("burst_bytes={}", burst_bytes),
             fmt::format("bytes={}", bytes)}};
}

/// The measured rows beside the model's runs of them.
class Sweep {
public:
    using Filter = std::function<bool(const Bandwidth&)>;

    Sweep() : rows_(measured_bandwidths()) {
        constexpr std::uint64_t transfers = 2048;
        std::vector<Run> runs;
        for (const Bandwidth& row : rows_) {
            runs.push_back(traffic(row.device, row.megahertz, row.ports, row.direction, row.burst_bytes,
                                   transfers * std::min(row.burst_bytes, 256U)));
        }
        reports_ = run_all(runs);
    }

    const std::vector<Numbers>& reports() const { return reports_; }

    /// The median and the 90th percentile of the error. A group is predicted only if each of its rows is.
    Comparisons errors(const Board& board, std::string_view group, const Filter& in_group,
                       const std::string& note, Rate rate = Rate::total) const {
        const Device device = Device::load(board.device);
        Label label = Label::predicted;
        std::vector<double> sizes;
        std::vector<double> naive_sizes;
        Comparisons points;
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            if (rows_[i].device != board.device || !in_group(rows_[i])) continue;
            sizes.push_back(100 * std::abs(modelled(reports_[i], rate) / measured(rows_[i], rate) - 1));
            naive_sizes.push_back(100 *
                                  std::abs(naive(rows_[i], rate, board) / measured(rows_[i], rate) - 1));
            const Bandwidth& row = rows_[i];
            points.push_back({fmt::format("{}, {} {}, {} B at {} MHz", board.name, row.ports, row.direction,
                                          row.burst_bytes, row.megahertz),
                              "MB/s", measured(row, rate), bandwidth_source, modelled(reports_[i], rate),
                              label_of(row, device), "", naive(row, rate, board)});
            label = weaker(label, points.back().label);
        }
        if (sizes.empty())
            throw Error(fmt::format("hp-bandwidth.csv has no rows for {}, {}.", board.name, group));
        std::ranges::sort(sizes);
        std::ranges::sort(naive_sizes);
        const auto row = [&](std::string_view statistic, auto percent_of) {
            return Comparison{fmt::format("{}, {}, {}", board.name, group, statistic),
                              "% off",
                              std::nullopt,
                              bandwidth_source,
                              std::round(10 * percent_of(sizes)) / 10,
                              label,
                              note + " Naive is the error of a beat a cycle, up to the DDR's peak.",
                              std::round(10 * percent_of(naive_sizes)) / 10};
        };
        Comparisons both{row("median", median_of), row("p90", ninetieth_percentile)};
        both.front().points = std::move(points);
        return both;
    }

    /// The one row that matches `like` in all but its figures.
    Comparison miss(std::string quantity, const Bandwidth& like, Rate rate, std::string note) const {
        const auto found = std::ranges::find_if(rows_, [&](const Bandwidth& row) {
            return std::tie(row.device, row.megahertz, row.direction, row.ports, row.burst_bytes) ==
                   std::tie(like.device, like.megahertz, like.direction, like.ports, like.burst_bytes);
        });
        if (found == rows_.end()) throw Error(fmt::format("hp-bandwidth.csv has no row for {}.", quantity));
        const Numbers& report = reports_[static_cast<std::size_t>(found - rows_.begin())];
        return {std::move(quantity),
                "MB/s",
                measured(*found, rate),
                bandwidth_source,
                std::round(modelled(report, rate)),
                label_of(*found, Device::load(found->device)),
                std::move(note)};
    }

    double best(const Board& board) const {
        double most = 0;
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            if (rows_[i].device == board.device) most = std::max(most, reports_[i].at(total_rate));
        }
        return most;
    }

private:
    std::vector<Bandwidth> rows_;
    std::vector<Numbers> reports_;
};

Comparisons board_rows(const Sweep& sweep, const Published& published, const Board& board) {
    const auto with_ports = [](std::ptrdiff_t least, std::ptrdiff_t most) {
        return [=](const Bandwidth& row) {
            return !row.is_held_out && least <= port_count(row) && port_count(row) <= most;
        };
    };
    const auto small = [](const Bandwidth& row) { return !row.is_held_out && row.burst_bytes <= 32; };
    const auto mixed = [](const Bandwidth& row) { return !row.is_held_out && row.direction == "both"; };
    const auto held_out_small = [](const Bandwidth& row) { return row.is_held_out && row.burst_bytes < 64; };
    const std::string method =
        "The size of the error in total bandwidth, over the rows of that kind. Each is a short run, of 2,048 "
        "transfers a stream.";
    const std::string shared = "Two constants of the shared controller port are fitted to HP1 with HP2.";
    Comparisons rows = sweep.errors(board, "1 port", with_ports(1, 1), method);
    append(rows, sweep.errors(board, "2 ports", with_ports(2, 2), shared));
    append(rows, sweep.errors(board, "3+ ports", with_ports(3, 4), board.note));
    append(rows, sweep.errors(board, "16-32 B", small, method));
    append(rows, sweep.errors(board, "mixed writes", mixed,
                              "The size of the error in the write rate, over the rows that also read.",
                              Rate::writes));
    const std::string unseen = "Other sets of ports and sizes of burst, to which no constant is fitted.";
    append(rows, sweep.errors(board, "held out", &Bandwidth::is_held_out, unseen));
    append(rows, sweep.errors(board, "held out, 16-48 B", held_out_small, unseen));
    rows.push_back(published.at(board.name, "best", "ddr_efficiency")
                       .beside(fmt::format("{}, best of DDR peak", board.name),
                               100 * sweep.best(board) / board.peak_megabytes_per_second,
                               label_for(Device::load(board.device), "efficiency/" + board.device)));
    return rows;
}

Comparisons known_misses(const Sweep& sweep) {
    return {
        sweep.miss("miss: Ultra96 HP0's writes at 100 MHz", {"ultra96", 100, "both", "hp0", 256},
                   Rate::writes, "HP0 has other priorities than the other ports, and the model has none."),
        sweep.miss("miss: Ultra96 16 B writes, HP0+1", {"ultra96", 300, "write", "hp0+hp1", 16}, Rate::total,
                   "The model merges small writes better than the board does."),
        sweep.miss("miss: ZCU102 128 B mixed, HP0", {"zcu102", 300, "both", "hp0", 128}, Rate::writes,
                   "The board's writes fall off above 128 bytes, and the model's from 128 on."),
        sweep.miss("miss: ZCU102 writes at 100 MHz, HP0+1+3", {"zcu102", 100, "both", "hp0+hp1+hp3", 128},
                   Rate::writes, "On the board, even slow reads of three ports leave no gaps for writes."),
        sweep.miss("miss: ZCU102 16 B reads, four ports", {"zcu102", 300, "read", "hp0+hp1+hp2+hp3", 16},
                   Rate::total, "The board slows down before its read queue is full.")};
}

/// Bursts of 64 bytes at 250 MHz, four in flight.
Comparisons stream_rows(const Published& published) {
    struct Case {
        std::string port;
        std::string direction;
        std::uint64_t bytes;
    };
    constexpr std::uint64_t one_burst = 64;
    std::vector<Case> cases;
    std::vector<Run> runs;
    for (const auto& [port, sizes] :
         {std::pair{"hp", std::vector<std::uint64_t>{one_burst, 4096, 65'536, 1 << 20}},
          std::pair{"hpc",
                    std::vector<std::uint64_t>{one_burst, 1024, 4096, 65'536, 1 << 19, 1 << 20, 1 << 22}}}) {
        for (const char* direction : {"read", "write"}) {
            for (const std::uint64_t bytes : sizes) {
                cases.push_back({port, direction, bytes});
                runs.push_back(
                    traffic("ultra96", 250, fmt::format("{}0", port), direction, one_burst, bytes));
                runs.back().settings.emplace_back("outstanding=4");
            }
        }
    }
    const std::vector<Numbers> reports = run_all(runs);
    const Device board = Device::load("ultra96");
    Comparisons rows;
    for (const auto& [port, direction, bytes] : cases) {
        const bool reads = direction == "read";
        std::string note = "Bursts of 64 bytes at 250 MHz, four in flight. Naive is a beat a cycle.";
        if (port == "hp" && reads) {
            note +=
                " The idle latency is set between its median and its mean of 76, since the median would "
                "leave these streams over 15 % too fast.";
        }
        if (port == "hpc") note += " The first MiB is in the CPU's cache.";
        if (!reads) note += " Our writer sends its data ahead of its address, which saves 3 cycles a round.";
        const Label label =
            label_for(board, fmt::format("bursts/ultra96/250/{}/{}/{}", port, direction, bytes));
        rows.push_back(published
                           .at("Ultra96-V2", fmt::format("250 MHz 4x64B in flight bytes={}", bytes),
                               fmt::format("{}_{}", port, direction))
                           .beside(fmt::format("{} {}, {} B", port, direction, with_separators(bytes)),
                                   reports[rows.size()].at("cycles"), label, note,
                                   static_cast<double>(bytes) / beat_bytes));
    }
    return rows;
}

/// The same streams on HP at 100 MHz, once they have settled.
Comparisons slow_stream_rows(const Published& published) {
    const std::vector<std::string> directions{"read", "write"};
    std::vector<Run> runs;
    for (const std::string& direction : directions) {
        runs.push_back(traffic("ultra96", 100, "hp0", direction, 64, 1 << 20));
        runs.back().settings.emplace_back("outstanding=4");
    }
    const std::vector<Numbers> reports = run_all(runs);
    Comparisons rows;
    for (const std::string& direction : directions) {
        const Numbers& report = reports[rows.size()];
        const double beats = report.at(fmt::format("counters.axi.{}_beats", direction));
        rows.push_back(
            published.at("Ultra96-V2", "100 MHz 4x64B in flight", fmt::format("hp_{}_rate", direction))
                .beside(fmt::format("hp {}, 100 MHz", direction), beats / report.at("cycles"),
                        label_for(Device::load("ultra96"), "bursts/ultra96/100/hp/" + direction),
                        "Bursts of 64 bytes, four in flight. The trips are fitted at 250 MHz. Naive is a "
                        "beat a cycle.",
                        1));
    }
    return rows;
}

Comparisons zynq_7000_rows(const Published& published) {
    constexpr double peak_megabytes_per_second = 4264;
    constexpr std::uint64_t bytes = 1 << 19;
    const std::string all = "hp0,hp1,hp2,hp3";
    const Device board = Device::load("zynq7020");
    std::vector<std::pair<std::string, Label>> cases;
    std::vector<Run> runs;
    for (const char* order : {"sequential", "random"}) {
        for (const auto& [traffic_name, direction] :
             {std::pair{"read", "read"}, {"write", "write"}, {"mixed", "both"}}) {
            cases.emplace_back(
                fmt::format("{} {}", traffic_name, order),
                label_for(board, fmt::format("efficiency/zynq7020/{}/{}", order, traffic_name)));
            runs.push_back(traffic("zynq7020", 150, all, direction, 128, bytes));
            runs.back().settings.push_back(fmt::format("addresses={}", order));
        }
    }
    runs.push_back(traffic("zynq7020", 64, all, "both", 128, bytes));
    const std::vector<Numbers> reports = run_all(runs);
    Comparisons rows;
    for (const auto& [name, label] : cases) {
        rows.push_back(published.at("Zynq-7000", fmt::format("4 HP {}", name), "ddr_efficiency")
                           .beside(fmt::format("Zynq-7000 {}", name),
                                   100 * reports[rows.size()].at(total_rate) / peak_megabytes_per_second,
                                   label,
                                   "Of the DDR's peak, on four ports. The controller's queue is fitted to "
                                   "the sequential figures. Naive is the peak.",
                                   100));
    }
    rows.push_back(published.at("ZC702", "4 HP 8x512 MB/s requested", "bandwidth")
                       .beside("ZC702, 8 x 512 MB/s asked", reports.back().at(total_rate),
                               label_for(board, "bandwidth/zynq7020/asked"),
                               "Our streams ask for that at 64 MHz. The board also ran a CPU benchmark. "
                               "Naive is all that they ask for.",
                               8 * 512));
    return rows;
}

}  // namespace

Comparisons port_rows() {
    const Published published("axi");
    const Sweep sweep;
    Comparisons rows =
        board_rows(sweep, published, {"ultra96", "Ultra96", 4266, "No constant is fitted to these rows."});
    append(rows, board_rows(sweep, published,
                            {"zcu102", "ZCU102", 19'200,
                             "The controller's rules and constants were chosen with these rows in view."}));
    append(rows, known_misses(sweep));
    append(rows, stream_rows(published));
    append(rows, slow_stream_rows(published));
    append(rows, zynq_7000_rows(published));
    rows.push_back(
        agreement("traffic's data intact", sweep.reports(), "Each byte read or written has a known value"));
    return rows;
}

Claims port_claims() {
    return {{.model = "AXI, 1 or 2 ports",
             .against = "Ultra96 and ZCU102 boards",
             .rows = "*, [12] port?(s), median",
             .statistic = Statistic::median},
            {.model = "AXI, 3+ ports, ZCU102",
             .against = "a board's bandwidth",
             .rows = "ZCU102, 3+ ports, median",
             .statistic = Statistic::median},
            {.model = "AXI, 3+ ports, Ultra96",
             .against = "a board's bandwidth",
             .rows = "Ultra96, 3+ ports, median",
             .statistic = Statistic::median},
            {.model = "AXI, rows held out",
             .against = "Ultra96 and ZCU102 boards",
             .rows = "*, held out, median",
             .statistic = Statistic::median},
            {.model = "AXI, coherent ports",
             .against = "an Ultra96 board",
             .rows = "hpc *",
             .statistic = Statistic::median,
             .is_headline = false},
            {.model = "AXI, writes among reads",
             .against = "Ultra96 and ZCU102 boards",
             .rows = "*, mixed writes, median",
             .statistic = Statistic::median,
             .is_headline = false}};
}

}  // namespace slicebank::validate
