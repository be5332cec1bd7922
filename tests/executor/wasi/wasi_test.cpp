#include <oribi/store.hpp>
#include <oribi/wasi/wasi.hpp>
#include "executor/wasi/cookies.hpp"
#include "support/descriptor.hpp"
#include "tests/support/temp_dir.hpp"
#include "tests/support/wat.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <set>
#include <variant>

namespace oribi::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using namespace std::string_literals;

enum Error {
    ok = 0,
    again = 6,
    badf = 8,
    inval = 28,
    isdir = 31,
    loop = 32,
    mfile = 33,
    noent = 44,
    notsock = 57,
    perm = 63,
    broken_pipe = 64,
    notcapable = 76,
    trapped = -1,
    stopped = -2
};

constexpr int root = 3, follow = 1, create = 1, directory = 2, truncate = 8;
constexpr int can_read = 2, can_seek = 4, can_tell = 32, can_write = 64, can_open = 1 << 13;
// Addresses in the guest.
constexpr int result = 16, vectors = 64, buffer = 1024, strings = 8192, memory_end = 4 * 65536;

struct Pipe {
    Pipe() {
        std::array<int, 2> ends{};
        check_call(::pipe(ends.data()));
        out = Descriptor{ends[0]};
        in = Descriptor{ends[1]};
    }

    Descriptor out, in;
};

/// Calls WASI's functions from a guest. `inside` is granted, and `outside` beside it is not.
class wasi_host : public testing::Test {
protected:
    /// A string is an address and a length.
    using Argument = std::variant<std::int64_t, std::string>;

    wasi_host() {
        fs::create_directories(folder / "inside/sub");
        fs::create_directories(folder / "outside");
        folder.write("inside/file", "content");
        folder.write("outside/secret", "secret");
        process.emplace(wasi::ProcessOptions{{"program", "two words"},
                                             {"A=1"},
                                             {{folder / "inside", "/guest"}},
                                             {input.out.get(), output.in.get(), -1},
                                             8});
        store.publish("test", instantiate(R"((memory (export "memory") 4))", &memory));
    }

    Instance instantiate(const std::string& text, std::span<std::byte>* its_memory = nullptr) {
        Instance instance = store.instantiate(executor, engine.load(wat(text), wasi::imports())).instance.value();
        if (its_memory != nullptr) *its_memory = instance.memory();
        return instance;
    }

