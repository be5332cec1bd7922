#include "compiler/service/cache_directory.hpp"
#include "tests/compiler/service/mock_service.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <random>

namespace oribi::service {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

struct code_cache : MockServiceTest {
    void SetUp() override {
        options.cache_dir = folder / "made/on/demand";
        options.cache_bytes = 1 << 20;
        restart();
    }

    /// Whether it came from the cache. Either way there must be code.
    bool hit(const Request& one = request("work")) {
        const Compiled compiled = compile(one);
        EXPECT_TRUE(compiled.image) << compiled.reason;
        return compiled.from_cache;
    }

    [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator{options.cache_dir}, {}}; }
};

TEST_F(code_cache, another_service_finds_the_same_image_without_a_worker) {
    const Compiled made = compile(request("work"));
    restart();
    const Compiled found = compile(request("work"));
    ASSERT_TRUE(found.from_cache);
    EXPECT_TRUE(found.optimised);
    EXPECT_EQ(found.image->code, made.image->code);
    EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
    EXPECT_THAT(log, IsEmpty());
}

TEST_F(code_cache, the_key_covers_the_module_and_every_option) {
    const std::vector<CodeOptions> variants{{},
                                            {.semantics = Semantics::antelope},
                                            {.optimise = false},
                                            {.verify = true},
                                            {.cpu_features = "+avx"},
                                            {.builtins = {Builtin::memset}}};
    for (const bool known : {false, true}) {
        EXPECT_EQ(hit(request("work differently")), known);
        for (Request one = request("work"); const CodeOptions& variant : variants) {
            one.options = variant;
            EXPECT_EQ(hit(one), known);
        }
    }
}

TEST_F(code_cache, the_key_covers_the_pieces_and_takes_the_hash_that_it_is_given) {
    Request one = request("work", {10, 10});
    const CacheKey key = service->key_of(one);
    one.wasm_hash = sha::digest_of(*one.wasm);
    EXPECT_EQ(service->key_of(one), key);
    one.wasm = request("work differently").wasm;
    EXPECT_EQ(service->key_of(one), key);
    one.pieces = split(std::vector<std::uint32_t>{10, 10}, 1);
    EXPECT_NE(service->key_of(one), key);
}

TEST_F(code_cache, the_key_covers_the_build_of_the_compiler_and_not_its_place) {
    EXPECT_FALSE(hit());
    std::string program = read_text(MOCK_COMPILER);
    const auto use = [&](std::string_view name) {
        options.compiler = folder.write(name, program);
        fs::permissions(options.compiler, fs::perms::owner_all);
        restart();
    };
    use("copy");
    EXPECT_TRUE(hit());
    program.at(program.find(std::string_view{"\3\0\0\0GNU\0", 8}) + 8) ^= 1;
    use("rebuilt");
    EXPECT_FALSE(hit());
}

TEST_F(code_cache, an_entry_that_is_cut_or_has_a_flipped_bit_is_compiled_again) {
    EXPECT_FALSE(hit());
    const fs::path file = files().at(0);
    const std::string sound = read_text(file);
    for (std::size_t offset = 0; offset < sound.size(); ++offset) {
        std::string flipped = sound;
        flipped[offset] ^= 1 << offset % 8;
        for (const std::string& damaged : {flipped, sound.substr(0, offset)}) {
            folder.write(file.string(), damaged);
            ASSERT_FALSE(hit()) << offset;
            ASSERT_TRUE(hit()) << offset;
        }
    }
    EXPECT_THAT(log.back(), HasSubstr(file.string() + " is compiled again: its checksum is wrong"));
}

TEST_F(code_cache, a_foreign_entry_is_replaced) {
    EXPECT_FALSE(hit(request("work other")));
    const fs::path other = folder / "other";
    fs::rename(files().at(0), other);
    EXPECT_FALSE(hit());
    const fs::path file = files().at(0), own = folder / "own";
    fs::copy(file, own);
    const std::function<void()> replacements[] = {
        [&] { fs::copy(other, file); },
        [&] { fs::create_symlink(own, file); },
        [&] { check_call(::mkfifo(file.c_str(), 0600)); },
        [&] { fs::copy(own, file), fs::permissions(file, fs::perms::others_write, fs::perm_options::add); },
        [&] { fs::copy(own, file), fs::resize_file(file, std::uint64_t{1} << 36); },
    };
    for (const auto& replace : replacements) {
        fs::remove(file);
        replace();
        EXPECT_FALSE(hit());
        EXPECT_TRUE(hit());
    }
}

