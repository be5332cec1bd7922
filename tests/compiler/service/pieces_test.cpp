#include "compiler/service/pieces.hpp"

#include "compiler/service/wire.hpp"

#include <gmock/gmock.h>

#include <random>

namespace oribi::service {
namespace {

using Kind = Image::SymbolKind;
using Sizes = std::vector<std::uint32_t>;
using testing::ElementsAre;

Sizes ends(const Sizes& body_sizes) {
    Sizes ends;
    for (const Piece& piece : split(body_sizes)) ends.push_back(piece.range.end);
    return ends;
}

Image piece_defining(std::uint32_t function) {
    return {.code = std::vector<std::byte>(20), .symbols = {{Kind::function, function, 4, 16}}};
}

TEST(split, a_small_or_empty_module_is_one_piece) {
    EXPECT_THAT(ends({}), ElementsAre(0));
    EXPECT_THAT(ends(Sizes(30, 1000)), ElementsAre(30));
}

TEST(split, pieces_are_balanced) {
    EXPECT_THAT(ends(Sizes(50, 1000)), ElementsAre(25, 50));
    EXPECT_THAT(ends(Sizes(90, 1000)), ElementsAre(30, 60, 90));
    EXPECT_THAT(ends({10, 10, 900'000, 10, 10}), ElementsAre(2, 3, 5));
}

TEST(split, pieces_keep_the_size_that_is_asked_for) {
    EXPECT_EQ(split(Sizes(34'000, 900), 512 * 1024).size(), 60);
    EXPECT_EQ(split(Sizes(100, 900), 1).size(), 100);
}

TEST(split, every_function_is_in_one_piece) {
    std::mt19937 random{1};
    for (int round = 0; round < 200; ++round) {
        Sizes sizes(1 + random() % 300);
        for (auto& size : sizes) size = random() >> (round % 20 + random() % 12);
        std::uint32_t next = 0;
        for (const Piece& piece : split(sizes)) {
            ASSERT_EQ(piece.range.first, next);
            ASSERT_GT(piece.range.end, next);
            next = piece.range.end;
        }
        ASSERT_EQ(next, sizes.size());
    }
}

TEST(link, aligns_pieces_moves_their_tables_and_patches_calls_both_ways) {
    Image first = piece_defining(7);
    first.calls = {{8, 9, -4}};
    Image second = piece_defining(9);
    second.calls = {{16, 7, -4}};
    second.frames = {{4, 8}};
    second.inlined = {{6, 2, 3, 0}};

    const Image image = link(std::vector{first, second});
    const auto word_at = [&](std::size_t offset) {
        std::int32_t word = 0;
        std::memcpy(&word, &image.code.at(offset), sizeof word);
        return word;
    };
    EXPECT_EQ(image.code.size(), 84);
    EXPECT_EQ(image.code[20], std::byte{0xcc});
    EXPECT_EQ(image.symbols.at(1).offset, 68);
    EXPECT_EQ(image.frames.at(0).offset, 68);
    EXPECT_EQ(image.inlined.at(0).offset, 70);
    EXPECT_EQ(word_at(8), 68 - 12);
    EXPECT_EQ(word_at(80), 4 - 84);
    EXPECT_TRUE(image.calls.empty());
}

TEST(link, refuses_a_function_defined_twice) {
    EXPECT_THROW(std::ignore = link(std::vector{piece_defining(1), piece_defining(1)}), FormatError);
}

TEST(check, a_row_may_end_at_the_last_byte_and_no_later) {
    const std::vector<std::byte> code(8);
    EXPECT_NO_THROW(check({code, {{Kind::helper, 0, 4, 4}}, {{4, 0, 0}}, {{8, 8}}, {{4, 4, 0, 0}}}));
    EXPECT_THROW(check({.code = code, .symbols = {{Kind::helper, 0, 4, 5}}}), FormatError);
    EXPECT_THROW(check({.code = code, .symbols = {{Kind::helper, 0, 4, 0xffff'fffc}}}), FormatError);
    EXPECT_THROW(check({.code = code, .calls = {{5, 0, 0}}}), FormatError);
    EXPECT_THROW(check({.code = code, .frames = {{9, 8}}}), FormatError);
    EXPECT_THROW(check({.code = code, .inlined = {{4, 5, 0, 0}}}), FormatError);
}

TEST(check, refuses_disorder_and_unknown_symbols) {
    const std::vector<std::byte> code(8);
    EXPECT_THROW(check({.code = code, .frames = {{4, 8}, {0, 8}}}), FormatError);
    EXPECT_THROW(check({.code = code, .symbols = {{Kind{3}, 0, 0, 1}}}), FormatError);
}

}  // namespace
}  // namespace oribi::service
