// The history chain starts with no protocol feature, activates each in turn and ends under Savanna.

#include "tests/support/gzip.hpp"
#include "tests/tools/chain/recorded.hpp"
#include "tests/tools/replay/recorded_traces.hpp"
#include "tools/chain/blocks/log_file.hpp"

#include <nlohmann/json.hpp>

#include <sstream>

namespace oribi::test {
namespace {

using nlohmann::json;

std::string recorded(const char* name) { return read_gzip(std::filesystem::path{recorded_history} / name); }

struct history_chain : testing::TestWithParam<const char*> {
    TempDir folder;
};
INSTANTIATE_TEST_SUITE_P(engines, history_chain, testing::Values("aot", "interpreter"));

TEST_P(history_chain, gives_the_recorded_traces_and_refusals) {
    const std::string trials = recorded("rejected.jsonl.gz") + recorded("accepted.jsonl.gz");
    const ProgramResult result =
        run_oribi({"replay", recorded_history, "--json", "--engine", GetParam(), "--traces", folder / "traces", "--try",
                   folder.write("try", trials), "--try-results", folder / "results"});
    ASSERT_EQ(result.status, 0) << result;
    EXPECT_EQ(json::parse(result.out)["head"], 1082);
    EXPECT_TRUE(traces_match(folder / "traces", recorded_history));

    std::string expected;
    std::istringstream lines{trials};
    for (std::string line; std::getline(lines, line);)
        expected += json{{"error", json::parse(line)["error"]}}.dump() + '\n';
    EXPECT_EQ(read_text(folder / "results"), expected);
}

// Spring recorded this one too. Its blocks.tsv says which limit each block meets.
TEST_P(history_chain, onblock_and_deferred_transactions_meet_the_limits_on_cpu_and_net) {
    const std::filesystem::path chain = ORIBI_SOURCE_DIR "/tests/data/metered";
    const ProgramResult result = run_oribi(
        {"replay", chain, "--json", "--engine", GetParam(), "--traces", folder / "traces", "--integrity-hash"});
    ASSERT_EQ(result.status, 0) << result;
    EXPECT_EQ(json::parse(result.out)["integrity_hash"],
              json::parse(read_text(chain / "expected.json"))["integrity_hash"]);
    EXPECT_TRUE(traces_match(folder / "traces", chain));
}

TEST(savanna, the_last_blocks_are_reported_as_unconfirmed) {
    EXPECT_THAT(interpret({recorded_history, "--to", "858"}).out, HasSubstr(R"("confirmed":858,)"));
    const ProgramResult result = interpret({recorded_history, "--to", "861"});
    EXPECT_THAT(result.out, HasSubstr(R"("confirmed":860,)"));
    EXPECT_THAT(result.err, HasSubstr("blocks 861 to 861"));
}

TEST(savanna, a_divergence_lists_the_receipts_of_the_blocks_that_the_header_confirms) {
    constexpr std::size_t action_root = 14 + 64;
    TempDir folder;
    std::string log = read_text(std::string{recorded_history} + "/blocks.log");
    log[chain::LogFile{std::string{recorded_history} + "/blocks.log"}.locate(900) + action_root] ^= 1;
    const ProgramResult result = interpret({folder.write("blocks.log", log)});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("block 900: the finality root, which covers the actions up to block 899"));
    EXPECT_THAT(result.err, HasSubstr(R"({"block":899,"account":"eosio","name":"onblock")"));
    EXPECT_THAT(result.err, HasSubstr(R"("auth_sequence":[["eosio",)"));
}

TEST(trials, a_bad_line_is_named) {
    TempDir folder;
    const auto attempt = [&](std::string_view lines) {
        return interpret(
            {recorded_history, "--to", "5", "--try", folder.write("try", lines), "--try-results", folder / "results"});
    };
    EXPECT_THAT(attempt("\n[").err, HasSubstr("try: line 2: expected a JSON object"));
    EXPECT_THAT(attempt(R"({"after_block":-1,"packed_trx":""})").err, HasSubstr("line 1: expected a block number"));
    EXPECT_THAT(attempt(R"({"after_block":2,"packed_trx":"0"})").err,
                HasSubstr("line 1: expected pairs of hex digits"));
    EXPECT_THAT(attempt(R"({"after_block":6,"packed_trx":""})").err, HasSubstr("does not reach block 6"));
    EXPECT_EQ(attempt("\xef\xbb\xbf{\"after_block\":2,\"packed_trx\":\"00\"}\r\n").status, 0);
    EXPECT_EQ(read_text(folder / "results"), "{\"error\":\"out_of_range_exception\"}\n");
}

}  // namespace
}  // namespace oribi::test
