#include "platform/workloads/verilog/axi/on_zynq.hpp"

#include <bit>

#include <fmt/format.h>

#include "platform/io/image_file.hpp"
#include "platform/io/input_file.hpp"
#include "platform/report/layout.hpp"
#include "platform/run/fpga/on_ports.hpp"
#include "platform/workloads/verilog/axi/bus_bench.hpp"
#include "platform/workloads/verilog/settings.hpp"

namespace slicebank::verilog {
namespace {

constexpr std::size_t most_data_megabytes = 256;
constexpr std::size_t noise_bytes = 16'384;
constexpr std::size_t hp_ports = 4;
const std::string picture_file = "output.png";
const std::string memory_file = "memory.bin";

std::string stream_file(std::size_t index) {
    return index == 0 ? "output.bin" : fmt::format("output{}.bin", index + 1);
}

std::span<std::uint8_t> bytes_of(std::string& text) {
    return {reinterpret_cast<std::uint8_t*>(text.data()), text.size()};
}

/// One file's share of the DDR.
struct Data {
    std::uint64_t address = 0;
    std::string bytes = {};
    /// Of an image.
    int width = 0;
    int height = 0;
};

/// A stream of 24 bits takes red, green and blue, from the lowest byte up. All else takes grey, and a pixel
/// fills a beat that is no whole number of bytes.
Data image_data(const sw::ColourImage& image, std::size_t stream_bits) {
    Data data{.width = image.width, .height = image.height};
    if (stream_bits == 24) {
        for (const sw::Rgb& pixel : image.pixels) {
            for (const std::uint8_t channel : {pixel.red, pixel.green, pixel.blue})
                data.bytes += static_cast<char>(channel);
        }
        return data;
    }
    for (const std::uint8_t grey : sw::to_grey(image).pixels)
        data.bytes.append(1, static_cast<char>(grey))
            .append(stream_bits % 8 != 0 ? stream_bits / 8 : 0, '\0');
    return data;
}

/// If the bytes fill the input image's size, in grey or in colour.
std::optional<File> picture_of(const std::string& bytes, const Data& input) {
    if (input.width == 0) return std::nullopt;
    sw::ColourImage image(input.width, input.height);
    const std::size_t channels = bytes.size() / image.pixels.size();
    if (bytes.size() % image.pixels.size() != 0 || (channels != 1 && channels != 3)) return std::nullopt;
    for (std::size_t at = 0; at < image.pixels.size(); ++at) {
        const auto channel = [&](std::size_t index) {
            return static_cast<std::uint8_t>(bytes[channels * at + index % channels]);
        };
        image.pixels[at] = {channel(0), channel(1), channel(2)};
    }
    return channels == 1 ? png_file(picture_file, sw::to_grey(image)) : png_file(picture_file, image);
}

class ZynqRun {
public:
    ZynqRun(Job& job, Circuit& circuit, Driver& driver, Outcome& outcome)
        : job_(job), circuit_(circuit), driver_(driver), outcome_(outcome) {
        const Connector pins(circuit.inputs, circuit.simulator.inputs(), circuit.outputs,
                             circuit.simulator.outputs());
        for (const std::string& prefix : pins.input_prefixes("tvalid")) {
            StreamPins stream(pins, prefix, true);
            // The transfer does not depend on these two, so the user may give them.
            if (!is_free(stream.last)) stream.last = {};
            if (!is_free(stream.user)) stream.user = {};
            if (stream.data.exists() && is_free(stream.valid)) inputs_.push_back(stream);
        }
        for (const std::string& prefix : pins.output_prefixes("tvalid")) {
            const StreamPins stream(pins, prefix, false);
            const bool is_wanted = stream.ready.exists() || !inputs_.empty() || !stimulus_file(job);
            if (stream.data.exists() && is_free(stream.ready) && is_wanted) outputs_.push_back(stream);
        }
        for (const std::string channel : {"ar", "aw"}) {
            for (const std::string& prefix : pins.output_prefixes(channel + "valid")) {
                const BusPin ready = pins.input(prefix, channel + "ready");
                if (ready.exists() && is_free(ready) &&
                    std::ranges::count(masters_, prefix, &MasterLink::prefix) == 0)
                    masters_.emplace_back(pins, prefix);
            }
        }
    }

