#include "platform/commands/regression/junit.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

namespace slicebank::regression {
namespace {

/// XML 1.0 has no way to write most control characters, U+FFFE or U+FFFF.
std::string xml_text(const std::string& text) {
    std::string escaped;
    for (const char letter : as_utf8(text)) {
        switch (letter) {
            case '&': escaped += "&amp;"; break;
            case '<': escaped += "&lt;"; break;
            case '>': escaped += "&gt;"; break;
            case '"': escaped += "&quot;"; break;
            case '\n':
            case '\t': escaped += letter; break;
            default: escaped += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
        }
    }
    for (const char* barred : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) boost::replace_all(escaped, barred, "?");
    return escaped;
}

std::string outcome_of(const Verdict& verdict) {
    if (verdict.error)
        return fmt::format("      <error message=\"{0}\">{0}</error>\n", xml_text(*verdict.error));
    std::string xml;
    if (!verdict.misses.empty()) {
        const Row& first = verdict.misses.front();
        std::string message = fmt::format("{}: expected {}, got {}", first[0], first[1], first[2]);
        if (verdict.misses.size() > 1) message += fmt::format(", and {} more", verdict.misses.size() - 1);
        xml = fmt::format("      <failure message=\"{}\">{}</failure>\n", xml_text(message),
                          xml_text(table_of({&verdict, 1}) + verdict.explanation));
    }
    if (!verdict.caveats.empty())
        xml += fmt::format("      <system-out>{}</system-out>\n", xml_text(join(verdict.caveats)));
    return xml;
}

}  // namespace

std::string to_junit(const std::string& suite, std::span<const Verdict> verdicts) {
    std::string cases;
    std::size_t failures = 0;
    std::size_t errors = 0;
    double seconds = 0;
    for (const Verdict& verdict : verdicts) {
        if (verdict.error) ++errors;
        if (!verdict.misses.empty()) ++failures;
        seconds += verdict.wall_seconds;
        cases +=
            fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n{}    </testcase>\n",
                        xml_text(suite), xml_text(verdict.run), verdict.wall_seconds, outcome_of(verdict));
    }
    const std::string totals = fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                                           xml_text(suite), verdicts.size(), failures, errors, seconds);
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  "
        "</testsuite>\n</testsuites>\n",
        totals, cases);
}

}  // namespace slicebank::regression
