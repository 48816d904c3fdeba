#include "platform/commands/cli/command_line.hpp"

#include <new>
#include <sstream>
#include <system_error>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "models/core/error.hpp"
#include "platform/commands/cli/help/completion.hpp"
#include "platform/commands/cli/help/manual.hpp"
#include "platform/commands/cli/options.hpp"
#include "platform/io/terminal.hpp"

namespace slicebank {
namespace {

/// CLI11 would only say that a command is required, or that an argument was not expected.
std::string explain(const CLI::App& app, const CLI::ParseError& error) {
    const CLI::App* command = app.get_subcommands().empty() ? &app : app.get_subcommands().front();
    const std::string help =
        fmt::format("See 'slicebank {}--help'.", command == &app ? "" : command->get_name() + " ");
    std::vector<std::string> unknown = command->remaining();
    std::erase(unknown, "--");
    if (unknown.empty() || (command != &app && !unknown.front().starts_with('-'))) {
        return fmt::format("{}. {}", error.what(), help);
    }
    std::vector<std::string> known;
    for (const CLI::App* candidate : command->get_subcommands({})) {
        if (!candidate->get_group().empty()) known.push_back(candidate->get_name());
    }
    for (const CLI::Option* option : command->get_options()) {
        if (option->nonpositional()) known.push_back(option->get_name());
    }
    return fmt::format("there is no {} {}; {} {}", unknown.front().starts_with('-') ? "option" : "command",
                       in_quotes(unknown.front()), suggest(unknown.front(), known), help);
}

int dispatch(int argc, const char* const* argv) {
    CLI::App app("slicebank simulates accelerator hardware, cycle by cycle.", "slicebank");
    app.set_version_flag("--version", "slicebank " SLICEBANK_VERSION, "Print the version and exit");
    app.require_subcommand(1);
    app.footer(
        "Example: slicebank run hough --input photo.png --out out\n"
        "Exit status: 0 done, 1 something differs, 2 the request cannot be served.");
    cli::Arguments given;
    int status = cli::done;
    cli::add_commands(app, given, status);
    // For the build and the shell, and so not in the help.
    if (argc == 2 && std::string_view(argv[1]) == "--manual") {
        print(help::manual(help::syntax_of(app), app.version()));
        return cli::done;
    }
    if (argc == 3 && std::string_view(argv[1]) == "--complete") {
        print(help::completions(help::syntax_of(app), argv[2]));
        return cli::done;
    }
    // CLI11 takes an empty value for none, so an unset shell variable would quietly bring the default.
    for (int i = 1; i < argc && std::string_view(argv[i]) != "--"; ++i) {
        if (*argv[i] == '\0')
            throw Error(fmt::format("the argument after {} is empty.", in_quotes(argv[i - 1])));
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help) {
        std::ostringstream text;
        app.exit(help, text);
        print(text.str());
    } catch (const CLI::ParseError& error) {
        throw Error(explain(app, error));
    }
    return status;
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
    try {
        return dispatch(argc, argv);
    } catch (const std::bad_alloc&) {
        tell("there is not enough memory for this run.");
    } catch (const std::system_error& error) {
        const bool no_thread = error.code() == std::errc::resource_unavailable_try_again;
        tell(no_thread ? "there is not enough memory for another thread or process." : error.what());
    } catch (const std::exception& error) {
        tell(error.what());
    }
    return cli::cannot_serve;
}

}  // namespace slicebank
