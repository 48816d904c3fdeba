#include "platform/commands/cli/help/manual.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include "platform/workloads/registry.hpp"

namespace slicebank::help {
namespace {

/// So that roff reads none of it as a request, and what is copied from the page can be typed.
std::string plain(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        if (letter == '.' && (escaped.empty() || escaped.ends_with('\n'))) escaped += "\\&";
        switch (letter) {
            case '\\': escaped += "\\e"; break;
            case '-': escaped += "\\-"; break;
            case '\'': escaped += "\\(aq"; break;
            default: escaped += letter;
        }
    }
    return escaped;
}

std::string bold(std::string_view text) {
    return fmt::format("\\fB{}\\fR", plain(text));
}

std::string italic(std::string_view text) {
    return fmt::format("\\fI{}\\fR", plain(text));
}

std::string spelling(const Option& option) {
    if (option.positional()) return italic(boost::to_upper_copy(option.name));
    return option.value.empty() ? bold(option.name)
                                : fmt::format("{} {}", bold(option.name), italic(option.value));
}

std::string entry(const std::string& tag, std::string_view text) {
    return fmt::format(".TP\n{}\n{}\n", tag, plain(text));
}

std::string synopsis(const Command& program, const Command& command) {
    std::string line = fmt::format("{} {}", bold(program.name), bold(command.name));
    std::string rest;
    for (const Option& option : command.options) {
        if (option.positional() && command.takes_rest) {
            rest = fmt::format(" {} {} [{}...]", bold("--"), spelling(option), italic("ARGUMENT"));
        } else if (option.description.starts_with("After --")) {
            rest = fmt::format(" [{} {}...]", bold("--"), spelling(option));
        } else if (option.required) {
            line += fmt::format(" {}", spelling(option));
        } else if (option.positional()) {
            line += fmt::format(" [{}]", spelling(option));
        }
    }
    return fmt::format("{} [{}...]{}\n.br\n", line, italic("OPTION"), rest);
}

std::string details(const Command& command) {
    std::string text = fmt::format("{}\n", plain(command.description));
    for (const Option& option : command.options) text += entry(spelling(option), option.description);
    return text + fmt::format(".PP\n.nf\n{}\n.fi\n", plain(command.footer));
}

}  // namespace

std::string manual(const Command& program, const std::string& version) {
    std::string page = fmt::format(
        ".TH SLICEBANK 1 \"\" \"{}\"\n.nh\n.ad l\n.SH NAME\nslicebank \\- simulate accelerator hardware\n"
        ".SH SYNOPSIS\n",
        version);
    for (const Command& command : program.commands) page += synopsis(program, command);
    page += fmt::format(".SH DESCRIPTION\n{}.SH COMMANDS\n", details(program));
    for (const Command& command : program.commands)
        page += fmt::format(".SS {}\n{}", command.name, details(command));
    page += fmt::format(".SH WORKLOADS\n{} {} shows the settings, counters and signals of each.\n",
                        bold("slicebank list"), italic("NAME"));
    for (const Workload& workload : workloads()) {
        page += entry(bold(workload.name),
                      fmt::format("{}; on {} by default", workload.description, workload.default_device));
    }
    page += ".SH FILES\nThese are found from the program's own place, so the tree may be moved.\n";
    page += entry(italic("../share/slicebank/devices"), "A TOML file for each device");
    page += entry(italic("../share/doc/slicebank"), "The whole manual, from README.md on, and examples");
    return page;
}

}  // namespace slicebank::help
