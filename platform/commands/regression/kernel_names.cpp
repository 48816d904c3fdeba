#include "platform/commands/regression/kernel_names.hpp"

#include <cctype>

namespace slicebank::regression {
namespace {

std::string plainly_spelt(const std::string& name) {
    std::string plain;
    bool in_word = false;
    bool in_number = false;
    for (const char letter : name) {
        const auto code = static_cast<unsigned char>(letter);
        const bool is_of_word = std::isalnum(code) != 0 || letter == '_';
        in_number = is_of_word && (in_word ? in_number : std::isdigit(code) != 0);
        in_word = is_of_word;
        if (letter != ' ' && (!in_number || std::isdigit(code) != 0)) plain += letter;
    }
    return plain;
}

}  // namespace

std::string without_template_arguments(const std::string& name) {
    for (std::size_t depth = 0, end = name.size(); name.ends_with('>') && end-- > 0;) {
        if (name[end] == '>') ++depth;
        if (name[end] == '<' && --depth == 0) return name.substr(0, end);
    }
    return name;
}

std::vector<std::size_t> kernels_meant(const std::string& wanted, std::span<const std::string> names) {
    const std::string typed = plainly_spelt(wanted);
    const auto fits = [&](const std::string& name) { return name == typed || name.ends_with("::" + typed); };
    std::vector<std::size_t> exact;
    std::vector<std::size_t> loose;
    for (std::size_t index = 0; index < names.size(); ++index) {
        const std::string name = plainly_spelt(names[index]);
        if (name == typed) exact.push_back(index);
        if (typed == "*" || fits(name) || fits(without_template_arguments(name))) loose.push_back(index);
    }
    return exact.empty() ? loose : exact;
}

}  // namespace slicebank::regression
