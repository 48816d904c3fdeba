#include "platform/workloads/verilog/synthesis/yosys.hpp"

#include <fmt/format.h>

#include "platform/io/terminal.hpp"
#include "platform/io/text_file.hpp"
#include "platform/workloads/verilog/synthesis/outline.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"
#include "platform/workloads/verilog/synthesis/tool.hpp"

namespace slicebank::verilog {
namespace {

/// To be raised with any change that makes another netlist of the same source, or other files of an entry.
constexpr std::string_view recipe = "3";

// In the scripts, {0} is the workshop.
constexpr std::string_view synth_xilinx = "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf";

constexpr std::string_view flatten_script = R"(
setattr -mod -unset keep_hierarchy
setattr -unset keep_hierarchy
setattr -unset src * %C
flatten
)";

// The top module is elaborated inside another, which is the one way to give it parameters of any type.
constexpr std::string_view elaborate_script = R"(
read_verilog -defer {0}/holder.v
hierarchy -check -top slicebank_holder
delete slicebank_holder
hierarchy -auto-top
{1}
chformal -remove
delete =A:blackbox =A:whitebox
write_rtlil {0}/elaborated.il
)";

// A register with an initial value cannot become the address register of a block RAM. Where all words are 0
// it needs none.
constexpr std::string_view settle_script = R"(
opt_expr -mux_undef
opt_clean
select -set addresses a:reads_blank %ci1:+[ADDR] w:* %i a:init %d %a
setundef -zero -undriven -init
setattr -unset init @addresses
)";

// Yosys 0.23 narrows a sum and may leave its register wide. When that goes into a slice, its upper bits are
// lost. So the registers are narrowed once more.
constexpr std::string_view map_script = R"(
read_rtlil {0}/rewritten.il
{1} -run begin:prepare
proc
opt_clean
check
json -o {0}/rtl.json A:top
{2}
{1} -run prepare:map_dsp
wreduce t:$*dff*
opt_clean
{1} -run map_dsp:map_memory
{3}
{1} -run map_ffram:check
)";

// The step map_memory of Yosys 0.23, whose own map miswires the upper parity bits of a RAM of 72 bits.
constexpr std::string_view mended_ram_script =
    "memory_libmap -logic-cost-rom 0.015625 -lib +/xilinx/lutrams_xc5v.txt -lib +/xilinx/brams_xc4v.txt "
    "-D HAS_SIZE_36 -D HAS_CASCADE -D HAS_CONFLICT_BUG -D HAS_MIXWIDTH_SDP -no-auto-huge\n"
    "techmap -map +/xilinx/lutrams_xc5v_map.v\n"
    "techmap -map {0}/brams_map.v\n";

constexpr std::string_view write_script = "json -o {0}/gates.json A:top\n";

template <class... Texts>
std::string script_of(std::string_view pattern, const Texts&... texts) {
    return fmt::format(fmt::runtime(pattern), workshop, texts...);
}

Tool find_yosys(const std::filesystem::path& input, const SynthesisOptions& options) {
    if (std::optional<Tool> yosys = Tool::find("yosys", options.cpu_seconds)) return *yosys;
    throw Error(
        fmt::format("{} needs Yosys for its synthesis, and there is no 'yosys' on the PATH; install "
                    "it, on Debian with 'apt install yosys'.",
                    input.string()));
}

Tool::Outcome run_script(const Tool& yosys, const CacheEntry& entry, const std::string& script,
                         bool quiet = true) {
    entry.write("script.ys", script);
    std::vector<std::string> arguments{"-E", script_of("{0}/read"), "-s", script_of("{0}/script.ys")};
    if (quiet) arguments.insert(arguments.end(), {"-q", "-l", script_of("{0}/log")});
    return yosys.run(entry, std::move(arguments));
}

/// The line with "ERROR: ", without that word. It starts with "file:line: " if Yosys knows those.
std::string error_in(std::string_view log) {
    constexpr std::string_view mark = "ERROR: ";
    const std::size_t at = log.rfind(mark);
    if (at == std::string_view::npos)
        return fmt::format("Yosys failed with {}.", in_quotes(log.substr(trimmed(log).rfind('\n') + 1)));
    const std::size_t start = log.rfind('\n', at) + 1;
    std::string error =
        fmt::format("{}{}", log.substr(start, at - start), between(log.substr(at), mark, "\n"));
    std::erase(error, '\\');
    std::ranges::replace(error, '`', '\'');
    return error.ends_with('.') ? error : error + '.';
}

