#include "platform/dataflow/language/equations.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <set>

#include <fmt/format.h>

#include "platform/dataflow/language/builtins.hpp"
#include "platform/dataflow/language/feedback.hpp"
#include "platform/dataflow/language/loops.hpp"
#include "platform/dataflow/language/syntax.hpp"

namespace slicebank::dataflow {
namespace {

/// Works through the postfix terms with stacks of its own, since names may lead through thousands of others.
class Elaboration {
public:
    Elaboration(Graph& graph, const Program& program, std::string_view file)
        : graph_(graph), program_(program), file_(file) {
        for (const Definition& definition : program.definitions) {
            const auto [entry, is_new] = definitions_.emplace(definition.name.text, &definition);
            if (is_new) continue;
            throw error_at(file, definition.name.place,
                           fmt::format("{} is already defined in line {}; give this one another name.",
                                       in_quotes(entry->first), entry->second->name.place.line));
        }
    }

    void run() {
        for (const Definition& definition : program_.definitions) {
            if (definition.kind == Definition::Kind::input) value_of(definition.name);
        }
        for (const Definition& definition : program_.definitions) value_of(definition.name);
        for (const auto& entry : feedbacks_) {
            const Term& argument = definitions_.at(entry.first.first)->name;
            at(argument, [&] { feed(entry.second, values_.at(argument.text)); });
        }
        bound_loops(graph_);
        std::set<std::string> listed;
        for (const Term& name : program_.outputs.empty() ? unused_equations() : program_.outputs) {
            const Expr value = value_of(name);
            if (listed.insert(name.text).second) at(name, [&] { output(graph_, name.text, value); });
        }
        if (graph_.inputs().empty())
            throw Error(fmt::format("{} has no input; add a line such as 'input x in [-1, 1]'.", file_));
        if (graph_.outputs().empty())
            throw Error(fmt::format("{} has no output; add a line such as 'output y = x * x'.", file_));
    }

private:
    struct Open {
        const Definition* definition;
        std::size_t next_term = 0;
    };

    /// Gives the place of `term` to an Error of the graph.
    template <class Build>
    auto at(const Term& term, Build build) -> decltype(build()) {
        try {
            return build();
        } catch (const Error& error) {
            throw error_at(file_, term.place, error.what());
        }
    }

    std::vector<Term> unused_equations() const {
        std::vector<Term> unused;
        for (const Definition& definition : program_.definitions) {
            const std::string& name = definition.name.text;
            if (!used_.contains(name) && definition.kind == Definition::Kind::equation &&
                from_inputs_.contains(name))
                unused.push_back(definition.name);
        }
        return unused;
    }

    Error undefined(const Term& name) const {
        std::vector<std::string> known;
        for (const auto& [defined, definition] : definitions_) {
            if (definition->kind != Definition::Kind::fed_back) known.push_back(defined);
        }
        const auto meant = likely_meant(name.text, known);
        return error_at(
            file_, name.place,
            fmt::format(
                "{} is undefined; {}declare it with 'input {} in [low, high]', or give it an equation.",
                in_quotes(name.text), meant ? fmt::format("did you mean '{}'? Otherwise ", *meant) : "",
                name.text));
    }

    void refuse_cycle(const Term& name, const Definition* definition) {
        if (begun_.insert(definition).second) return;
        std::vector<std::string_view> cycle;
        for (auto open = std::ranges::find(open_, definition, &Open::definition); open != open_.end(); ++open)
            cycle.emplace_back(open->definition->name.text);
        throw error_at(
            file_, name.place,
            fmt::format("the equations form a cycle, {} -> {}; feedback has to go through a delay, so write "
                        "delay({}, 1), or define one of them without the others.",
                        fmt::join(cycle, " -> "), name.text, name.text));
    }

    Expr value_of(const Term& name) {
        look_up(name);
        while (!open_.empty()) {
            auto& [definition, next_term] = open_.back();
            if (next_term < definition->formula.size()) {
                apply(definition->formula[next_term++]);
            } else {
                close(*definition);
                open_.pop_back();
            }
        }
        return pop();
    }

    Expr pop() {
        const Expr value = operands_.back();
        operands_.pop_back();
        return value;
    }

