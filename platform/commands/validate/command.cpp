#include "platform/commands/validate/command.hpp"

#include <fmt/core.h>

#include "platform/commands/explore/report_folder.hpp"
#include "platform/commands/validate/table.hpp"
#include "platform/io/terminal.hpp"

namespace slicebank::validate {

bool run_command(const Request& request) {
    const ReportFolder folder({request.out, {}, {}});
    const Table table = compare(request.topic);
    if (request.out) folder.write(to_html(table), to_json(table));
    print(request.json ? to_json(table) : to_text(table));
    const std::size_t broken = broken_rows(table);
    if (broken > 0) tell(fmt::format("the figures differ in {} of the rows labelled exact.", broken));
    return broken == 0;
}

}  // namespace slicebank::validate
