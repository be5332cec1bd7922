#include "tools/chain/input_stream.hpp"

#include "tests/support/program.hpp"
#include "tests/support/temp_dir.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <zstd.h>

#include <fstream>
#include <thread>

namespace oribi::chain {
namespace {

using namespace test;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::array<std::string_view, 4> formats{"gzip", "bzip2", "xz", "zstd"};

class input_stream : public testing::Test {
protected:
    static constexpr std::uint32_t magic = 0x656d'6f53;  // The content starts with it.

    /// The content of a file, or else the error after "refused".
    static std::string read(const std::filesystem::path& file) try {
        InputStream in{file, magic};
        std::string text;
        while (!in.at_end()) text += unpacked<char>(in);
        return text;
    } catch (const std::exception& error) {
        return concat("refused: ", error.what());
    }

    std::string unpack_file(std::string_view packed) { return read(folder.write("packed", packed)); }

    std::string shell(const std::string& line) {
        const ProgramResult result = run_program({"/bin/sh", "-c", "cd \"$0\" && " + line, folder.path()});
        EXPECT_EQ(result.status, 0) << result;
        return result.out;
    }

    std::string compress(std::string_view format, std::string_view plain) {
        if (format != "zstd") {
            folder.write("plain", plain);
            return shell(concat(format, " -1 <plain"));
        }
        const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(), ZSTD_freeCCtx};
        ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
        std::string packed(ZSTD_compressBound(plain.size()), '\0');
        packed.resize(ZSTD_compress2(context.get(), packed.data(), packed.size(), plain.data(), plain.size()));
        return packed;
    }

    std::string archive() {
        folder.write("state", content);
        return shell("tar -c state");
    }

    /// Reads a sparse file in an archive to its end, and returns the error if there is one.
    std::string skip_sparse(const std::string& tar_options, std::uint64_t size) try {
        std::filesystem::resize_file(folder.write("state", content), size);
        InputStream in{folder.write("packed", shell("tar " + tar_options + " state")), magic};
        in.skip(size);
        return in.at_end() ? "" : "there is more";
    } catch (const Error& error) {
        return error.what();
    }

    TempDir folder;
    const std::string content = "Some state, of which no bit may change: 0123456789";
};

TEST_F(input_stream, a_flipped_bit_never_changes_what_is_read) {
    for (const std::string_view format : formats) {
        const std::string whole = compress(format, content);
        for (const std::string& packed :
             {whole, compress(format, content.substr(0, 20)) + compress(format, content.substr(20)),
              whole + std::string(8, '\0'), compress(format, archive())}) {
            ASSERT_EQ(unpack_file(packed), content) << format;
            for (std::size_t place = 0; place < packed.size(); ++place) {
                std::string damaged = packed;
                damaged[place] = static_cast<char>(damaged[place] ^ 1 << place % 8);
                // Damage to the first bytes makes it a plain file, which does not start as its reader demands.
                const std::string result = unpack_file(damaged);
                EXPECT_TRUE(result == content || result == damaged || result.starts_with("refused"))
                    << format << " at " << place << ": " << result;
            }
        }
    }
}

TEST_F(input_stream, the_end_of_every_member_is_checked) {
    for (const std::string_view format : formats) {
        // The last member of the archive holds only padding, which no reader of tar asks for.
        const std::vector<std::string> members{compress(format, archive()), compress(format, std::string(1 << 20, 0))};
        ASSERT_EQ(unpack_file(members[0] + members[1]), content);
        for (const std::size_t end : {members[0].size(), members[0].size() + members[1].size()}) {
            std::string damaged = members[0] + members[1];
            damaged[end - (format == "gzip" ? 5 : 2)] ^= 1;
            EXPECT_THAT(unpack_file(damaged), HasSubstr(concat("the ", format, " data is damaged")));
        }
    }
}

TEST_F(input_stream, only_zeros_may_follow_the_last_member) {
    for (const std::string_view format : formats) {
        const std::string packed = compress(format, content);
        const std::string padded = packed + std::string(1 << 20, '\0');
        EXPECT_EQ(unpack_file(padded), content);
        EXPECT_THAT(unpack_file(packed + "and a note"), StartsWith("refused")) << format;
        EXPECT_THAT(unpack_file(padded + "x"), StartsWith("refused")) << format;
        for (std::size_t size = 6; size < packed.size(); ++size)
            EXPECT_THAT(unpack_file(packed.substr(0, size)), HasSubstr("ends too early")) << format << " " << size;
    }
}

TEST_F(input_stream, a_pipe_is_checked_as_a_file_is) {
    const std::filesystem::path pipe = folder / "pipe";
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    const auto through_pipe = [&](const std::string& packed) {
        const std::jthread writer{[&] { std::ofstream{pipe} << packed; }};
        return read(pipe);
    };
    std::string first = compress("gzip", content);
    const std::string second = compress("gzip", "!");
    EXPECT_EQ(through_pipe(first + second), content + "!");
    first[first.size() - 5] ^= 1;
    EXPECT_THAT(through_pipe(first + second), HasSubstr("wrong checksum"));
}

TEST_F(input_stream, a_second_layer_of_compression_is_refused) {
    for (const std::string_view inner : formats)
        for (const std::string_view outer : formats)
            EXPECT_THAT(unpack_file(compress(outer, compress(inner, content))),
                        HasSubstr(concat("compressed twice, with ", inner, " and then ", outer)));
}

TEST_F(input_stream, the_holes_of_a_sparse_file_count_as_inflated) {
    for (const char* options : {"-cS", "-czS", "-czS --format=pax"}) {
        EXPECT_EQ(skip_sparse(options, InputStream::allowance), "");
        EXPECT_THAT(skip_sparse(options, 2 * InputStream::allowance), HasSubstr("inflates to over 200 times"));
    }
}

TEST_F(input_stream, a_zstd_window_over_the_limit_is_named) {
    // A frame that states only its window, as a power of two, and has one last block that is stored.
    const auto frame = [](int window_bits) {
        const Blob bytes = to_bytes(std::uint32_t{ZSTD_MAGICNUMBER}, std::uint8_t{0},
                                    static_cast<std::uint8_t>((window_bits - 10) << 3), std::uint16_t{1 | 1 << 3},
                                    std::uint8_t{0}, 'x');
        return std::string{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    };
    EXPECT_EQ(unpack_file(frame(27)), "x");
    EXPECT_THAT(unpack_file(frame(28)), HasSubstr("zstd window is over the limit of 128 MiB"));
}

TEST_F(input_stream, zstd_may_start_with_a_frame_that_is_skipped) {
    EXPECT_EQ(unpack_file(std::string{"\x50\x2a\x4d\x18\1\0\0\0x", 9} + compress("zstd", content)), content);
}

}  // namespace
}  // namespace oribi::chain