/// The last "file:line" of a staged source, as in the names that Yosys gives to processes and cells.
std::string last_place_in(std::string_view text) {
    const std::size_t start = text.rfind(script_of("{0}/d"));
    const std::size_t colon = text.find(':', start);
    if (colon == std::string_view::npos) return "";
    return fmt::format("{}:{}", text.substr(start, colon - start), leading_number(text.substr(colon + 1)));
}

/// Those that tell of the design, and not of how it is mapped.
std::string warnings_in(std::string_view log) {
    std::string warnings;
    while (!log.empty()) {
        std::string line(take_until(log, '\n'));
        const auto is_about = [&](const char* topic) { return has(line, topic); };
        if (!std::ranges::any_of(std::array{"no driver", "conflict", "implicitly declared", "out of bounds",
                                            "translate_off", "Resizing cell port"},
                                 is_about) ||
            !is_about("Warning: ") ||
            (is_about("Resizing") && !is_about("slicebank_holder") && is_about(".0.")))
            continue;
        line.erase(line.find("Warning: "), std::string_view("Warning: ").size());
        std::erase(line, '\\');
        warnings.append(trimmed(line, " :.")) += ".\n";
    }
    return warnings;
}

/// The files that Yosys has read, as they are now. One in the working folder would hide another.
Key key_of_files(std::string_view names, const Sources& sources) {
    Key key;
    for (const std::string& name : items_of(names, '\n')) {
        key.add_file(unstaged(name, sources));
        if (name.starts_with(workshop)) key.add_file(name.substr(name.find('/', workshop.size() + 1) + 1));
    }
    return key;
}

/// Fills a cache entry, in three runs of Yosys: to parse, to elaborate and to map.
class Synthesiser {
public:
    Synthesiser(const Tool& yosys, const CacheEntry& entry, const Sources& sources)
        : yosys_(yosys), entry_(entry), sources_(sources) {}

    void fill(const SynthesisOptions& options) {
        show_step("reading the Verilog");
        const std::string trees = parse();
        outline_.emplace(unstaged(trees, sources_));
        if (has(trees, "Yosys 0.23 ")) mend_ram_map();
        const std::string top = outline_->top_of(sources_);
        const std::string rtlil = elaborate(top);

        show_step("synthesising");
        std::string log = map(rtlil, {options.settles_undefined});
        // Without its full_case, a case with no default makes a latch.
        if (options.settles_undefined && has(rtlil, "\\full_case") &&
            has(entry_.read("log"), "\nLatch inferred"))
            log = map(rtlil, {.settles_undefined = true, .keeps_full_case = true});

        entry_.write("top", top);
        entry_.write("warnings", warnings_ + warnings_in(log));
        if (all_systemverilog_) entry_.write("systemverilog", "yes");
        entry_.keep_only({"gates.json", "rtl.json", "top", "warnings", "systemverilog", "primitives.v",
                          "files", "files.key"});
    }

private:
    std::string reading(std::string_view flags) const {
        const std::vector<std::string> copies = stage(entry_, sources_, all_systemverilog_);
        const std::vector<std::filesystem::path> folders = sources_.folders();
        std::string includes;
        for (std::size_t at = folders.size(); at-- > 0;) {
            if (at == 0 || folders[at] != folders[at - 1]) includes += " -I" + staged_folder(at);
        }
        std::string script = fmt::format("read_verilog {}\n", copies.front());
        for (std::size_t at = 0; at < sources_.files.size(); ++at) {
            const std::string& copy = copies[at + 1];
            script += fmt::format("read_verilog -defer -noblackbox {} {} -I{}{} {}\n", flags,
                                  copy.ends_with(".sv") ? "-sv" : "", staged_folder(at), includes, copy);
        }
        return script;
    }

    /// Many a file with the ending .v is SystemVerilog. If it is neither, the error that comes later counts.
    std::string parse() {
        const Tool::Outcome first = run_script(yosys_, entry_, reading("-dump_ast1"), false);
        if (first.succeeded) return first.log;
        all_systemverilog_ = true;
        const Tool::Outcome second = run_script(yosys_, entry_, reading("-dump_ast1"), false);
        if (second.succeeded) return second.log;
        const auto progress = [](const std::string& log) {
            const std::string error = error_in(log);
            return std::pair(leading_number(between(error, script_of("{0}/d"), "/")),
                             leading_number(between(error, ":", ":")));
        };
        throw explained(progress(second.log) > progress(first.log) ? second.log : first.log);
    }