    int call(const std::string& name, const std::vector<Argument>& arguments) {
        std::vector<std::int64_t> words;
        for (std::int64_t next = strings; const Argument& argument : arguments) {
            if (const auto* text = std::get_if<std::string>(&argument)) {
                std::memcpy(&memory[next], text->data(), text->size());
                words.insert(words.end(), {next, std::ssize(*text)});
                next += std::ssize(*text);
            } else {
                words.push_back(std::get<std::int64_t>(argument));
            }
        }
        std::string params, operands;
        for (std::size_t index = 0; const ValueType type : wasi::imports().find(version, name)->type.params) {
            params += ' ' + std::string{to_string(type)};
            operands += '(' + std::string{to_string(type)} + ".const " + std::to_string(words.at(index++)) + ')';
        }
        const Instance guest = instantiate("(import \"" + version + "\" \"" + name + "\" (func $f (param" + params +
                                           R"() (result i32))) (import "test" "memory" (memory 4))
                                              (func (export "f") (result i32) (call $f )" +
                                           operands + "))");
        const Outcome outcome =
            guest.call(executor, guest.module().function("f").value(), {},
                       {.context = &*process, .deadline = std::chrono::steady_clock::now() + patience});
        if (outcome.trap) return outcome.trap->kind == TrapKind::deadline ? stopped : trapped;
        return outcome.results.at(0).as<int>();
    }

    template <class T = std::uint32_t>
    T at(std::size_t address) const {
        T value;
        std::memcpy(&value, &memory[address], sizeof value);
        return value;
    }

    void put(std::size_t address, const auto& value) { std::memcpy(&memory[address], &value, sizeof value); }
    std::string text_at(std::size_t address, std::size_t size) const {
        return {reinterpret_cast<const char*>(&memory[address]), size};
    }

    int open(const std::string& path, int how = 0, int rights = can_read, int lookup = follow, int from = root) {
        return call("path_open", {from, lookup, path, how, rights, 0, 0, result});
    }

    /// `fd_read` or `fd_write` of `size` bytes at `buffer`.
    int transfer(const std::string& name, std::int64_t fd, int size) {
        put(vectors, std::array{buffer, size / 2, buffer + size / 2, size - size / 2});
        return call(name, {fd, vectors, 2, result});
    }

    /// For a delay on the monotonic clock, and then for input.
    int poll(std::uint64_t delay) {
        put(buffer, std::array<std::uint64_t, 12>{11, 0, 1, delay, 0, 0, 22, 1, 0});
        return call("poll_oneoff", {buffer, vectors, 2, result});
    }

    /// Base and inheriting.
    std::array<std::int64_t, 2> rights_of(int fd) {
        EXPECT_EQ(call("fd_fdstat_get", {fd, buffer}), ok);
        return at<std::array<std::int64_t, 2>>(buffer + 8);
    }

    /// Opens with all that the granted directory can pass on, and returns the descriptor.
    int open_fully(const std::string& path, std::int64_t without = 0) {
        const std::int64_t all = rights_of(root)[1];
        EXPECT_EQ(call("path_open", {root, follow, path, 0, all & ~without, all, 0, result}), ok);
        return at<int>(result);
    }

    struct Entry {
        std::string name;
        std::int64_t next;
        bool operator==(const Entry&) const = default;
    };

    /// The entries that fit whole in `room`.
    std::vector<Entry> list(int fd, std::int64_t cookie, int room = 100'000) {
        EXPECT_EQ(call("fd_readdir", {fd, buffer, room, cookie, result}), ok);
        std::vector<Entry> entries;
        const std::size_t end = buffer + at(result);
        for (std::size_t next = buffer; next + 24 <= end && next + 24 + at(next + 16) <= end;
             next += 24 + at(next + 16))
            entries.push_back({text_at(next + 24, at(next + 16)), at<std::int64_t>(next)});
        return entries;
    }

    /// Fills `sub` and opens it.
    int directory_of(std::size_t files) {
        for (std::size_t index = 0; index < files; ++index)
            fs::create_hard_link(folder / "inside/file", folder / "inside/sub" / ("n" + std::to_string(index)));
        return open_fully("sub", can_write);
    }

    std::string version{wasi::module_name};
    TempDir folder;
    Pipe input, output;
    std::optional<wasi::Process> process;
    std::chrono::milliseconds patience = 10min;
    Engine engine{{.strategy = Strategy::interpreter}};
    Executor executor{engine};
    Store store;
    std::span<std::byte> memory;
};

TEST_F(wasi_host, arguments_environment_and_directories_are_as_given) {
    ASSERT_EQ(call("args_sizes_get", {result, result + 4}), ok);
    EXPECT_EQ((at<std::array<int, 2>>(result)), (std::array{2, 18}));
    ASSERT_EQ(call("args_get", {vectors, buffer}), ok);
    EXPECT_EQ(text_at(buffer, 18), "program\0two words\0"s);
    EXPECT_EQ(at(vectors + 4), buffer + 8);
    ASSERT_EQ(call("environ_get", {vectors, buffer}), ok);
    EXPECT_EQ(text_at(buffer, 4), "A=1\0"s);

    ASSERT_EQ(call("fd_prestat_get", {root, result}), ok);
    ASSERT_EQ(call("fd_prestat_dir_name", {root, buffer, at(result + 4)}), ok);
    EXPECT_EQ(text_at(buffer, at(result + 4)), "/guest");
    EXPECT_EQ(call("fd_prestat_get", {root + 1, result}), badf);
}

TEST_F(wasi_host, a_file_is_written_moved_and_read) {
    ASSERT_EQ(open("sub/../sub/new", create, can_write), ok);
    const std::int64_t fd = at(result);
    put(buffer, "hello");
    EXPECT_EQ(transfer("fd_write", fd, 5), ok);
    EXPECT_EQ(transfer("fd_read", fd, 5), badf);
    EXPECT_EQ(call("fd_filestat_set_size", {fd, 4}), ok);
    EXPECT_EQ(call("fd_close", {fd}), ok);
    EXPECT_EQ(call("fd_close", {fd}), badf);

    EXPECT_EQ(call("path_create_directory", {root, "made/"}), ok);
    EXPECT_EQ(call("path_rename", {root, "sub/new", root, "made/moved"}), ok);
    EXPECT_EQ(call("path_symlink", {"../made/moved", root, "sub/link"}), ok);
    EXPECT_EQ(call("path_filestat_set_times", {root, follow, "sub/link", 0, 5'000'000'000, 4}), ok);
    EXPECT_EQ(call("path_filestat_get", {root, follow, "sub/link", buffer}), ok);
    EXPECT_EQ(at(buffer + 32), 4);
    EXPECT_EQ(at<std::uint64_t>(buffer + 48), 5'000'000'000);
    EXPECT_EQ(open("sub/link", 0, can_read, 0), loop);
    ASSERT_EQ(open("sub/link"), ok);
    EXPECT_EQ(call("fd_seek", {fd, 1, 0, result}), ok);
    EXPECT_EQ(transfer("fd_read", fd, 10), ok);
    EXPECT_EQ(text_at(buffer, at(result)), "ell");

    EXPECT_EQ(call("path_readlink", {root, "sub/link", buffer, 100, result}), ok);
    EXPECT_EQ(text_at(buffer, at(result)), "../made/moved");
    EXPECT_EQ(call("path_unlink_file", {root, "made/moved"}), ok);
    EXPECT_EQ(call("path_remove_directory", {root, "made"}), ok);
    EXPECT_EQ(open("sub/link"), noent);
}

TEST_F(wasi_host, a_directory_is_listed_across_short_buffers) {
    std::set<std::string> names;
    for (std::int64_t cookie = 0; call("fd_readdir", {root, buffer, 30, cookie, result}) == ok && at(result) != 0;) {
        ASSERT_TRUE(names.insert(text_at(buffer + 24, at(buffer + 16))).second);
        cookie = at<std::int64_t>(buffer);
    }
    EXPECT_EQ(names, (std::set<std::string>{".", "..", "file", "sub"}));
}

TEST_F(wasi_host, cookies_count_the_entries_and_lead_back_to_each) {
    const int fd = directory_of(9), unlisted = open_fully("sub", can_write);
    const auto entries = list(fd, 0);
    ASSERT_EQ(entries.size(), 11);
    for (int index = 10; index >= 0; --index) {
        EXPECT_EQ(entries[index].next, index + 1);
        const std::vector<Entry> rest{entries.begin() + index, entries.end()};
        EXPECT_EQ(list(fd, index), rest);
        EXPECT_EQ(list(unlisted, index), rest);
    }
    for (const std::int64_t past_the_end : {11L, 12L, 1L << 32, -1L}) EXPECT_TRUE(list(fd, past_the_end).empty());
}

TEST_F(wasi_host, removing_files_while_listing_skips_none) {
    const int fd = directory_of(100);
    for (auto entries = list(fd, 0, 100); !entries.empty(); entries = list(fd, entries.back().next, 100))
        for (const Entry& entry : entries)
            if (entry.name[0] != '.') fs::remove(folder / "inside/sub" / entry.name);
    EXPECT_TRUE(is_empty(folder / "inside/sub"));
}

TEST_F(wasi_host, a_cookie_outlives_a_change_and_a_second_listing) {
    const int fd = directory_of(20);
    const auto entries = list(fd, 0);
    ASSERT_EQ(entries.size(), 22);
    for (int index = 0; index < 5; ++index)
        if (entries[index].name[0] != '.') fs::remove(folder / "inside/sub" / entries[index].name);
    EXPECT_LE(list(fd, 0).size(), 19);
    EXPECT_EQ(list(fd, entries[10].next).at(0), entries[11]);
}

TEST_F(wasi_host, a_forgotten_cookie_is_found_by_counting) {
    const int fd = directory_of(wasi::Cookies::capacity + 100);
    std::vector<Entry> all;
    for (auto entries = list(fd, 0); !entries.empty(); entries = list(fd, entries.back().next))
        all.insert(all.end(), entries.begin(), entries.end());
    ASSERT_EQ(all.size(), wasi::Cookies::capacity + 102);
    for (const std::int64_t cookie : {5L, std::ssize(all) - 1, 0L}) EXPECT_EQ(list(fd, cookie, 64).at(0), all[cookie]);
}

TEST(wasi_cookies, only_the_latest_are_kept) {
    wasi::Cookies cookies;
    cookies.restart(0, 0);
    for (std::uint64_t cookie = 0; cookie < wasi::Cookies::capacity; ++cookie)
        ASSERT_EQ(cookies.after(cookie, INT64_MAX - cookie), cookie + 1);
    EXPECT_EQ(cookies.position(0), std::nullopt);
    EXPECT_EQ(cookies.position(1), INT64_MAX);
    EXPECT_EQ(cookies.position(wasi::Cookies::capacity + 1), std::nullopt);
}

TEST_F(wasi_host, a_directory_opens_again_with_its_own_rights) {
    const auto rights = rights_of(root);
    EXPECT_EQ(rights[0] & (can_open | can_read | can_write | can_seek | can_tell), can_open);
    for (const int how : {0, directory}) {
        ASSERT_EQ(call("path_open", {root, follow, ".", how, rights[0], rights[1], 0, result}), ok);
        EXPECT_EQ(rights_of(at<int>(result)), rights);
    }
}

TEST_F(wasi_host, a_file_has_the_rights_that_it_asked_for_and_can_use) {
    const int asked = can_read | can_seek | can_open;
    ASSERT_EQ(call("path_open", {root, follow, "sub", 0, asked, can_read, 0, result}), ok);
    EXPECT_EQ(rights_of(at<int>(result)), (std::array<std::int64_t, 2>{can_open, can_read}));
    ASSERT_EQ(call("path_open", {root, follow, "file", 0, asked, can_read, 0, result}), ok);
    EXPECT_EQ(rights_of(at<int>(result)), (std::array<std::int64_t, 2>{can_read | can_seek, 0}));
}

TEST_F(wasi_host, a_directory_does_not_open_for_writing) {
    for (const int how : {0, directory})
        for (const int rights : {can_write, can_read | can_write}) EXPECT_EQ(open("sub", how, rights), isdir);
}

TEST_F(wasi_host, calls_on_files_refuse_a_directory) {
    for (const int fd : {root, open_fully("sub", can_write)}) {
        for (const int whence : {0, 1, 2}) EXPECT_EQ(call("fd_seek", {fd, 0, whence, result}), badf);
        EXPECT_EQ(call("fd_tell", {fd, result}), badf);
        EXPECT_EQ(transfer("fd_read", fd, 4), isdir);
        EXPECT_EQ(call("fd_pread", {fd, vectors, 2, 0, result}), isdir);
        EXPECT_EQ(transfer("fd_write", fd, 4), badf);
        EXPECT_EQ(call("fd_pwrite", {fd, vectors, 2, 0, result}), badf);
        EXPECT_EQ(call("fd_advise", {fd, 0, 0, 0}), badf);
        EXPECT_EQ(call("fd_allocate", {fd, 0, 1}), badf);
        EXPECT_EQ(call("fd_filestat_set_size", {fd, 0}), badf);
        EXPECT_EQ(call("fd_sync", {fd}), ok);
    }
}

TEST_F(wasi_host, each_right_that_is_given_up_stops_its_call) {
    constexpr int fd = 2;  // The lowest that is free.
    struct Case {
        int bit;
        std::string opened, name;
        std::vector<Argument> arguments;
    };
    const Case cases[] = {
        {0, "file", "fd_datasync", {fd}},
        {1, "file", "fd_read", {fd, vectors, 0, result}},
        {2, "file", "fd_seek", {fd, 1, 0, result}},
        {2, "file", "fd_pread", {fd, vectors, 0, 0, result}},
        {2, "file", "fd_pwrite", {fd, vectors, 0, 0, result}},
        {3, "file", "fd_fdstat_set_flags", {fd, 0}},
        {4, "file", "fd_sync", {fd}},
        {4, ".", "path_open", {fd, 0, "absent", 0, 0, 0, 16, result}},
        {6, "file", "fd_write", {fd, vectors, 0, result}},
        {7, "file", "fd_advise", {fd, 0, 0, 0}},
        {8, "file", "fd_allocate", {fd, 0, 1}},
        {9, ".", "path_create_directory", {fd, "sub"}},
        {10, ".", "path_open", {fd, 0, "absent/new", create, 0, 0, 0, result}},
        {11, ".", "path_link", {fd, 0, "absent", root, "new"}},
        {12, ".", "path_link", {root, 0, "absent", fd, "new"}},
        {13, ".", "path_open", {fd, 0, "absent", 0, 0, 0, 0, result}},
        {14, ".", "fd_readdir", {fd, buffer, 100, 0, result}},
        {15, ".", "path_readlink", {fd, "absent", buffer, 100, result}},
        {16, ".", "path_rename", {fd, "absent", root, "new"}},
        {17, ".", "path_rename", {root, "absent", fd, "new"}},
        {18, ".", "path_filestat_get", {fd, 0, "file", buffer}},
        {19, ".", "path_open", {fd, 0, "absent", truncate, 0, 0, 0, result}},
        {20, ".", "path_filestat_set_times", {fd, 0, "file", 0, 0, 0}},
        {21, "file", "fd_filestat_get", {fd, buffer}},
        {22, "file", "fd_filestat_set_size", {fd, 1}},
        {23, "file", "fd_filestat_set_times", {fd, 0, 0, 0}},
        {24, ".", "path_symlink", {"file", fd, "sub"}},
        {25, ".", "path_remove_directory", {fd, "absent"}},
        {26, ".", "path_unlink_file", {fd, "absent"}},
        {27, "file", "poll_oneoff", {strings, buffer, 1, result}},
    };
    for (const auto& [bit, opened, name, arguments] : cases) {
        SCOPED_TRACE(name + " and right " + std::to_string(bit));
        ASSERT_EQ(open_fully(opened, opened == "." ? can_write : 0), fd);
        const auto [base, inheriting] = rights_of(fd);
        put(strings, std::array<std::uint64_t, 6>{0, 1, fd});
        ASSERT_EQ(call("fd_fdstat_set_rights", {fd, base, inheriting}), ok);
        EXPECT_NE(call(name, arguments), notcapable);
        ASSERT_EQ(call("fd_fdstat_set_rights", {fd, base & ~(1 << bit), inheriting}), ok);
        EXPECT_EQ(call(name, arguments), notcapable);
        EXPECT_EQ(call("fd_fdstat_set_rights", {fd, base, inheriting}), notcapable);
        ASSERT_EQ(call("fd_close", {fd}), ok);
    }
}

TEST_F(wasi_host, the_right_to_tell_does_not_move_and_that_to_seek_tells) {
    const int teller = open_fully("file"), seeker = open_fully("file");
    ASSERT_EQ(call("fd_fdstat_set_rights", {teller, can_tell, 0}), ok);
    EXPECT_EQ(call("fd_seek", {teller, 0, 1, result}), ok);
    EXPECT_EQ(call("fd_seek", {teller, 1, 1, result}), notcapable);
    ASSERT_EQ(call("fd_fdstat_set_rights", {seeker, can_seek, 0}), ok);
    EXPECT_EQ(call("fd_tell", {seeker, result}), ok);
    ASSERT_EQ(call("fd_fdstat_set_rights", {seeker, 0, 0}), ok);
    EXPECT_EQ(call("fd_tell", {seeker, result}), notcapable);
}

TEST_F(wasi_host, a_right_given_up_is_gone_beneath_the_directory) {
    constexpr int can_unlink = 1 << 26;
    const auto [base, all] = rights_of(root);
    ASSERT_EQ(call("fd_fdstat_set_rights", {root, base, all & ~(can_write | can_unlink)}), ok);
    EXPECT_EQ(call("fd_fdstat_set_rights", {root, base, all}), notcapable);
    EXPECT_EQ(open("new", create, can_write), notcapable);
    EXPECT_FALSE(exists(folder / "inside/new"));
    EXPECT_EQ(call("path_open", {root, follow, ".", 0, 0, all, 0, result}), notcapable);

    ASSERT_EQ(open(".", directory), ok);
    const int again = at<int>(result);
    EXPECT_EQ(open("file", 0, can_write, follow, again), notcapable);
    EXPECT_EQ(call("path_unlink_file", {again, "file"}), notcapable);
    EXPECT_EQ(open("file", 0, can_read, follow, again), ok);
}

TEST_F(wasi_host, the_unstable_module_has_its_own_order_of_whence) {
    version = wasi::unstable_module_name;
    const int fd = open_fully("file");
    for (const auto& [whence, offset, position] : {std::array{2, 2, 2}, std::array{0, 1, 3}, std::array{1, -1, 6}}) {
        ASSERT_EQ(call("fd_seek", {fd, offset, whence, result}), ok);
        ASSERT_EQ(call("fd_tell", {fd, result}), ok);
        EXPECT_EQ(at(result), position);
    }
    EXPECT_EQ(call("fd_seek", {fd, 0, 3, result}), inval);
}

TEST_F(wasi_host, the_unstable_module_has_a_shorter_status) {
    version = wasi::unstable_module_name;
    fs::create_hard_link(folder / "inside/file", folder / "inside/twin");
    const int fd = open_fully("file");
    ASSERT_EQ(call("fd_filestat_set_times", {fd, 1'000'000'000, 2'000'000'000, 5}), ok);
    constexpr int last = memory_end - 56;
    ASSERT_EQ(call("fd_filestat_get", {fd, last}), ok);
    ASSERT_EQ(call("path_filestat_get", {root, 0, "file", buffer}), ok);
    EXPECT_EQ(text_at(buffer, 56), text_at(last, 56));
    EXPECT_EQ((at<std::array<int, 8>>(last + 16)), (std::array{4, 2, 7, 0, 1'000'000'000, 0, 2'000'000'000, 0}));
}

TEST_F(wasi_host, the_unstable_module_has_a_longer_subscription) {
    version = wasi::unstable_module_name;
    const auto poll_old = [&](std::uint64_t time, std::uint64_t absolute) {
        put(buffer, std::array<std::uint64_t, 14>{11, 0, 99, 0, time, 0, absolute, 22, 1, 0, 99});
        EXPECT_EQ(call("poll_oneoff", {buffer, vectors, 2, result}), ok);
        EXPECT_EQ(at(result), 1);
        return at(vectors);
    };
    constexpr std::uint64_t year = 365ULL * 86'400 * 1'000'000'000;
    EXPECT_EQ(poll_old(1'000'000, 0), 11);
    EXPECT_EQ(poll_old(year, 1), 11);
    ASSERT_EQ(::write(input.in.get(), "abc", 3), 3);
    EXPECT_EQ(poll_old(year, 0), 22);
}

TEST_F(wasi_host, no_path_leaves_the_directory) {
    fs::create_symlink(folder / "outside", folder / "inside/absolute");
    // This link stays inside until it is moved up.
    ASSERT_EQ(call("path_symlink", {"../outside", root, "sub/moved"}), ok);
    ASSERT_EQ(call("path_rename", {root, "sub/moved", root, "moved"}), ok);
    const auto before = fs::last_write_time(folder / "outside");

    for (const std::string& way :
         {"../outside"s, "sub/../../outside"s, "absolute"s, "moved"s, (folder / "outside").string()}) {
        const std::string secret = way + "/secret", fresh = way + "/fresh";
        const int errors[] = {
            open(secret),
            open(way, directory),
            open(way + '/', directory, can_read, 0),
            open(fresh, create, can_write),
            call("path_filestat_get", {root, 0, secret, buffer}),
            call("path_filestat_get", {root, 0, way + '/', buffer}),
            call("path_filestat_set_times", {root, follow, way, 0, 0, 5}),
            call("path_readlink", {root, secret, buffer, 100, result}),
            call("path_create_directory", {root, fresh}),
            call("path_remove_directory", {root, way + "/."}),
            call("path_unlink_file", {root, secret}),
            call("path_rename", {root, secret, root, "stolen"}),
            call("path_rename", {root, "file", root, fresh}),
            call("path_link", {root, 0, secret, root, "stolen"}),
            call("path_link", {root, 0, "file", root, fresh}),
            call("path_symlink", {"file", root, fresh}),
        };
        for (const int& error : errors) EXPECT_EQ(error, notcapable) << way << ", call " << &error - errors;
    }
    EXPECT_EQ(fs::last_write_time(folder / "outside"), before);
    EXPECT_EQ(read_text(folder / "outside/secret"), "secret");
}

TEST_F(wasi_host, no_last_component_leaves_the_directory) {
    ASSERT_EQ(call("path_symlink", {"../outside/secret", root, "link"}), ok);
    ASSERT_EQ(call("path_symlink", {"../outside/fresh", root, "dangling"}), ok);
    const auto before = fs::last_write_time(folder / "outside/secret");
    EXPECT_EQ(open("link"), notcapable);
    EXPECT_EQ(open("dangling", create, can_write), notcapable);
    EXPECT_EQ(open(".."), notcapable);
    EXPECT_EQ(open("file\0/.."s), inval);
    EXPECT_EQ(call("path_symlink", {(folder / "outside").string(), root, "absolute"}), notcapable);
    EXPECT_EQ(call("path_link", {root, follow, "link", root, "hard"}), inval);
    EXPECT_EQ(call("path_link", {root, 0, "link/", root, "hard"}), perm);
    EXPECT_NE(call("path_rename", {root, "..", root, "parent"}), ok);
    EXPECT_NE(call("path_create_directory", {root, "dangling/"}), ok);
    EXPECT_EQ(call("path_filestat_set_times", {root, 0, "link", 0, 0, 5}), ok);
    EXPECT_EQ(fs::last_write_time(folder / "outside/secret"), before);
    EXPECT_FALSE(exists(folder / "outside/fresh"));

    ASSERT_EQ(open("sub", directory), ok);
    EXPECT_EQ(open("../file", 0, can_read, follow, at<int>(result)), notcapable);
    EXPECT_EQ(open("file", 0, can_read, follow, 0), notcapable);
}

TEST_F(wasi_host, bad_pointers_trap_and_bad_numbers_fail) {
    EXPECT_EQ(call("clock_time_get", {1, 0, memory_end - 8}), ok);
    EXPECT_NE(at<std::uint64_t>(memory_end - 8), 0);
    EXPECT_EQ(call("clock_time_get", {1, 0, memory_end - 7}), trapped);
    EXPECT_EQ(call("clock_time_get", {4, 0, result}), inval);
    EXPECT_EQ(call("random_get", {buffer, 8}), ok);
    EXPECT_NE(at<std::uint64_t>(buffer), 0);
    EXPECT_EQ(call("random_get", {buffer, -1}), trapped);
    EXPECT_EQ(transfer("fd_write", 1, memory_end), trapped);
    EXPECT_EQ(transfer("fd_write", 2, 1), badf);
    EXPECT_EQ(transfer("fd_write", -1, 1), badf);
    EXPECT_EQ(call("poll_oneoff", {buffer, vectors, -1, result}), inval);
    EXPECT_EQ(call("sock_shutdown", {1, 0}), notsock);
    for (int count = 0; count < 5; ++count) EXPECT_EQ(open("file"), ok);
    EXPECT_EQ(open("file"), mfile);
}

TEST_F(wasi_host, polling_reports_what_came_first) {
    ASSERT_EQ(poll(1'000'000), ok);
    EXPECT_EQ(at(result), 1);
    EXPECT_EQ(at(vectors), 11);
    ASSERT_EQ(::write(input.in.get(), "abc", 3), 3);
    ASSERT_EQ(poll(~std::uint64_t{0}), ok);
    EXPECT_EQ(at(result), 1);
    EXPECT_EQ(at(vectors), 22);
    EXPECT_EQ(at(vectors + 16), 3);
}

TEST_F(wasi_host, a_deadline_ends_every_wait) {
    check_call(::mkfifo((folder / "inside/fifo").c_str(), 0600));
    EXPECT_EQ(open("fifo"), ok);
    ASSERT_EQ(call("fd_fdstat_set_flags", {0, 4}), ok);
    EXPECT_EQ(transfer("fd_read", 0, 10), again);
    ASSERT_EQ(call("fd_fdstat_set_flags", {0, 0}), ok);
    patience = 30ms;
    EXPECT_EQ(poll(~std::uint64_t{0}), stopped);
    EXPECT_EQ(transfer("fd_read", 0, 10), stopped);
    EXPECT_EQ(transfer("fd_write", 1, 200'000), stopped);
}

TEST_F(wasi_host, a_closed_pipe_is_an_error_and_no_signal) {
    output.out = Descriptor{};
    EXPECT_EQ(transfer("fd_write", 1, 10), broken_pipe);
}

}  // namespace
}  // namespace oribi::test
