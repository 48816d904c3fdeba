#include "platform/workloads/verilog/settings.hpp"

#include <fmt/core.h>

#include "models/core/declare/family.hpp"
#include "platform/io/installation.hpp"
#include "platform/run/fpga/on_stream.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {

namespace setting {

using Text = Parameter::Text;
using Integer = Parameter::Integer;

const Parameter top{"top", "", "the top module, if there are several", Text{"a name"}};
const Parameter param{"param.NAME", "", "a parameter of the top module", Text{"a number or a string"}};
const Parameter define{"define.NAME", "", "a macro", Text{"a line of Verilog"}};
const Parameter sources{"sources", "", "more Verilog files, or file lists", Text{"a list of files"}};
const Parameter include{"include", "", "where to look for includes", Text{"a list of folders"}};
const Parameter undefined{"undefined", "", "x and state with no initial value are 0, or Yosys may choose",
                          Parameter::Choice{{"zero", "free"}}, "zero"};
const Parameter tool_seconds{"tool_seconds", "s",
                             "the CPU time that each step of Yosys or Verilator may take",
                             Integer{1, 1'000'000}, std::int64_t{1200}};
const Parameter self_check{"self_check", "", "compare the outputs with the RTL's under Verilator",
                           Parameter::Flag{}, true};

const Parameter stimulus{"stimulus", "", "the inputs in each cycle; noise if not set",
                         Text{"a CSV or VCD file"}};
const Parameter cycles{"cycles", "", "to simulate; if not set, those of the stimulus or 10,000 of noise",
                       Integer{1, 1'000'000'000}};
const Parameter seed{"seed", "", "of the noise", Integer{0, 1'000'000'000}, std::int64_t{1}};
const Parameter hold{"hold.NAME", "", "an input that keeps one value", Text{"a whole number"}};
const Parameter clock{"clock", "", "inputs that are all the one clock; found if not set",
                      Text{"a list of inputs"}};
const Parameter reset{"reset", "", "inputs that reset the design; found if not set",
                      Text{"a list of inputs, with ! for active low, or none"}};

const Parameter data{"data", "", "what the DDR holds, a file for each input stream; noise if not set",
                     Text{"a list of files or images"}};
const Parameter data_address{"data_address", "", "where that starts in the DDR; 0 if not set",
                             Integer{0, std::int64_t{1} << 40}};
const Parameter packet_bytes{"packet_bytes", "bytes", "of an input stream, from one TLAST to the next",
                             Integer{1, 1'000'000'000}};
const Parameter quiet_cycles{"quiet_cycles", "",
                             "with no transfer, after which the design is done; up to 1,000 if not set",
                             Integer{1, 100'000'000}};

}  // namespace setting

namespace {

bool is_data(const std::filesystem::path& stimulus) {
    return is_image(stimulus) || has_ending(stimulus, ".bin .raw ");
}

}  // namespace

std::vector<Workload::Setting> all_settings() {
    std::vector<Workload::Setting> all;
    for (const Parameter* each :
         {&setting::top, &setting::param, &setting::define, &setting::sources, &setting::include,
          &setting::stimulus, &setting::cycles, &setting::seed, &setting::hold, &setting::clock,
          &setting::reset, &setting::undefined, &setting::self_check, &setting::tool_seconds})
        all.push_back({each});
    for (const Parameter* each :
         {&setting::data, &setting::data_address, &setting::packet_bytes, &setting::quiet_cycles})
        all.push_back({each, DeviceKind::zynq});
    return stream::with_settings(std::move(all));
}

std::filesystem::path design_file(const Job& job) {
    return job.input ? *job.input
                     : std::filesystem::weakly_canonical(data_folder() / "verilog" / "energy_histogram.v");
}

bool is_netlist(const std::filesystem::path& file) {
    return has_ending(file, ".json ");
}

bool is_image(const std::filesystem::path& file) {
    return has_ending(file, ".png .jpg .jpeg .pgm .ppm .pnm .bmp .tif .tiff .gif .webp ");
}

Sources sources_of(const Job& job) {
    Sources sources;
    const std::vector<std::filesystem::path> more = paths_of(job, setting::sources);
    if (job.input || more.empty()) sources.add(design_file(job));
    for (const std::filesystem::path& file : more) sources.add(file);
    if (sources.files.empty())
        throw Error(fmt::format("{} names no Verilog file.", sources.lists.front().string()));
    for (const std::filesystem::path& folder : paths_of(job, setting::include))
        sources.add_include_folder(folder);
    for (const auto& [name, text] : members_of(job.settings, setting::define)) sources.define(name, text);
    sources.parameters = members_of(job.settings, setting::param);
    sources.top = job.settings.find<std::string>(setting::top);
    return sources;
}

std::vector<std::filesystem::path> paths_of(const Job& job, const Parameter& list) {
    const std::string text = job.settings.find<std::string>(list).value_or("");
    if (std::error_code ignored; std::filesystem::exists(text, ignored)) return {text};
    const std::vector<std::string> names = items_of(text);
    return {names.begin(), names.end()};
}

std::optional<std::filesystem::path> stimulus_file(const Job& job) {
    const std::optional<std::string> file = job.settings.find<std::string>(setting::stimulus);
    return file && !is_data(*file) ? std::optional<std::filesystem::path>(*file) : std::nullopt;
}

std::vector<std::filesystem::path> data_files(const Job& job) {
    std::vector<std::filesystem::path> files = paths_of(job, setting::data);
    if (const auto file = job.settings.find<std::string>(setting::stimulus); file && is_data(*file))
        files.emplace(files.begin(), *file);
    return files;
}

}  // namespace slicebank::verilog