    void mend_ram_map() {
        run(
            script_of("write_file {0}/brams_map.v +/xilinx/brams_xc6v_map.v\n"
                      "write_file {0}/brams_defs.vh +/xilinx/brams_defs.vh\n"));
        std::string map = entry_.read("brams_map.v");
        constexpr std::string_view slip = "PORT_W_WIDTH == 71";
        if (has(map, slip)) map.replace(map.find(slip), slip.size(), "PORT_W_WIDTH == 72");
        entry_.write("brams_map.v", map);
        ram_script_ = script_of(mended_ram_script);
    }

    std::string elaborate(const std::string& top) {
        entry_.write("holder.v",
                     fmt::format("module slicebank_holder; {}(); endmodule\n", sources_.instance_of(top)));
        const std::string library = script_of(
            "read_verilog -lib +/xilinx/cells_sim.v\n"
            "write_file {0}/primitives.v +/xilinx/cells_sim.v\n");
        warnings_ = warnings_in(run((outline_->needs_primitives() ? library : "") + reading("") +
                                    script_of(elaborate_script, flatten_script)));
        note_files_read();
        return entry_.read("elaborated.il");
    }

    /// They are listed as for make: "OUTPUT: FILE FILE", with a backslash before a space in a name.
    void note_files_read() const {
        const std::string rule = entry_.read("read");
        std::string names;
        std::string name;
        for (const std::string& word : items_of(between(rule, ": ", "\n"), ' ')) {
            name += word;
            if (name.ends_with('\\')) {
                name.back() = ' ';
                continue;
            }
            if (!name.starts_with(workshop) || name.starts_with(script_of("{0}/d"))) names += name + '\n';
            name.clear();
        }
        entry_.write("files", names);
        entry_.write("files.key", key_of_files(names, sources_).digits());
    }

    std::string map(const std::string& rtlil, Rewriting how) const {
        try {
            entry_.write("rewritten.il", rewritten(rtlil, how));
        } catch (const Error& refusal) {
            throw Error(unstaged(refusal.what(), sources_));
        }
        return run(
            script_of(map_script, synth_xilinx, how.settles_undefined ? settle_script : "", ram_script_) +
            script_of(write_script));
    }

    std::string run(const std::string& script) const {
        Tool::Outcome outcome = run_script(yosys_, entry_, script);
        if (!outcome.succeeded) throw explained(entry_.read("log") + outcome.log);
        return std::move(outcome.log);
    }

    /// Of the first line that holds `text`.
    std::string place_of_text(std::string_view text) const {
        for (const auto& [path, source] : sources_.files) {
            const std::size_t at = source.find(text);
            if (at == std::string::npos) continue;
            return fmt::format("{}:{}", path.string(), std::ranges::count(source.substr(0, at), '\n') + 1);
        }
        return "";
    }

    /// Adds the file and line where Yosys leaves them out.
    Error explained(const std::string& log) const {
        std::string error = error_in(log);
        std::string place;
        if (outline_ && has(error, "referenced in module")) {
            const std::string type(between(error, "Module '", "'"));
            place = outline_->place_of(between(error, "in module '", "'"), between(error, "in cell '", "'"),
                                       type);
            if (has(error, "not part of the design")) {
                error = fmt::format(
                    "the module {} is unknown: it is in none of the files, and is no primitive "
                    "that slicebank models. Add its file with --set sources=FILE.",
                    in_quotes(type));
            }
        } else if (has(error, "open include file ")) {
            const std::string name(between(error, "include file '", "'"));
            place = place_of_text('"' + name + '"');
            error = fmt::format("there is no file {} to include; add its folder with --set include=FOLDER.",
                                in_quotes(name));
        } else if (has(error, "Multiple edge sensitive events")) {
            place = last_place_in(log);
            error = "this block waits for several clocks, or for a reset that it does not test first.";
        } else if (has(error, ":0: ") && has(error, "open file '")) {
            error.erase(0, error.find(":0: ") + 4);
            place = place_of_text(between(error, "open file '", "'"));
        } else if (error.starts_with(workshop)) {
            return Error{unstaged(error, sources_)};
        } else {
            place = last_place_in(error);
        }
        return Error{unstaged(
            fmt::format("{}: {}", place.empty() ? sources_.files.front().path.string() : place, error),
            sources_)};
    }

    const Tool& yosys_;
    const CacheEntry& entry_;
    const Sources& sources_;
    bool all_systemverilog_ = false;
    std::optional<Outline> outline_;
    std::string warnings_;
    std::string ram_script_ = fmt::format("{} -run map_memory:map_ffram", synth_xilinx);
};

