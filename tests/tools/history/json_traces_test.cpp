#include "tests/tools/chain/recorded.hpp"
#include "tools/chain/execution/native_actions.hpp"
#include "tools/chain/state/genesis.hpp"
#include "tools/history/traces.hpp"

#include <nlohmann/json.hpp>

#include <sstream>

namespace oribi::test {
namespace {

using namespace chain;
using nlohmann::json;

std::vector<json> lines_of(const std::string& text) {
    std::vector<json> lines;
    std::istringstream in{text};
    for (std::string line; std::getline(in, line);) lines.push_back(json::parse(line));
    return lines;
}

std::vector<json> traces(std::vector<std::string> options) {
    options.insert(options.begin(), {ORIBI_SOURCE_DIR "/tests/data/sample", "--traces", "-"});
    const ProgramResult result = interpret(options);
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.err, HasSubstr(R"({"head":)"));
    return lines_of(result.out);
}

TEST(json_traces, standard_output_has_the_block_the_bill_and_each_action_in_full) {
    const std::vector<json> lines = traces({"--to", "11"});
    const json& line = *std::ranges::find(lines, "newaccount",
                                          [](const json& one) { return one["actions"][0]["name"].get<std::string>(); });
    const auto block = line["block"].get<std::uint32_t>();
    EXPECT_EQ(Header::number_of(*parse_digest(line["block_id"].get<std::string>())), block);
    EXPECT_EQ(lines.front()["block_time"], "2020-01-01T00:00:00.500");
    EXPECT_EQ(line["cpu_usage_us"], 100);
    EXPECT_GT(line["net_usage_words"], 0);
    const json& action = line["actions"].at(0);
    EXPECT_EQ(action["authorization"], json::parse(R"([{"actor":"eosio","permission":"active"}])"));
    EXPECT_EQ(action["data"]["creator"], "eosio");
    EXPECT_THAT(action["hex_data"].get<std::string>(), testing::StartsWith(to_hex(to_bytes(system_account))));
}

TEST(json_traces, a_filter_keeps_the_actions_that_match_and_their_transactions) {
    const std::vector<json> lines = traces({"--traces-action", "transfer", "--traces-account", "useraaaaaaae"});
    EXPECT_THAT(lines.size(), testing::AllOf(testing::Gt(10U), testing::Lt(500U)));
    for (const json& line : lines) {
        EXPECT_FALSE(line["actions"].empty());
        for (const json& action : line["actions"]) {
            EXPECT_EQ(action["name"], "transfer");
            EXPECT_TRUE(action["receiver"] == "useraaaaaaae" || action["authorization"][0]["actor"] == "useraaaaaaae");
        }
    }
    EXPECT_THAT(interpret({recorded_history, "--traces", "-", "--traces-account", "Alice"}).err,
                HasSubstr("expected a name"));
}

TEST(json_traces, data_follows_the_abi_that_was_set_when_the_action_ran) {
    const Blob abi = system_abi();
    const Blob set = to_bytes(SetAbi{"alice"_n, abi});
    const Blob damage = to_bytes(SetAbi{"alice"_n, Bytes{abi}.first(40)});
    const Blob level = to_bytes("bob"_n, "active"_n);
    const Action use{"alice"_n, "deleteauth"_n, {}, level};
    const Action cut_short{"alice"_n, "deleteauth"_n, {}, Bytes{level}.first(1)};

    ReceiptLog log;
    for (const Action& action :
         {use, {system_account, "setabi"_n, {}, set}, use, cut_short, {system_account, "setabi"_n, {}, damage}, use}) {
        log.actions.push_back({.receiver = action.account, .action = action, .receipt = log.receipts.size()});
        log.receipts.push_back({action.account, action});
    }
    log.transactions.push_back({.end = log.mark()});
    TempDir folder;
    history::JsonTraces writer{OutputFile{folder / "traces"}, {}};
    writer.write({Block{}, {}, log.transactions, log, 0, std::vector<Digest>(log.receipts.size())});
    writer.file.flush();

    const json actions = json::parse(read_text(folder / "traces"))["actions"];
    EXPECT_EQ(actions[0]["data"], to_hex(level));
    EXPECT_EQ(actions[2]["data"], json::parse(R"({"account":"bob","permission":"active"})"));
    EXPECT_EQ(actions[3]["data"], "00");
    EXPECT_EQ(actions[5]["data"], to_hex(level));
}

}  // namespace
}  // namespace oribi::test
