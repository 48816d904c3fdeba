#include "platform/commands/regression/diff/difference.hpp"

namespace slicebank::regression {
namespace {

Json json_of_side(const Difference::Side& side) {
    Json json{{"path", side.path}, {"workload", side.workload}, {"device", side.device}};
    if (!side.command.empty()) json["command"] = side.command;
    return json;
}

Json json_of_changes(const std::vector<Difference::Change>& changes) {
    // The object's own insertion would look through all earlier keys.
    Json::object_t figures;
    for (const auto& [name, before, after] : changes) {
        Json& figure = figures.emplace_back(name, Json{{"before", before}, {"after", after}}).second;
        if (before.is_number_integer() && after.is_number_integer()) {
            figure["change"] =
                static_cast<std::int64_t>(after.get<std::uint64_t>() - before.get<std::uint64_t>());
        } else if (before.is_number() && after.is_number()) {
            figure["change"] = after.get<double>() - before.get<double>();
        }
    }
    return figures;
}

std::string status_of(bool was_there, bool is_there, bool differs) {
    if (!was_there || !is_there) return is_there ? "new" : "gone";
    return differs ? "changed" : "same";
}

Json json_of_groups(const std::vector<Difference::Group>& groups) {
    Json list = Json::array();
    for (const Difference::Group& group : groups) {
        const bool was_there = !group.name_before.empty();
        const bool is_there = !group.name_after.empty();
        Json json{{"name", is_there ? group.name_after : group.name_before},
                  {"status", status_of(was_there, is_there, group.differs())}};
        if (was_there && is_there && group.name_before != group.name_after)
            json["name_before"] = group.name_before;
        json["figures"] = json_of_changes(group.figures);
        list.push_back(std::move(json));
    }
    return list;
}

Json json_of_line(const LinePair& pair) {
    const SourceLine& line = pair.latest();
    Json json{{"file", line.file},
              {"line", line.number},
              {"status", status_of(pair.before.has_value(), pair.after.has_value(), has_changed(pair))}};
    if (!line.text.empty()) json["text"] = line.text;
    if (pair.before && pair.after) {
        json["line_before"] = pair.before->number;
        if (pair.before->file != line.file) json["file_before"] = pair.before->file;
        if (!pair.before->text.empty() && pair.before->text != line.text)
            json["text_before"] = pair.before->text;
    }
    json["figures"] = json_of_changes(changes_of(pair));
    return json;
}

}  // namespace

std::string to_json(const Difference& difference) {
    Json json{{"format", 1},
              {"before", json_of_side(difference.before)},
              {"after", json_of_side(difference.after)},
              {"differs", difference.differs()}};
    for (const Difference::Group& part : difference.parts)
        json[part.name_after] = json_of_changes(part.figures);
    json["kernels"] = json_of_groups(difference.kernels);
    json["instances"] = json_of_groups(difference.instances);
    json["source_lines"] = Json::array();
    for (const LinePair& pair : difference.lines) json["source_lines"].push_back(json_of_line(pair));
    json["findings"] = Json::array();
    for (const auto& [is_new, kind, message] : difference.findings)
        json["findings"].push_back(
            {{"kind", kind}, {"status", is_new ? "new" : "gone"}, {"message", message}});
    json["notes"] = difference.notes;
    return dump(json);
}

}  // namespace slicebank::regression
