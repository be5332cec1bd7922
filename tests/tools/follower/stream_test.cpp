// The state-history stream, read through the ABI that it sends.

#include "support/text.hpp"
#include "tests/tools/chain/recorded.hpp"
#include "tests/tools/follower/followed.hpp"
#include "tools/abi/abi.hpp"
#include "tools/bench/loopback_client.hpp"

namespace oribi::follower {
namespace {

using namespace chain;
using testing::HasSubstr;

class Indexer {
public:
    explicit Indexer(std::uint16_t port) : socket_{port}, abi_{abi::Abi::parse(text_in(socket_.receive()))} {}

    void send(const std::string& request) { socket_.send(abi_.encode("request", parse_json(request), "request")); }
    Json receive() { return abi_.decode("result", socket_.receive()).items.at(1); }

    void ask_for(std::uint32_t start, std::uint32_t credit = ~0U, const std::string& known = "",
                 bool only_irreversible = false) {
        send(concat(R"(["get_blocks_request_v1",[)", start, ",4294967295,", credit, ",[", known, "],",
                    only_irreversible ? "true" : "false", ",true,true,true,true]]"));
    }
    /// The numbers of the next blocks.
    std::vector<int> next(std::size_t count) {
        std::vector<int> numbers;
        while (numbers.size() < count) numbers.push_back(std::stoi((last = receive())["this_block"]["block_num"].text));
        return numbers;
    }
    /// A part of the last result, as JSON.
    [[nodiscard]] Json part(const std::string& key, const std::string& type) const {
        Blob bytes(last[key].text.size() / 2);
        EXPECT_TRUE(parse_hex(last[key].text, bytes));
        return abi_.decode(type, bytes);
    }

    Json last;

private:
    bench::WebSocketClient socket_;
    abi::Abi abi_;
};

struct stream : Followed {
    stream() { options.history_address = "127.0.0.1:0"; }

    void sync() {
        start({&source});
        ASSERT_TRUE(reaches(producers.chain().head->id()));
    }

    ScriptedPeer source{producers.chain_id(), producers.blocks};
};

TEST_F(stream, goes_back_to_the_first_block_of_a_fork) {
    options.history.stride = 100;
    sync();
    Indexer live{history_port}, final{history_port}, stuck{history_port};
    stuck.ask_for(1);
    live.ask_for(100);
    EXPECT_THAT(live.next(3), testing::ElementsAre(100, 101, 102));
    const std::string known = dump(live.last["this_block"]);
    final.ask_for(99, ~0U, "", true);

    producers.take_back(4);
    producers.make_several(5, 1000);
    source.change_to(producers.blocks, 5);
    EXPECT_THAT(live.next(5), testing::ElementsAre(99, 100, 101, 102, 103));
    EXPECT_EQ(live.last["this_block"]["block_id"].text, to_hex(producers.chain().head->id()));
    EXPECT_EQ(live.last["block"].text, to_hex(producers.blocks.back()));
    EXPECT_THAT(dump(live.part("traces", "transaction_trace[]")), HasSubstr(to_hex(to_bytes(std::uint64_t{1004}))));

    Indexer returning{history_port};
    returning.ask_for(103, ~0U, known);
    EXPECT_THAT(returning.next(2), testing::ElementsAre(102, 103));
    const Blob block_99 = producers.blocks.at(97);
    producers.make_several(80, 2000);
    source.change_to(producers.blocks, 80);
    EXPECT_EQ(final.receive()["block"].text, to_hex(block_99));
}

TEST_F(stream, sends_no_more_than_its_credit_and_opens_with_the_whole_state) {
    sync();
    EXPECT_THAT(test::interpret({options.folder, "--state-history-dir", options.folder / "state-history"}).err,
                HasSubstr("stop the node first"));
    Indexer client{history_port};
    client.ask_for(1, 2);
    EXPECT_THAT(client.next(1), testing::ElementsAre(1));
    EXPECT_THAT(dump(client.part("deltas", "table_delta[]")), HasSubstr("resource_limits_config"));
    EXPECT_THAT(client.next(1), testing::ElementsAre(2));
    client.send(R"(["get_status_request_v1",{}])");
    const Json status = client.receive();
    EXPECT_EQ(status["trace_begin_block"].text + " " + status["chain_state_begin_block"].text + " " +
                  status["trace_end_block"].text,
              "2 1 103");
    client.send(R"(["get_blocks_ack_request_v0",[1]])");
    EXPECT_THAT(client.next(1), testing::ElementsAre(3));
}

TEST_F(stream, can_be_limited_to_a_contract_or_a_table) {
    for (const auto& [wanted, tables, transactions] :
         {std::tuple{"eosio:odd", 1, 2}, {"eosio:even", 0, 2}, {"ann", 0, 0}}) {
        options.history_filter.wanted = {history::EntryFilter::parse(wanted).value()};
        sync();
        Indexer client{history_port};
        client.ask_for(102);
        client.next(1);
        const Json deltas = client.part("deltas", "table_delta[]");
        EXPECT_EQ(deltas.items.size(), tables) << dump(deltas);
        EXPECT_EQ(client.part("traces", "transaction_trace[]").items.size(), transactions);
        stop();
    }
}

TEST_F(stream, serves_the_logs_that_a_replay_wrote) {
    create_directories(options.folder / "blocks");
    copy_file(std::filesystem::path{test::recorded_history} / "blocks.log", options.folder / "blocks/blocks.log");
    options.genesis.clear();
    options.snapshot = folder / "last.bin";
    options.history.stride = 500;
    ASSERT_EQ(test::interpret({options.folder, "--state-history-dir", options.folder / "state-history",
                               "--state-history-stride", "500", "--write-snapshot", options.snapshot})
                  .status,
              0);
    start({});
    Indexer client{history_port};
    client.ask_for(2);
    EXPECT_EQ(client.next(1081).back(), 1082);
    EXPECT_EQ(client.part("finality_data", "finality_data")["major_version"].text, "1");
    EXPECT_EQ(client.part("traces", "transaction_trace[]").items.at(0).items.at(0).text, "transaction_trace_v0");
}

}  // namespace
}  // namespace oribi::follower
