#include <oribi/store.hpp>
#include <oribi/wasi/wasi.hpp>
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

constexpr int root = 3, follow = 1, create = 1, directory = 2, can_read = 2, can_write = 64;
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
        for (std::size_t index = 0; const ValueType type : wasi::imports().find(wasi::module_name, name)->type.params) {
            params += ' ' + std::string{to_string(type)};
            operands += '(' + std::string{to_string(type)} + ".const " + std::to_string(words.at(index++)) + ')';
        }
        const Instance guest =
            instantiate(R"((import "wasi_snapshot_preview1" ")" + name + "\" (func $f (param" + params +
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