TEST_F(code_cache, a_directory_that_others_can_write_to_is_not_used) {
    EXPECT_FALSE(hit());
    fs::permissions(options.cache_dir, fs::perms::group_write, fs::perm_options::add);
    EXPECT_FALSE(hit());
    EXPECT_FALSE(hit(request("work other")));
    EXPECT_THAT(files(), SizeIs(1));
    EXPECT_THAT(log, ElementsAre(HasSubstr("another user can write to it")));
}

TEST_F(code_cache, the_least_recently_used_entries_go_and_other_files_stay) {
    options.cache_bytes = 3 * CacheDirectory::space_for(1);
    restart();
    for (const char* order : {"work 1", "work 2", "work 3"}) EXPECT_FALSE(hit(request(order)));
    const std::string notes = folder.write((options.cache_dir / "notes.code").string(), std::string(50'000, 'x'));
    restart();
    EXPECT_TRUE(hit(request("work 1")));
    EXPECT_FALSE(hit(request("work 4")));
    for (const char* order : {"work 1", "work 3", "work 4"}) EXPECT_TRUE(hit(request(order)));
    EXPECT_FALSE(hit(request("bloat")));  // Too large to keep, so nothing goes for it.
    EXPECT_THAT(files(), SizeIs(4));
    EXPECT_TRUE(fs::exists(notes));
}

TEST_F(code_cache, unoptimised_code_is_kept_only_while_its_cause_lasts) {
    options.limits.code_bytes = 50'000;
    restart();
    EXPECT_FALSE(hit(request("bloat!")));
    const Compiled kept = compile(request("bloat!"));
    EXPECT_TRUE(kept.from_cache && !kept.optimised);
    EXPECT_THAT(kept.reason, HasSubstr("limit"));
    options.limits = {};
    restart();
    EXPECT_TRUE(compile(request("bloat!")).optimised);

    EXPECT_FALSE(hit(request("die!")));
    EXPECT_FALSE(hit(request("die!")));
}

TEST_F(code_cache, a_write_that_runs_out_of_room_leaves_nothing) {
    // A limit on the size of files stands in for a full disk.
    rlimit before{};
    check_call(::getrlimit(RLIMIT_FSIZE, &before));
    const rlimit small{4096, before.rlim_max};
    check_call(::setrlimit(RLIMIT_FSIZE, &small));
    const bool first = hit(request("bloat")), second = hit(request("bloat"));
    check_call(::setrlimit(RLIMIT_FSIZE, &before));
    EXPECT_FALSE(first || second);
    EXPECT_THAT(files(), IsEmpty());
    EXPECT_THAT(log, ElementsAre(HasSubstr("File too large")));

    EXPECT_FALSE(hit(request("bloat")));
    EXPECT_TRUE(hit(request("bloat")));
}

TEST_F(code_cache, writers_killed_at_any_moment_leave_whole_entries_and_drafts_that_go) {
    const CacheDirectory directory{options.cache_dir};
    const std::vector content(300'000, std::byte{7});
    directory.write({}, content);
    std::mt19937 random{1};
    for (int round = 0; round < 20; ++round) {
        std::array<pid_t, 2> writers{};
        for (pid_t& writer : writers) {
            writer = check_call(::fork());
            while (writer == 0) directory.write({}, content);
        }
        ::usleep(random() % 3000);
        directory.trim(options.cache_bytes);
        for (const pid_t writer : writers) {
            int status = 0;
            check_call(::kill(writer, SIGKILL));
            check_call(::waitpid(writer, &status, 0));
            ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        }
        ASSERT_TRUE(directory.read({}, options.cache_bytes) == content);
    }

    const fs::path live = folder.write((options.cache_dir / (CacheDirectory::name_of({}) + ".1.draft")).string(), "");
    folder.write((options.cache_dir / (CacheDirectory::name_of({}) + ".2.draft")).string(), "");
    const Descriptor lock{check_call(::open(live.c_str(), O_RDONLY))};
    check_call(::flock(lock.get(), LOCK_EX));
    directory.trim(0);
    EXPECT_THAT(files(), ElementsAre(live));
}

}  // namespace
}  // namespace oribi::service
