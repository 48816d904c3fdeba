// Numbers for a formula in C++ whose graph must be the same from every compiler.
//
// C++ leaves open which of two operands is worked out first, and the order of a graph's nodes breaks the ties
// in the search for word lengths. So a Term records nothing until a Variable takes its value, and then
// records its operands from the last to the first.
#pragma once

#include <array>
#include <functional>
#include <tuple>

#include "platform/dataflow/language/expr.hpp"

namespace slicebank::kinematics {

using dataflow::Expr;

class Term {
public:
    Term(Expr value) : record_([value] { return value; }) {}
    Term(double number) : Term(Expr(number)) {}

    template <class Operation, class... Terms>
    Term(Operation operation, const Term& first, const Terms&... others)
        : record_([operation, operands = std::array{first, others...}] {
              std::array<Expr, 1 + sizeof...(Terms)> values;
              for (std::size_t i = values.size(); i-- > 0;) values.at(i) = operands.at(i).record();
              return std::apply(operation, values);
          }) {}

    Expr record() const { return record_(); }

private:
    std::function<Expr()> record_;
};

struct Variable : Term {
    Variable(double number = 0) : Term(number) {}
    Variable(const Term& term) : Term(term.record()) {}
};

inline Term operator+(const Term& a, const Term& b) {
    return {std::plus{}, a, b};
}

inline Term operator-(const Term& a, const Term& b) {
    return {std::minus{}, a, b};
}

inline Term operator-(const Term& a) {
    return {std::negate{}, a};
}

inline Term operator*(const Term& a, const Term& b) {
    return {std::multiplies{}, a, b};
}

inline Term operator/(const Term& a, const Term& b) {
    return {std::divides{}, a, b};
}

inline Term operator<(const Term& a, const Term& b) {
    return {std::less{}, a, b};
}

inline Term operator>(const Term& a, const Term& b) {
    return {std::greater{}, a, b};
}

inline Term select(const Term& condition, const Term& if_true, const Term& if_false) {
    return {dataflow::select, condition, if_true, if_false};
}

inline Term minimum(const Term& a, const Term& b) {
    return {dataflow::minimum, a, b};
}

inline Term maximum(const Term& a, const Term& b) {
    return {dataflow::maximum, a, b};
}

inline Term abs(const Term& a) {
    return {dataflow::abs, a};
}

inline Term sqrt(const Term& a) {
    return {dataflow::sqrt, a};
}

inline Term within(const Term& term, double least, double most) {
    return {[=](Expr value) { return dataflow::within(value, least, most); }, term};
}

inline Term named(const char* name, const Term& term) {
    return {[=](Expr value) { return dataflow::named(name, value); }, term};
}

}  // namespace slicebank::kinematics
