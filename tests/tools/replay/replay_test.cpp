#include "tools/replay/replay.hpp"

#include "tests/support/guest.hpp"
#include "tests/support/program.hpp"
#include "tests/support/temp_dir.hpp"
#include "tests/tools/replay/recorded_traces.hpp"
#include "tools/chain/types.hpp"

#include <gmock/gmock.h>

#include <random>

namespace oribi::replay {
namespace {

using namespace chain;
using test::ProgramResult;
using test::run_oribi;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* sample = ORIBI_SOURCE_DIR "/tests/data/sample";
constexpr const char* sample_head = "0000007042efbe7976d3c3dee292129741236aa4ceee3a47441bf8d6a75164bc";

std::string sample_file(const char* name) { return read_text(std::filesystem::path{sample} / name); }

std::size_t offset_of(std::uint32_t block) {
    const std::string index = sample_file("blocks.index");
    return from_bytes<std::uint64_t>(std::as_bytes(std::span{index}).subspan(8 * (block - 1)));
}

class replay_log : public testing::Test {
protected:
    ProgramResult run(const std::string& log, std::vector<std::string> arguments = {}) {
        arguments.insert(arguments.begin(), {"replay", folder.write("blocks.log", log)});
        return run_oribi(arguments);
    }

    test::TempDir folder;
    std::string log = sample_file("blocks.log");
};

TEST_F(replay_log, an_empty_log_beside_retained_files_has_no_blocks) {
    EXPECT_THAT(run("").err, HasSubstr("not a block log"));
    create_directories(folder / "retained");
    folder.write("retained/blocks-1-112.log", log);
    EXPECT_THAT(run("").out, HasSubstr(sample_head));
}

struct replay_engines : replay_log, testing::WithParamInterface<Strategy> {};
INSTANTIATE_TEST_SUITE_P(on, replay_engines, testing::Values(Strategy::aot, Strategy::interpreter),
                         testing::PrintToStringParamName());

TEST_P(replay_engines, gives_the_recorded_head_and_traces_on_one_thread_or_two) {
    const Engine engine{{.strategy = GetParam()}};
    for (const bool threaded : {false, true}) {
        const ReplayResult result =
            replay(engine, {.blocks = sample, .time_after = 11, .traces = folder / "traces", .threaded = threaded});
        EXPECT_EQ(to_hex(result.head_id), sample_head);
        EXPECT_EQ(result.actions, 3101U);
        EXPECT_EQ(result.interpreted_actions != 0, GetParam() == Strategy::interpreter);
        EXPECT_TRUE(test::traces_match(folder / "traces", sample));
    }
}

TEST_F(replay_log, reports_only_the_range_asked_for) {
    const ProgramResult result = run(log, {"--json", "--from", "20", "--to", "21", "--traces", folder / "traces"});
    EXPECT_THAT(result.out, AllOf(StartsWith(R"({"head":21,)"), HasSubstr(R"("actions":62,)"))) << result;
    EXPECT_THAT(read_text(folder / "traces"), StartsWith(R"({"block":20,)"));
    EXPECT_THAT(run(log, {"--to", "113"}).err, HasSubstr("ends at block 112"));
}

TEST_F(replay_log, without_a_whole_block_it_ends_at_genesis_and_there_is_no_block_0) {
    const ProgramResult torn = run(log.substr(0, offset_of(1) + 100), {"--json"});
    EXPECT_EQ(torn.status, 0) << torn;
    EXPECT_THAT(torn.out, StartsWith(R"({"head":1,)"));
    EXPECT_THAT(torn.err, HasSubstr("block 1 at offset"));
    EXPECT_EQ(run(log.substr(0, offset_of(1))).status, 0);
    EXPECT_THAT(run(log.substr(0, offset_of(1)), {"--to", "2"}).err, HasSubstr("before block 2"));
    const ProgramResult zero = run(log, {"--to", "0"});
    EXPECT_EQ(zero.status, 2);
    EXPECT_THAT(zero.err, HasSubstr("there is no block 0"));
}

TEST_F(replay_log, names_the_block_of_a_changed_transfer_and_both_roots) {
    log[offset_of(51) - 20] ^= 1;
    const ProgramResult result = run(log);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err,
                testing::ContainsRegex("block 50: the transaction root is [0-9a-f]{64} in the log but [0-9a-f]{64}"));
}

TEST_F(replay_log, names_a_wrong_action_root_and_a_broken_link) {
    constexpr std::size_t previous_id = 14;
    constexpr std::size_t action_root = previous_id + 64;
    log[offset_of(60) + action_root] ^= 1;
    EXPECT_THAT(run(log).err, HasSubstr("block 60: the action root"));
    log[offset_of(40) + previous_id + 9] ^= 1;
    EXPECT_THAT(run(log).err, HasSubstr("block 40: the id of the previous block"));
}

TEST_F(replay_log, lists_the_receipts_of_a_block_that_diverges) {
    constexpr std::size_t action_root = 14 + 64;
    log[offset_of(60) + action_root] ^= 1;
    const std::string error = run(log).err;
    EXPECT_THAT(error, HasSubstr(R"({"block":60,"account":"eosio","name":"onblock","receipt":{"receiver":"eosio",)"));
    EXPECT_EQ(std::ranges::count(error, '\n'), 2 + 31);
    log[offset_of(51) - 20] ^= 1;
    EXPECT_THAT(run(log).err, HasSubstr(R"({"block":50,"status":"executed","cpu_usage_us":100,)"));
}

TEST_F(replay_log, ends_with_a_summary_by_contract) {
    EXPECT_THAT(run(log, {"--time-after", "11"}).out,
                AllOf(HasSubstr(" 101   3.3%  eosio\n"), HasSubstr(" 1000  32.2%  "),
                      HasSubstr(" 2000  64.5%  (other accounts)")));
}

TEST_F(replay_log, reports_a_torn_block_and_replays_the_rest) {
    const std::string cut = log.substr(0, offset_of(30) + 200);
    const ProgramResult result = run(cut);
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, HasSubstr("replayed to block 29,"));
    EXPECT_THAT(result.err, HasSubstr(concat("blocks.log: block 30 at offset ", offset_of(30), " is torn")));
    EXPECT_EQ(run(cut, {"--to", "29"}).err, "");
    EXPECT_EQ(run(cut, {"--to", "30"}).status, 2);
}