    std::size_t ports() const { return stream_ports() + masters_.size(); }

    void run(Trace& trace) {
        const on_ports::Layout layout = choose_layout();
        read_data();
        add_streams(layout);
        driver_.silence();
        BusBench bench(circuit_, driver_, streams_, masters_,
                       {count_of(setting::cycles), count_of(setting::quiet_cycles)}, trace);

        on_ports::Run run{.name = circuit_.gates.top,
                          .masters = bench.ports(),
                          .rough_cycles = count_of(setting::cycles).value_or(rough_cycles()),
                          .load =
                              [&](memory::SparseMemory& ddr) {
                                  for (Data& data : data_) ddr.write(data.address, bytes_of(data.bytes));
                              },
                          .unload =
                              [&](const memory::SparseMemory& ddr) {
                                  circuit_.update_counts();
                                  unload(ddr);
                              },
                          .declare_logic = [&](const Scope& scope) { circuit_.declare(scope); },
                          .is_in_step =
                              [&] {
                                  circuit_.update_counts();
                                  return true;
                              }};
        run.bus_bytes.assign(streams_.size(), std::max(layout.word_bytes, axi::min_port_bytes));
        for (const MasterLink& master : masters_) run.bus_bytes.push_back(master.bus_bytes());
        run.design_times = [&] { return bench.design_times(); };
        on_ports::simulate(job_, layout, run, outcome_.report);
        account(layout, bench);
        note_overridden_inputs();
    }

private:
    bool is_free(const BusPin& pin) const { return !pin.exists() || !driver_.drives(*pin.pin()); }

    std::size_t stream_ports() const { return std::max(inputs_.size(), outputs_.size()); }

    std::optional<std::uint64_t> count_of(const Parameter& parameter) const {
        const std::optional<std::int64_t> count = job_.settings.find<std::int64_t>(parameter);
        return count ? std::optional(static_cast<std::uint64_t>(*count)) : std::nullopt;
    }

    std::uint64_t rough_cycles() const {
        return driver_.own_cycles() +
               data_.front().bytes.size() / (inputs_.empty() ? 4 : inputs_.front().data.bytes());
    }

    const Settings::Entry& port_setting(std::string_view name) const {
        return *std::ranges::find(job_.settings.entries(), name,
                                  [](const auto& entry) { return std::string_view(entry.parameter->name); });
    }

    on_ports::Layout choose_layout() {
        if (ports() > hp_ports)
            throw Error(fmt::format("the design needs {} ports, and may have {}; try --set feed=direct.",
                                    ports(), hp_ports));
        if (!port_setting("ports").given)
            job_.settings.set("ports", std::string("hp0,hp1,hp2,hp3").substr(0, 4 * ports() - 1));
        on_ports::Layout layout = on_ports::layout_of(job_);
        if (layout.ports.size() != ports()) {
            throw Error(
                fmt::format("ports names {}, and the design needs {}: one for each pair of streams, and then "
                            "one for each master.",
                            layout.ports.size(), ports()));
        }
        for (const MasterLink& master : masters_) {
            const unsigned bytes = master.bus_bytes();
            if (std::has_single_bit(bytes) && bytes >= axi::min_port_bytes &&
                bytes <= layout.config.port_bytes)
                continue;
            throw Error(fmt::format(
                "the master {} has {} bits of data, and the ports of {} take {} to {}; change that, "
                "or drive its pins with --set feed=direct.",
                in_quotes(master.prefix), 8 * bytes, job_.device.name(), 8 * axi::min_port_bytes,
                8 * layout.config.port_bytes));
        }
        return layout;
    }

