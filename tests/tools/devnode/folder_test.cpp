// What the folder of a development chain keeps, and who can open it.

#include "tests/tools/chain/recorded.hpp"
#include "tests/tools/devnode/served.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;
using test::run_oribi;
using testing::HasSubstr;

struct folders : Served {
    bool has_account(const std::string& name) {
        return post("chain/get_account", R"({"account_name":")" + name + "\"}")["account_name"].text == name;
    }

    void unpack_release() {
        const std::string archive = ORIBI_SOURCE_DIR "/tests/data/released/c06f9c9.tar.gz";
        ASSERT_EQ(test::run_program({"tar", "-xzf", archive, "-C", folder.path()}).status, 0);
    }

    static test::ProgramResult pay_bob(const std::filesystem::path& state, const std::string& quantity) {
        return run_oribi(
            {"push", "token", "transfer", "[alice bob '" + quantity + "' '']", "-p", "alice", "--state", state});
    }
    static std::string bobs_row(const std::filesystem::path& state) {
        return run_oribi({"table", "token", "bob", "accounts", "--state", state}).out;
    }

    std::filesystem::path data = folder / "data";
    std::filesystem::path log = BlockStore::log_in(data);
};

TEST_F(folders, what_was_acknowledged_is_in_the_folder_at_once) {
    start({.folder = data});
    deploy();
    ASSERT_EQ(send(transfer("1 SYS")), "");
    ASSERT_NE(send(transfer("50 SYS")), "");
    copy(data, folder / "killed", std::filesystem::copy_options::recursive);
    EXPECT_THAT(bobs_row(data), HasSubstr("1 SYS"));
    start({.folder = folder / "killed"});
    EXPECT_EQ(bobs(), R"(["1 SYS"])");
    EXPECT_EQ(warnings, "");
}

TEST_F(folders, a_damaged_end_of_the_log_is_named_and_set_aside) {
    start({.folder = data});
    deploy();
    post("oribi/make_blocks");
    ASSERT_EQ(send(transfer("1 SYS")), "");
    stop();
    remove(BlockStore::open_block_in(data));
    resize_file(log, file_size(log) - 20);
    start({.folder = data});
    EXPECT_THAT(warnings, HasSubstr("blocks.log"));
    EXPECT_EQ(send(transfer("2 SYS")), "");
    start({.folder = data});
    EXPECT_EQ(bobs(), R"(["2 SYS"])");
}

TEST_F(folders, push_table_and_serve_take_turns_on_one_chain) {
    const std::string token = ORIBI_SOURCE_DIR "/tests/data/token/token.wat";
    ASSERT_EQ(
        run_oribi({"push", token, "create", "[alice '100 SYS']", "-p", "token", "--create", "alice", "--state", data})
            .status,
        0);
    ASSERT_EQ(
        run_oribi({"push", token, "issue", "[alice '10 SYS' '']", "-p", "alice", "--create", "bob", "--state", data})
            .status,
        0);
    start({.folder = data});
    EXPECT_EQ(send(transfer("1 SYS")), "");
    EXPECT_NE(pay_bob(data, "5 SYS").status, 0);
    stop();
    EXPECT_EQ(pay_bob(data, "2 SYS").status, 0);
    EXPECT_THAT(bobs_row(data), HasSubstr("3 SYS"));
    start({.folder = data});
    EXPECT_EQ(send(transfer("4 SYS")), "");
    EXPECT_EQ(bobs(), R"(["7 SYS"])");
}

TEST_F(folders, push_goes_on_from_a_folder_that_serve_started) {
    start({.folder = data});
    deploy();
    stop();
    EXPECT_EQ(pay_bob(data, "2 SYS").status, 0);
    remove(data / "state.bin");
    start({.folder = data});
    EXPECT_EQ(bobs(), R"(["2 SYS"])");
}

TEST_F(folders, the_log_of_another_node_and_an_option_without_effect_are_refused) {
    create_directories(log.parent_path());
    const std::string recorded = read_text(std::string{test::recorded_history} + "/blocks.log");
    folder.write("data/blocks/blocks.log", recorded);
    EXPECT_THAT([&] { start({.folder = data}); },
                testing::ThrowsMessage<InputError>(HasSubstr("not written by a local chain")));
    EXPECT_TRUE(read_text(log) == recorded);

    PublicKey other = development_key();
    other.point[0] ^= std::byte{1};
    start({.folder = folder / "own"});
    EXPECT_THAT([&] { start({.folder = folder / "own", .key = other}); },
                testing::ThrowsMessage<std::exception>(HasSubstr("--key")));
}

TEST_F(folders, those_of_a_released_serve_open_whole_and_go_on) {
    unpack_release();
    const std::string snapshot = test::history_snapshot(1040);
    const std::tuple<const char*, std::optional<std::filesystem::path>, const char*> released[] = {
        {"served", {}, "0000000ccfeb3e5a678ace215961d3dc33e07beaf147795c765a3ef3eab9f70d"},
        {"impersonated", {}, "0000000eea0faebabebabdf591cad6e4c34e8e4a934b58e53619771d620afcd2"},
        {"served-fork", snapshot, "0000041b4e48d362a6eb06ba286132687821a97c511318d4b599bdbf7b9e1844"}};
    for (const auto& [name, from, head] : released) {
        const ChainOptions options{.folder = folder / name, .snapshot = from, .impersonates = true};
        start(options);
        EXPECT_EQ(post("chain/get_block", concat(R"({"block_num_or_id":")", head, "\"}"))["id"].text, head);
        EXPECT_EQ(create("added"_n), "") << name;
        start(options);
        EXPECT_TRUE(has_account("kept") && has_account("added")) << name;
    }
}

TEST_F(folders, those_of_a_released_push_can_be_served) {
    unpack_release();
    create_directory(folder / "first");
    std::filesystem::copy(ORIBI_SOURCE_DIR "/tests/data/released/state.bin", folder / "first");
    for (const char* name : {"first", "plain", "forked"}) {
        const ChainOptions options{.folder = folder / name, .impersonates = true};
        start(options);
        EXPECT_EQ(create("added"_n), "") << name << dump(last);
        start(options);
        EXPECT_TRUE(has_account("added"));
        EXPECT_EQ(post("chain/get_table_by_scope", R"({"code":"keeper"})")["rows"].items.size(), 1) << name;
    }
}

}  // namespace
}  // namespace oribi::devnode
