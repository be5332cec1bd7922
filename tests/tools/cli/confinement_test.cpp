// The program in mean surroundings, and on input that asks for too much. Sanitizers cannot live in either.

#include "tests/support/program.hpp"
#include "tests/support/temp_dir.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

namespace oribi::test {
namespace {

using namespace std::literals;
using testing::HasSubstr;

constexpr const char* oribi = ORIBI_BIN_DIR "/oribi";
constexpr const char* sample = ORIBI_SOURCE_DIR "/tests/data/sample";
constexpr const char* replayed = R"("head":112,)";
constexpr const char* all_native = R"("interpreted_actions":0,)";

/// `limit` is options for `ulimit`.
ProgramResult limited(const std::string& limit, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"bash", "-c", "ulimit " + limit + R"( && exec "$0" "$@")", oribi});
    return run_program(std::move(arguments));
}

TEST(confinement, valgrind_finds_nothing_in_a_replay_and_a_trap_still_works) {
    TempDir folder;
    const std::string module =
        folder.write("m.wat", R"((memory 1) (func (export "f") (param i32) (result i32) (i32.load (local.get 0))))");
    const auto checked = [](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {"valgrind", "--quiet", "--error-exitcode=99", oribi});
        return run_program(std::move(arguments));
    };
    EXPECT_THAT(checked({"info"}).out, HasSubstr("gs: arch_prctl"));
    const ProgramResult replay = checked({"replay", sample, "--json"});
    EXPECT_EQ(replay.status, 0) << replay;
    EXPECT_THAT(replay.out, testing::AllOf(HasSubstr(replayed), HasSubstr(all_native)));
    const ProgramResult trap = checked({"run", "--invoke", "f", module, "70000"});
    // Valgrind reports the guest's access too.
    EXPECT_THAT(trap.err, testing::EndsWith("at address 0x11170\n  in function 0 (f)\n"));
}

