#include "compiler/service/protocol.hpp"

#include "compiler/service/pieces.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace oribi::service {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Feeds a frame a byte at a time. Empty if it is not whole.
std::optional<std::vector<std::byte>> message_of(Bytes frame) {
    FrameReader reader;
    for (const std::byte byte : frame) {
        reader.space()[0] = byte;
        if (reader.commit(1)) return std::vector(reader.message().begin(), reader.message().end());
    }
    return std::nullopt;
}

Image sample_image() {
    return {std::vector(16, std::byte{0x90}),
            {{Image::SymbolKind::function, 3, 0, 16}},
            {{4, 3, -4}},
            {{0, 8}},
            {{2, 2, 1, 0}}};
}

TEST(protocol, a_task_survives_the_trip) {
    const std::vector wasm(20'000, std::byte{7});
    const CodeOptions options{Semantics::antelope, false, true, "+bmi2", {Builtin::none, Builtin::memset}};
    const auto message = message_of(frame(Task{Source{options, wasm}, {3, 9}, TextKind::assembly})).value();
    const Task task = decode_task(message);
    EXPECT_EQ(task.source.value().options, options);
    EXPECT_TRUE(std::ranges::equal(task.source->wasm, wasm));
    EXPECT_EQ(task.range.first, 3);
    EXPECT_EQ(task.range.end, 9);
    EXPECT_EQ(task.listing, TextKind::assembly);
}

TEST(protocol, each_kind_of_reply_survives_the_trip) {
    for (const Reply& reply : {Reply{Failure{"why"}}, Reply{sample_image()}, Reply{"text"}}) {
        const Reply decoded = decode_reply(message_of(frame(reply)).value());
        EXPECT_EQ(decoded.index(), reply.index());
        EXPECT_EQ(frame(decoded), frame(reply));
    }
}

TEST(protocol, another_version_or_release_is_named) {
    auto bytes = frame(Task{});
    auto message = message_of(bytes).value();
    message[8] = std::byte{'X'};
    EXPECT_THAT([&] { std::ignore = decode_task(message); }, ThrowsMessage<FormatError>(HasSubstr("caller from X")));
    bytes[4] = std::byte{99};
    EXPECT_THAT([&] { std::ignore = message_of(bytes); }, ThrowsMessage<FormatError>(HasSubstr("version 99")));
}

TEST(protocol, a_promised_size_allocates_nothing) {
    auto bytes = frame(Reply{"text"});
    bytes[11] = std::byte{0x40};
    FrameReader reader;
    std::ranges::copy(bytes, reader.space().begin());
    EXPECT_FALSE(reader.commit(bytes.size()));
    EXPECT_LT(reader.space().size(), 65536);
}

TEST(protocol, a_cut_or_padded_reply_is_refused) {
    auto message = message_of(frame(Reply{sample_image()})).value();
    for (std::size_t size = 0; size < message.size(); ++size)
        EXPECT_THROW(std::ignore = decode_reply(Bytes{message}.first(size)), FormatError);
    message.emplace_back();
    EXPECT_THROW(std::ignore = decode_reply(message), FormatError);
}

TEST(protocol, a_reply_with_any_bit_flipped_is_refused_or_safe_to_link) {
    const auto message = message_of(frame(Reply{sample_image()})).value();
    int refused = 0;
    for (std::size_t bit = 0; bit < message.size() * 8; ++bit) {
        auto damaged = message;
        damaged[bit / 8] ^= std::byte{1} << bit % 8;
        try {
            const Image image = link(std::vector{std::get<Image>(decode_reply(damaged))});
            EXPECT_EQ(image.code.size(), 16);
        } catch (const FormatError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 5 * 64);  // At least every bit of the five counts.
}

}  // namespace
}  // namespace oribi::service