    /// Each file starts at a boundary of 4 KB after the one before.
    void read_data() {
        const std::vector<std::filesystem::path> files = data_files(job_);
        if (files.size() > inputs_.size() && masters_.empty())
            throw Error(fmt::format("there are {} files of data, for {} input streams.", files.size(),
                                    inputs_.size()));
        std::mt19937_64 noise(*count_of(setting::seed));
        std::uint64_t address = count_of(setting::data_address).value_or(0);
        if (address % axi::max_bus_bytes != 0 && !inputs_.empty())
            throw Error(
                fmt::format("data_address must be a multiple of {} for a stream.", axi::max_bus_bytes));
        for (std::size_t at = 0; at < std::max({files.size(), inputs_.size(), std::size_t{1}}); ++at) {
            Data& data = data_.emplace_back();
            if (at >= files.size()) {
                std::generate_n(std::back_inserter(data.bytes), noise_bytes,
                                [&] { return static_cast<char>(noise()); });
            } else if (is_image(files[at])) {
                const sw::ColourImage image = read_image(files[at]);
                data = image_data(image, at < inputs_.size() ? inputs_[at].data.bits() : 8);
                if (job_.wants_files && at == 0) outcome_.report.input_picture = preview_of(image);
            } else {
                data.bytes = read_file(files[at], most_data_megabytes);
            }
            data.address = address;
            address = ((address + data.bytes.size() - 1) / axi::boundary_bytes + 1) * axi::boundary_bytes;
        }
        on_ports::require_room(job_, outputs_.empty() ? address : 2 * address);
    }

    /// The outputs share the upper half of the DDR.
    void add_streams(const on_ports::Layout& layout) {
        const std::uint64_t room = layout.config.ddr_bytes() / 2 / hp_ports;
        for (std::size_t at = 0; at < stream_ports(); ++at) {
            const StreamPins input = at < inputs_.size() ? inputs_[at] : StreamPins();
            const Data none;
            const Data& data = at < inputs_.size() ? data_[at] : none;
            const bool is_video = data.height > 0 && input.user.exists();
            const std::uint64_t packet =
                data.bytes.size() / (is_video ? static_cast<std::size_t>(data.height) : 1);
            streams_.emplace_back(
                input, at < outputs_.size() ? outputs_[at] : StreamPins(),
                StreamLink::Options{
                    {data.address, data.bytes.size(), layout.word_bytes, layout.burst_beats},
                    {(hp_ports + at) * room, room, layout.word_bytes, layout.burst_beats},
                    count_of(setting::packet_bytes).value_or(std::max<std::uint64_t>(packet, 1)),
                    is_video,
                    std::get<bool>(*port_setting("check_protocol").value)});
        }
    }

    void unload(const memory::SparseMemory& ddr) {
        if (!job_.wants_files) return;
        const auto add_file = [&](std::string name, std::uint64_t address, std::uint64_t size) {
            std::string bytes(size, '\0');
            ddr.read(address, bytes_of(bytes));
            const bool has_picture = std::ranges::count(outcome_.files, picture_file, &File::name) > 0;
            if (auto picture = has_picture ? std::nullopt : picture_of(bytes, data_.front()))
                outcome_.files.push_back(std::move(*picture));
            outcome_.files.push_back({std::move(name), std::move(bytes)});
        };
        for (std::size_t at = 0; at < outputs_.size(); ++at)
            add_file(stream_file(at), streams_[at].output_address(), streams_[at].bytes_out);
        const auto [from, to] = written();
        if (from >= to) return;
        if (to - from <= most_data_megabytes * 1'000'000) return add_file(memory_file, from, to - from);
        outcome_.report.notes.push_back(
            fmt::format("There is no {}, since the masters' writes span more than {} MB.", memory_file,
                        most_data_megabytes));
    }

    std::pair<std::uint64_t, std::uint64_t> written() const {
        std::pair<std::uint64_t, std::uint64_t> span{never, 0};
        for (const MasterLink& master : masters_)
            span = {std::min(span.first, master.written_from), std::max(span.second, master.written_to)};
        return span;
    }

