#include "models/core/declare/design.hpp"

#include <fmt/core.h>

#include "models/core/error.hpp"

namespace slicebank {
namespace {

std::uint64_t sum(const std::vector<const std::uint64_t*>& instances) {
    std::uint64_t total = 0;
    for (const std::uint64_t* value : instances) total += *value;
    return total;
}

}  // namespace

void add_all(Counts& total, const Counts& more) {
    for (const auto& [counter, count] : more) total[counter] += count;
}

void add_increase(Counts& total, const Counts& before, const Counts& after) {
    for (const auto& [counter, value] : after) total[counter] += value - before.at(counter);
}

Scope Scope::child(std::string_view name) const {
    return design_->scope(fmt::format("{}.{}", design_->paths_[index_], name));
}

void Scope::count(const Counter& counter, const std::uint64_t& value) const {
    design_->counters_[counter].push_back(&value);
}

void Scope::use(const Resource& resource, std::uint64_t amount) const {
    design_->resources_[resource] += amount;
}

void Scope::watch(const Finding& finding) const {
    design_->findings_.emplace_back(index_, &finding);
}

void Scope::place(std::any part) const {
    design_->places_.push_back({design_->paths_[index_], std::move(part)});
}

void Scope::probe(const Signal& signal, std::function<Logic()> read) const {
    if (design_->with_probes_) design_->probes_.push_back({index_, signal, std::move(read)});
}

Scope Design::scope(std::string path) {
    paths_.push_back(std::move(path));
    return {*this, paths_.size() - 1};
}

Counts Design::counts() const {
    Counts totals;
    for (const auto& [counter, instances] : counters_) totals[counter] = sum(instances);
    return totals;
}

std::function<std::uint64_t()> Design::counter_reader(std::string_view name) const {
    if (const auto found = counters_.find({name}); found != counters_.end()) {
        return [instances = found->second] { return sum(instances); };
    }
    std::vector<std::string> names;
    for (const auto& [counter, instances] : counters_) names.emplace_back(counter.name);
    throw Error(fmt::format("the design has no counter {}; {}", in_quotes(name), suggest(name, names)));
}

std::vector<std::string> Design::finding_messages() const {
    std::vector<std::string> messages;
    for (const auto& [scope, finding] : findings_) {
        if (finding->count() == 0) continue;
        messages.push_back(finding->first_message(paths_[scope]));
        messages.push_back(finding->total_message(paths_[scope]));
    }
    return messages;
}

}  // namespace slicebank