Key key_of(const Tool& yosys, const Sources& sources, const SynthesisOptions& options) {
    Key key;
    key.add(recipe).add_program(yosys.program).add(options.settles_undefined ? "zero" : "free");
    key.add(sources.top.value_or(""))
        .add(sources.instance_of("top"))
        .add(std::to_string(sources.include_folders.size()));
    for (const auto& [name, text] : sources.macros) key.add(name).add(text);
    for (const auto& [path, text] : sources.files) key.add(path.extension().string()).add(text);
    for (const std::filesystem::path& file : sources.quoted_files())
        key.add(file.filename().string()).add_file(file);
    return key;
}

JsonModule module_in(const CacheEntry& entry, std::string_view file, const std::string& design) {
    return std::move(read_modules(entry.read(file), "the netlist of " + design).front());
}

JsonModule& top_among(std::vector<JsonModule>& modules, const std::optional<std::string>& top,
                      const std::string& file) {
    std::vector<std::string> names;
    for (JsonModule& module : modules) {
        if (top ? module.name == *top : module.is_top || modules.size() == 1) return module;
        names.push_back(module.name);
    }
    if (!top)
        throw Error(fmt::format("{} marks no module as the top; choose one with --set top=NAME.", file));
    throw Error(fmt::format("{} has no module {}; {}", file, in_quotes(*top), suggest(*top, names)));
}

}  // namespace

Synthesis synthesise(Sources sources, const SynthesisOptions& options) {
    const Tool yosys = find_yosys(sources.files.front().path, options);
    Key key = key_of(yosys, sources, options);
    const CacheEntry entry(
        "yosys", key, [&](const CacheEntry& empty) { Synthesiser(yosys, empty, sources).fill(options); },
        [&](const CacheEntry& kept) {
            return key_of_files(kept.read("files"), sources).digits() == kept.read("files.key");
        });

    show_step("reading the netlist");
    const std::string top = entry.read("top");
    const JsonModule rtl = module_in(entry, "rtl.json", top);
    Gates gates(top, module_in(entry, "gates.json", top), &rtl,
                [&](const std::string& file) { return unstaged(file, sources); });
    gates.warnings = items_of(unstaged(entry.read("warnings"), sources), '\n');
    return {std::move(gates), Rtl{std::move(sources), key.add(entry.read("files.key")),
                                  !entry.read("systemverilog").empty(), entry.read("primitives.v")}};
}

Synthesis read_netlist(const std::filesystem::path& file, const std::optional<std::string>& top,
                       const SynthesisOptions& options) {
    show_step("reading the netlist");
    const std::string text = read_text(file, most_json_megabytes);
    std::vector<JsonModule> modules = read_modules(text, file);
    JsonModule& chosen = top_among(modules, top, file);
    const std::string name = chosen.name;
    const auto is_module = [&](const JsonModule::Part& part) {
        return std::ranges::count(modules, part.cell.type, &JsonModule::name) > 0;
    };
    const bool is_mapped = std::ranges::all_of(modules, [&](const JsonModule& module) {
        return std::ranges::none_of(module.parts, [&](const auto& part) {
            return part.cell.type.starts_with('$') && !is_module(part);
        });
    });
    if (is_mapped && std::ranges::none_of(chosen.parts, is_module))
        return {Gates(name, std::move(chosen), nullptr, std::identity()), std::nullopt};

    if (name.find_first_of(" \t\r\n;#\"") != std::string::npos || name.starts_with('-'))
        throw Error(
            fmt::format("{} names its top module {}; give it a plain name.", file.string(), in_quotes(name)));
    const Tool yosys = find_yosys(file, options);
    const CacheEntry entry("json", Key().add(recipe).add_program(yosys.program).add(name).add(text),
                           [&](const CacheEntry& empty) {
                               show_step("synthesising");
                               empty.write("given.json", text);
                               const Tool::Outcome outcome = run_script(
                                   yosys, empty,
                                   script_of("read_json {0}/given.json\nhierarchy -top {1}\n{2}{3}\n", name,
                                             flatten_script, is_mapped ? "" : synth_xilinx) +
                                       script_of(write_script));
                               if (!outcome.succeeded)
                                   throw Error(fmt::format("{}: {}", file.string(), error_in(outcome.log)));
                               empty.keep_only({"gates.json"});
                           });
    return {Gates(name, module_in(entry, "gates.json", name), nullptr, std::identity()), std::nullopt};
}

}  // namespace slicebank::verilog