TEST(confinement, it_needs_no_privilege_and_no_writable_home) {
    // Another user may not be able to reach the checkout.
    TempDir folder;
    for (const std::filesystem::path file :
         {oribi, ORIBI_BIN_DIR "/oribi-compile", ORIBI_SOURCE_DIR "/tests/data/sample/blocks.log"})
        copy_file(file, folder / file.filename().string());
    using enum std::filesystem::perms;
    create_directory(folder / "home");
    permissions(folder / "home", owner_read | owner_exec | others_read | others_exec);
    for (const char* name : {"", "oribi", "oribi-compile", "blocks.log"})
        permissions(folder / name, owner_all | others_read | others_exec);

    std::vector<std::string> command{folder / "oribi", "replay", folder.path(), "--json"};
    if (::geteuid() == 0)
        command.insert(command.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"});
    const ProgramResult result = run_program(
        command, {"HOME=" + (folder / "home").string(), "ORIBI_COMPILE=" + (folder / "oribi-compile").string()});
    EXPECT_THAT(result.out, testing::AllOf(HasSubstr(replayed), HasSubstr(all_native))) << result;
    EXPECT_THAT(result.err, HasSubstr("cannot use the code cache"));
}

TEST(confinement, too_little_address_space_is_explained_and_a_little_is_enough) {
    const ProgramResult tight = limited("-v 2000000", {"replay", sample, "--json"});
    EXPECT_EQ(tight.status, 2);
    EXPECT_THAT(tight.err, HasSubstr("`ulimit -v` allows 1954 MiB, and each memory in use needs 4161 MiB"));
    EXPECT_THAT(limited("-v 6000000", {"replay", sample, "--json"}).out, HasSubstr(replayed));
}

TEST(confinement, a_false_length_is_refused_in_little_memory_and_time) {
    const std::string wasm = "\0asm\1\0\0\0"s;
    const std::string most = "\xff\xff\xff\xff\x0f";
    const std::string function = "\1\4\1\x60\0\0\3\2\1\0"s;
    // A function of a thousand results that calls itself a million times.
    std::string many_results = wasm + "\1\xed\7\1\x60\0\xe8\7"s + std::string(1000, '\x7f') + "\3\2\1\0"s +
                               "\x0a\x86\x89\x7a\1\x82\x89\x7a\0"s;
    for (int call = 0; call < 1'000'000; ++call) many_results += "\x10\0"s;
    many_results += '\x0b';
    const std::string log = read_text(std::filesystem::path{sample} / "blocks.log");
    const std::string snapshot = "\x50\x05\x51\x30\1\0\0\0"s;
    const std::string huge = "\0\0\0\0\0\0\0\x40"s;
    const std::string version = "\x30\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0eosio::chain::chain_snapshot_header\0\x08\0\0\0"s;
    const struct {
        std::vector<std::string> command;
        std::string content;
        std::string complaint;
    } cases[] = {
        {{"validate"}, wasm + "\1\5" + most, "offset"},
        {{"validate"}, wasm + "\1" + most, "offset"},
        {{"validate"}, wasm + "\x0b\x0a\1\0\x41\0\x0b"s + most, "offset"},
        {{"validate"}, wasm + function + "\x0a\x0a\1\x08\1" + most + "\x7f\x0b", "locals"},
        {{"validate"}, wasm + function + "\x0a\x0c\1\x0a\0\x41\0\x0e"s + most + "\x0b", "offset"},
        {{"validate"}, many_results, "operands on the stack"},
        {{"replay"}, log.substr(0, 126) + std::string(300 << 20, '\xff'), "no whole block"},
        {{"replay", "--snapshot"},
         snapshot + version + huge + huge + "eosio::chain::table_id_object\0"s,
         "ends too early"},
        {{"replay", "--snapshot"},
         snapshot + version + huge + huge + "eosio::chain::account_object\0nameslot...."s + most,
         "over the limit"},
        {{"replay", "--manifest"}, std::string(1'000'000, '['), "nested"},
    };
    TempDir folder;
    for (auto [command, content, complaint] : cases) {
        command.push_back(folder.write("input", content));
        const ProgramResult result = limited("-d 131072 -t 10", command);
        EXPECT_EQ(result.status, 2) << result;
        EXPECT_THAT(result.err, HasSubstr(complaint));
    }
}

TEST(confinement, input_past_a_limit_is_refused_by_that_limit_and_not_for_want_of_memory) {
    TempDir folder;
    const auto sparse = [&](std::string_view name, std::string_view start, std::uintmax_t size) {
        const std::string file = folder.write(name, start);
        std::filesystem::resize_file(file, size);
        return file;
    };
    const std::string contract = folder.write("c.wat", R"((func (export "apply") (param i64 i64 i64)))");
    const std::string large = sparse("large.wasm", "\0asm\1\0\0\0"s, 1 << 30);
    const std::pair<std::vector<std::string>, const char*> cases[] = {
        {{"validate", sparse("huge.wasm", "\0asm\1\0\0\0"s, (1 << 30) + 1)}, "limit of 1 GiB"},
        {{"validate", large, "--rules", "antelope"}, "limit of 20 MiB"},
        {{"push", large, "go", ""}, "limit of 20 MiB"},
        {{"push", contract, "go", "", "--abi", sparse("c.abi", "{", 1 << 30)}, "limit of 20 MiB"},
        {{"replay", "--manifest", sparse("m.json", "[", (1 << 30) + 1)}, "limit of 1 GiB"},
    };
    for (const auto& [command, complaint] : cases) EXPECT_THAT(limited("-d 65536", command).err, HasSubstr(complaint));

    std::string numbers = "[";
    for (int i = 0; i < 20'000'000; ++i) numbers += "0,";
    EXPECT_THAT(limited("-d 1048576", {"push", contract, "go", folder.write("data.json", numbers)}).err,
                HasSubstr("more than 4 million parts"));
}

}  // namespace
}  // namespace oribi::test
