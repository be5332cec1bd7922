#include "tools/replay/trials.hpp"

#include "executor/antelope/fail.hpp"
#include "support/descriptor.hpp"
#include "tests/support/temp_dir.hpp"

#include <oribi/antelope/digest.hpp>

#include <gmock/gmock.h>
#include <unistd.h>

namespace oribi::replay {
namespace {

using antelope::concat, antelope::to_hex;
using testing::HasSubstr;

constexpr std::string_view plain = R"({"after_block":7,"packed_trx":"00ff"}

{"after_block":5,"packed_trx":"","what":"other keys are ignored"}
)";
constexpr std::string_view listed = "line 3 after 5: ; line 1 after 7: 00ff; ";

/// What was read, or the complaint.
std::string list_file(const std::filesystem::path& file) try {
    std::string text;
    for (const Trial& trial : read_trials(file))
        text += concat("line ", trial.line, " after ", trial.after_block, ": ", to_hex(trial.packed), "; ");
    return text;
} catch (const InputError& error) {
    return error.what();
}

std::string list(std::string_view content) { return list_file(test::TempDir{}.write("try", content)); }

std::string with_line_ends(std::string_view end) {
    std::string text;
    for (const char c : plain) c == '\n' ? text += end : text += c;
    return text;
}

std::string utf16(std::string_view ascii, bool big_endian) {
    std::string text = big_endian ? "\xfe\xff" : "\xff\xfe";
    for (const char c : ascii) text += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
    return text;
}

TEST(trial_file, any_encoding_and_line_end_gives_the_same_trials) {
    for (const std::string_view end : {"\n", "\r\n", "\r", " \t\n"}) {
        const std::string text = with_line_ends(end);
        for (const std::string& form : {text, "\xef\xbb\xbf" + text, utf16(text, false), utf16(text, true)})
            EXPECT_EQ(list(form), listed);
    }
    EXPECT_EQ(list(""), "");
    EXPECT_EQ(list("\xef\xbb\xbf\n"), "");
}

TEST(trial_file, values_may_be_quoted_and_padded) {
    EXPECT_EQ(list(R"({"after_block":" 4294967295 ","packed_trx":" 0x00FF "})"), "line 1 after 4294967295: 00ff; ");
}

TEST(trial_file, may_be_a_pipe) {
    std::array<int, 2> ends{};
    ASSERT_EQ(::pipe(ends.data()), 0);
    const Descriptor reader{ends[0]};
    ASSERT_EQ(::write(Descriptor{ends[1]}.get(), plain.data(), plain.size()), std::ssize(plain));
    EXPECT_EQ(list_file(concat("/dev/fd/", reader.get())), listed);
}

TEST(trial_file, what_is_wrong_is_named_with_its_line) {
    for (const char* block : {"0", "-1", "1.5", "4294967296", "true", "null", "[5]", R"("5x")"})
        EXPECT_THAT(list(concat(R"({"packed_trx":"","after_block":)", block, "}")),
                    HasSubstr("try: line 1: expected a block number"));
    EXPECT_THAT(list(utf16("\r\n[]", false)), HasSubstr("line 2: expected a JSON object"));
    EXPECT_THAT(list(R"({"after_block":1,"after_block":2})"), HasSubstr("appears twice"));
    EXPECT_THAT(list(R"({"after_block":1,"packed_trx":10})"), HasSubstr("expected a string in packed_trx"));
    EXPECT_THAT(list_file(test::TempDir{} / "absent"), HasSubstr("absent: No such file"));
}

}  // namespace
}  // namespace oribi::replay