TEST_F(replay_log, refuses_what_is_no_log) {
    for (const std::string& content : {std::string{}, std::string{"hello, world"}, log.substr(0, 50)}) {
        const ProgramResult result = run(content);
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr("not a block log"));
    }
    EXPECT_THAT(run_oribi({"replay", folder / "absent"}).err, HasSubstr("absent: No such file"));
}

TEST_F(replay_log, never_overwrites_its_input) {
    EXPECT_EQ(run(log, {"--traces", folder / "blocks.log"}).status, 2);
    EXPECT_TRUE(read_text(folder / "blocks.log") == log);
}

TEST_F(replay_log, random_damage_is_reported_or_harmless) {
    const Engine engine{{.strategy = Strategy::interpreter}};
    std::mt19937 random{3};
    log.resize(offset_of(14));
    int reported = 0;
    for (int round = 0; round < 150; ++round) {
        std::string damaged = log;
        damaged[random() % damaged.size()] = static_cast<char>(round % 2 != 0 ? random() : 0xff);
        try {
            bool torn = false;
            const auto warn = [&](LogLevel /*level*/, std::string_view /*text*/) { torn = true; };
            const ReplayResult result = replay(engine, {.blocks = folder.write("blocks.log", damaged), .log = warn});
            EXPECT_EQ(result.head, torn ? 12U : 13U);
        } catch (const InputError&) {
            ++reported;
        } catch (const Divergence&) {
            ++reported;
        }
    }
    // A block's signature is not checked.
    EXPECT_GT(reported, 120);
}

}  // namespace
}  // namespace oribi::replay
