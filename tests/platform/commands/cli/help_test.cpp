#include <sstream>

#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

using Help = Cli;

TEST_F(Help, EachCommandHasAnExampleOfItsOwnWithOptionsThatItTakes) {
    std::istringstream commands(slicebank({"--complete", "slicebank "}).out);
    int count = 0;
    for (std::string command; commands >> command; ++count) {
        const std::string help = slicebank({command, "--help"}).out;
        const std::size_t example = help.find("Example: ");
        expect_within_80_columns(help.substr(0, example));
        const std::size_t start = help.find("slicebank " + command + " ", example);
        ASSERT_LT(start, help.find('\n', example)) << command;
        EXPECT_THAT(help, testing::Not(HasSubstr("run hough --input photo.png"))) << command;
        std::istringstream words(help.substr(start, help.find('\n', start) - start));
        for (std::string word; words >> word && word != "--";) {
            if (word.starts_with("--")) {
                EXPECT_LT(help.find("  " + word + " "), example) << command << " " << word;
            }
        }
    }
    EXPECT_GE(count, 12);
    expect_within_80_columns(slicebank({"--help"}).out);
}

}  // namespace
}  // namespace slicebank::test
