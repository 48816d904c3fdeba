#include "tests/models/gpu/ptx/rows.hpp"

#include <bit>
#include <map>
#include <sstream>

#include <gtest/gtest.h>

#include "tests/models/gpu/ptx/rig.hpp"

namespace slicebank::gpu::ptx::test {
namespace {

std::string with_named_values(std::string text) {
    const std::map<std::string, std::string> values{
        {"INF", "0f7f800000"},         {"MINF", "0fff800000"},         {"NAN", "0f7fffffff"},
        {"TINY", "0f00000001"},        {"MTINY", "0f80000001"},        {"HUGE", "0f7f7fffff"},
        {"EPS", "0f33800000"},         {"DNAN", "0dfff8000000000000"}, {"DINF", "0d7ff0000000000000"},
        {"MIN", "0x80000000"},         {"MAX", "0x7fffffff"},          {"LMIN", "0x8000000000000000"},
        {"LMAX", "0x7fffffffffffffff"}};
    for (std::size_t at = text.find('$'); at != std::string::npos; at = text.find('$')) {
        const std::string name = text.substr(at + 1, text.find_first_of(" ,;", at) - at - 1);
        text.replace(at, name.size() + 1, values.at(name));
    }
    return text;
}

std::uint64_t bits_of(const std::string& literal, unsigned bits) {
    if (literal.starts_with("0f") || literal.starts_with("0d"))
        return std::stoull(literal.substr(2), nullptr, 16);
    if (literal.find('.') == std::string::npos) return std::stoull(literal, nullptr, 0) & low_bits(bits);
    return bits == 64 ? std::bit_cast<std::uint64_t>(std::stod(literal))
                      : std::bit_cast<std::uint32_t>(std::stof(literal));
}

}  // namespace

void expect_rows(const std::string& table) {
    const std::map<char, std::pair<std::string_view, unsigned>> widened{{'h', {"cvt.u64.u16 d, h", 16}},
                                                                        {'r', {"cvt.u64.u32 d, r", 32}},
                                                                        {'d', {"mov.b64 d, d", 64}},
                                                                        {'p', {"selp.u64 d, 1, 0, p", 1}}};
    std::istringstream rows(table);
    for (std::string row; rows >> std::ws, std::getline(rows, row);) {
        const std::string text = with_named_values(row);
        const std::size_t equals = text.find(" = ");
        const std::string code = fmt::format("; {}", text.substr(0, equals));
        const auto& [widen, bits] = widened.at(code.at(code.find(' ', code.rfind("; ") + 2) + 1));
        for (const unsigned generation : {0U, 9U}) {
            Rig rig;
            rig.target = {.generation = generation, .options = {.contracts = false}};
            const Words words = rig.run({fmt::format("{}; {}; st.global.u64 [base], d; exit;", code, widen)});
            EXPECT_EQ(fmt::format("{:#x}", std::uint64_t{words[1]} << 32U | words[0]),
                      fmt::format("{:#x}", bits_of(text.substr(equals + 3), bits)))
                << row << "\nfor generation " << generation;
        }
    }
}

}  // namespace slicebank::gpu::ptx::test
