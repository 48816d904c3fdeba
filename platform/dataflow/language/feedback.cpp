#include "platform/dataflow/language/feedback.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include <fmt/core.h>

#include "platform/dataflow/language/components.hpp"

namespace slicebank::dataflow {
namespace {

/// Equal for equal formulas, so that their delays are shared. No user can write it.
std::string spelling_of(const Formula& formula) {
    std::string text;
    for (const Term& term : formula) text += fmt::format(" {}/{}", term.text, term.arguments);
    return text;
}

Formula opened(const Formula& formula, const std::set<std::string>& loop,
               std::map<std::string, Definition>& fed_back) {
    struct Operand {
        std::ptrdiff_t start;
        bool is_in_loop;
    };
    Formula terms;
    std::vector<Operand> operands;
    for (Term term : formula) {
        const auto first = operands.end() - static_cast<std::ptrdiff_t>(term.arguments);
        const std::ptrdiff_t start = term.arguments == 0 ? std::ssize(terms) : first->start;
        bool is_in_loop =
            std::any_of(first, operands.end(), [](Operand taken) { return taken.is_in_loop; }) ||
            (term.kind == Term::Kind::name && loop.contains(term.text));
        if (term.kind == Term::Kind::call && term.text == "delay" && term.arguments == 2 &&
            first->is_in_loop) {
            const auto end = terms.begin() + operands.back().start;
            const Formula argument(terms.begin() + start, end);
            terms.erase(terms.begin() + start, end);
            term = {Term::Kind::feedback, term.place, spelling_of(argument), 0, 1};
            const Term name{Term::Kind::name, term.place, term.text};
            fed_back.try_emplace(term.text, Definition{Definition::Kind::fed_back, name, argument});
            is_in_loop = false;
        }
        operands.resize(operands.size() - (term.kind == Term::Kind::feedback ? 2 : term.arguments));
        operands.push_back({start, is_in_loop});
        terms.push_back(std::move(term));
    }
    return terms;
}

}  // namespace

void open_loops(Program& program) {
    std::vector<Definition>& definitions = program.definitions;
    std::map<std::string, std::size_t> numbers;
    for (std::size_t i = 0; i < definitions.size(); ++i) numbers.emplace(definitions[i].name.text, i);
    Reads reads(definitions.size());
    for (std::size_t i = 0; i < definitions.size(); ++i) {
        for (const Term& term : definitions[i].formula) {
            if (term.kind == Term::Kind::name && numbers.contains(term.text))
                reads[i].push_back(numbers[term.text]);
        }
    }
    std::map<std::string, Definition> fed_back;
    for (const Component& component : components_of(reads)) {
        if (!component.is_loop) continue;
        std::set<std::string> loop;
        for (const std::size_t i : component.members) loop.insert(definitions[i].name.text);
        for (const std::size_t i : component.members)
            definitions[i].formula = opened(definitions[i].formula, loop, fed_back);
    }
    for (auto& [spelling, definition] : fed_back) definitions.push_back(std::move(definition));
}

}  // namespace slicebank::dataflow
