// A user's text, as it goes into tables and files.
#include <gtest/gtest.h>

#include "platform/io/csv_field.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::test {
namespace {

TEST(UsersText, IsShortenedBetweenLetters) {
    EXPECT_EQ(shortened("größe.cu", 6), "gr...");
    EXPECT_EQ(shortened("größe.cu", 7), "grö...");
    EXPECT_EQ(shortened("size.cu", 7), "size.cu");
    EXPECT_EQ(shortened_in_front("cu.größe", 5), "...e");
    EXPECT_EQ(shortened_in_front("cu.größe", 6), "...ße");
}

TEST(UsersText, StaysOneFieldAndNoFormula) {
    EXPECT_EQ(csv_field("a,\"b\""), R"("a,""b""")");
    EXPECT_EQ(csv_field(" =x"), "' =x");
    EXPECT_EQ(csv_field("-1+2"), "'-1+2");
    EXPECT_EQ(csv_field("-1.5e-3"), "-1.5e-3");
}

}  // namespace
}  // namespace slicebank::test