    /// Pushes its value, or opens its definition, which will.
    void look_up(const Term& name) {
        if (const auto known = values_.find(name.text); known != values_.end())
            return operands_.push_back(known->second);
        const auto found = definitions_.find(name.text);
        if (found == definitions_.end() && name.text == "pi") {
            operands_.emplace_back(std::numbers::pi);
            return;
        }
        if (found == definitions_.end()) throw undefined(name);
        refuse_cycle(name, found->second);
        open_.push_back({found->second});
    }

    void apply(const Term& term) {
        if (term.kind == Term::Kind::name) {
            // What only feeds itself back is still an output.
            if (open_.back().definition->kind != Definition::Kind::fed_back) used_.insert(term.text);
            return look_up(term);
        }
        const Expr value = term.kind == Term::Kind::number
                               ? Expr(term.number)
                               : call(term, std::span(operands_).last(term.arguments));
        operands_.resize(operands_.size() - term.arguments);
        operands_.push_back(value);
    }

    void close(const Definition& definition) {
        const Expr value = values_[definition.name.text] = define(definition);
        operands_.push_back(value);
        const auto is_from_input = [&](const Term& term) {
            return term.kind == Term::Kind::feedback ||
                   (term.kind == Term::Kind::name && from_inputs_.contains(term.text));
        };
        if (definition.kind == Definition::Kind::input ||
            std::ranges::any_of(definition.formula, is_from_input))
            from_inputs_.insert(definition.name.text);
    }

    Expr define(const Definition& definition) {
        const Term& name = definition.name;
        const Expr last = pop();
        if (definition.kind == Definition::Kind::equation) return named(name.text, last);
        if (definition.kind == Definition::Kind::fed_back) return last;
        const Expr first = definition.kind == Definition::Kind::input ? pop() : last;
        if (!first.number() || !last.number()) {
            throw error_at(file_, name.place,
                           fmt::format("the {} of {} depends on an input; use numbers and constants only.",
                                       definition.kind == Definition::Kind::input ? "range" : "value",
                                       in_quotes(name.text)));
        }
        if (definition.kind == Definition::Kind::constant) return first;
        return at(name, [&] { return input(graph_, name.text, {*first.number(), *last.number()}); });
    }

    Expr delay_in_loop(const std::string& argument, Expr samples) {
        if (!samples.number()) throw Error("the number of samples must be a constant.");
        const std::pair key{argument, *samples.number()};
        if (!feedbacks_.contains(key)) feedbacks_.emplace(key, feedback(graph_, key.second));
        return feedbacks_.at(key);
    }

    /// Gives its place to the nodes that it adds, and to the one that it makes a promise about.
    Expr call(const Term& term, std::span<const Expr> arguments) {
        const NodeId first_new = graph_.nodes().size();
        const Expr value = at(term, [&] {
            return term.kind == Term::Kind::feedback ? delay_in_loop(term.text, arguments[0])
                                                     : call_builtin(term.text, arguments);
        });
        const std::string place = fmt::format("{}:{}:{}", file_, term.place.line, term.place.column);
        for (NodeId id = first_new; id < graph_.nodes().size(); ++id) graph_.locate(id, place);
        if (term.text == "within" && !value.number()) graph_.locate(value.node_in(graph_), place);
        return value;
    }

    Graph& graph_;
    const Program& program_;
    std::string_view file_;
    std::map<std::string, const Definition*> definitions_;
    std::map<std::string, Expr> values_;
    std::set<std::string> used_;
    /// The names whose formulas lead to an input, even if they fold to a number.
    std::set<std::string> from_inputs_;
    /// By the definition that each takes, and its samples.
    std::map<std::pair<std::string, double>, Expr> feedbacks_;
    std::set<const Definition*> begun_;
    /// The definitions that are under way.
    std::vector<Open> open_;
    std::vector<Expr> operands_;
};

}  // namespace

void read_equations(Graph& graph, std::string_view text, std::string_view file) {
    Program program = parse(text, file);
    open_loops(program);
    Elaboration(graph, program, file).run();
}

}  // namespace slicebank::dataflow