    void note_overridden_inputs() {
        std::vector<BusPin> bound;
        for (const StreamPins& stream : inputs_)
            bound.insert(bound.end(), {stream.data, stream.keep, stream.strb});
        for (const MasterLink& master : masters_)
            std::ranges::copy(master.inputs(), std::back_inserter(bound));
        for (const BusPin& pin : bound) {
            if (is_free(pin)) continue;
            outcome_.report.notes.push_back(fmt::format(
                "Its bus drives {}, in place of the value that was given for it.", pin.pin()->name));
        }
    }

    void account(const on_ports::Layout& layout, const BusBench& bench) {
        Report& report = outcome_.report;
        std::vector<std::string> bindings;
        std::uint64_t bytes_in = 0;
        std::uint64_t bytes_out = 0;
        for (std::size_t at = 0; at < streams_.size(); ++at) {
            for (const StreamPins* stream : {&streams_[at].input, &streams_[at].output}) {
                if (stream->data.exists())
                    bindings.push_back(
                        fmt::format("{} on {}", stream->data.pin()->name, name_of(layout.ports[at])));
            }
            if (streams_[at].bytes_padded > 0) {
                report.notes.push_back(
                    fmt::format("The stream {}* has no TKEEP, so it also took zeros that filled up short "
                                "beats: {} in all.",
                                streams_[at].input.prefix, with_separators(streams_[at].bytes_padded)));
            }
            if (const BusPin& output = streams_[at].output.data;
                output.exists() && streams_[at].bytes_out == 0) {
                report.notes.push_back(fmt::format(
                    "{} gave nothing. If the design works for long before it answers, raise quiet_cycles.",
                    output.pin()->name));
            }
            bytes_in += streams_[at].bytes_in;
            bytes_out += streams_[at].bytes_out;
        }
        for (std::size_t at = 0; at < masters_.size(); ++at) {
            bindings.push_back(fmt::format("the master {}* on {}", masters_[at].prefix,
                                           name_of(layout.ports[streams_.size() + at])));
            if (masters_[at].errors > 0) {
                report.notes.push_back(fmt::format(
                    "{} answers to the master {}* were errors, since no memory is at their address.",
                    with_separators(masters_[at].errors), masters_[at].prefix));
            }
        }
        report.notes.push_back(fmt::format("Bound to the DDR: {}.{}", fmt::join(bindings, ", "),
                                           data_files(job_).empty() ? " Its data is noise." : ""));
        if (const auto [from, to] = written(); from < to)
            report.notes.push_back(
                fmt::format("The masters wrote from address {:#x} to {:#x}.", from, to - 1));
        if (bench.was_cut_short())
            report.notes.emplace_back(
                "The design was still busy when the run ended; --set cycles=N gives it longer.");
        report.results.push_back({"busy_cycles", static_cast<std::int64_t>(bench.busy_cycles())});
        if (streams_.empty()) return;
        report.results.push_back({"stream_bytes_in", static_cast<std::int64_t>(bytes_in)});
        report.results.push_back({"stream_bytes_out", static_cast<std::int64_t>(bytes_out)});
    }

    Job& job_;
    Circuit& circuit_;
    Driver& driver_;
    Outcome& outcome_;
    std::vector<StreamPins> inputs_;
    std::vector<StreamPins> outputs_;
    std::deque<StreamLink> streams_;
    std::deque<MasterLink> masters_;
    std::vector<Data> data_;
};

}  // namespace

std::vector<std::string> bus_file_names() {
    std::vector<std::string> names{picture_file, memory_file};
    for (std::size_t at = 0; at < hp_ports; ++at) names.push_back(stream_file(at));
    return names;
}

bool run_on_zynq(Job& job, Circuit& circuit, Driver& driver, Trace& trace, Outcome& outcome) {
    ZynqRun run(job, circuit, driver, outcome);
    if (run.ports() > 0) run.run(trace);
    return run.ports() > 0;
}

}  // namespace slicebank::verilog
