// The CPU that the development chain bills, and what it reports of a transaction.

#include "tests/tools/devnode/served.hpp"

#include "tests/support/program.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;
using testing::HasSubstr;

struct bills : Served {
    /// `busy` takes seven fuel for each of as many rounds as its data says.
    void start_busy(ChainOptions options = {}) {
        start(std::move(options));
        ASSERT_EQ(create("busy"_n), "");
        set_code("busy"_n, R"((import "env" "read_action_data" (func $read (param i32 i32) (result i32))) (memory 1)
            (func (export "apply") (param i64 i64 i64) (drop (call $read (i32.const 8) (i32.const 8)))
              (local.set 0 (i64.load (i32.const 8)))
              (loop (br_if 0 (i32.eqz (i64.eqz (local.tee 0 (i64.sub (local.get 0) (i64.const 1)))))))))");
        node->seal();
    }

    /// It takes about so many microseconds at the usual rate.
    Json work(std::uint64_t micros, const Change& change = nullptr) {
        constexpr std::uint64_t fuel_of_a_round = 7;
        return packed("busy"_n, "work"_n, "busy"_n, to_bytes(Tariff{}.fuel_for(micros) / fuel_of_a_round, ++sent), 1,
                      change);
    }

    std::uint64_t billed() { return std::stoull(last["processed"]["receipt"]["cpu_usage_us"].text); }

    std::uint32_t sent = 0;
};

TEST(tariff, buys_the_most_fuel_that_the_cpu_pays_for) {
    for (const std::uint32_t scale : {1U, 333U, 1000U, 1'000'000U}) {
        for (const std::uint64_t cpu : {1U, 100U, 150'001U, ~0U}) {
            const Tariff tariff{scale};
            EXPECT_LE(tariff.cpu_for(tariff.fuel_for(cpu)), cpu);
            EXPECT_GT(tariff.cpu_for(tariff.fuel_for(cpu) + 1), cpu);
        }
    }
}

TEST_F(bills, follow_the_fuel_from_the_minimum_on_and_scale) {
    for (const auto [scale, expected] : {std::pair{1000U, 2000}, {2500U, 5000}, {0U, 100}}) {
        start_busy({.tariff = {scale}});
        ASSERT_EQ(send(work(1)), "");
        EXPECT_EQ(billed(), 100);
        ASSERT_EQ(send(work(2000)), "");
        EXPECT_NEAR(billed(), expected, expected / 50.0);
    }
}

TEST_F(bills, the_limits_of_a_transaction_and_of_the_chain_hold) {
    start_busy();
    const auto one_ms = [](Transaction& transaction) { transaction.max_cpu_usage_ms = 1; };
    EXPECT_EQ(send(work(900, one_ms)), "");
    EXPECT_EQ(send(work(1001, one_ms)), "tx_cpu_usage_exceeded");
    EXPECT_THAT(dump(last), HasSubstr("may use 1000 us"));
    EXPECT_EQ(send(work(1'000'000'000)), "tx_cpu_usage_exceeded");
}

TEST_F(bills, without_them_the_timeout_ends_a_transaction) {
    start_busy({.tariff = {0}, .timeout = std::chrono::seconds{1}});
    EXPECT_EQ(send(work(1'000'000'000)), "deadline_exception");
}

TEST_F(bills, a_deferred_transaction_is_billed_for_its_fuel_and_a_replay_agrees) {
    start_busy({.folder = folder / "data", .no_features = true});
    deploy_later();
    const PermissionLevel level{"later"_n, active_permission};
    const Blob rounds = to_bytes(Tariff{}.fuel_for(3000) / 7);
    const Blob action = to_bytes(Action{"busy"_n, "work"_n, {&level, 1}, rounds});
    ASSERT_EQ(send(packed("later"_n, "send"_n, "later"_n, serialize({.actions = {action, 1}}))), "") << dump(last);
    const std::string head = post("oribi/make_blocks")["head_block_num"].text;
    const Json block = post("chain/get_block", R"({"block_num_or_id":)" + head + "}");
    EXPECT_NEAR(std::stod(block["transactions"].items.at(0)["cpu_usage_us"].text), 3000, 30);
    stop();
    const test::ProgramResult replay = test::run_oribi({"replay", folder / "data", "--force-all-checks"});
    EXPECT_EQ(replay.status, 0) << replay;
}

TEST_F(bills, a_transaction_that_the_block_has_no_room_for_goes_into_the_next_and_a_replay_agrees) {
    start_busy({.folder = folder / "data", .tariff = {100'000}});
    ASSERT_EQ(send(work(1200)), "");
    const std::uint32_t first = std::stoul(last["processed"]["block_num"].text);
    ASSERT_EQ(send(work(1200)), "");
    EXPECT_EQ(std::stoul(last["processed"]["block_num"].text), first + 1);
    stop();
    const test::ProgramResult replay = test::run_oribi({"replay", folder / "data", "--force-all-checks"});
    EXPECT_EQ(replay.status, 0) << replay;
}

TEST_F(bills, a_frozen_chain_gives_the_same_blocks_in_every_engine_and_goes_on_after_a_restart) {
    std::set<Digest> heads;
    for (const Strategy strategy : {Strategy::interpreter, Strategy::baseline}) {
        stop();
        engine = Engine{{.strategy = strategy, .metered = true}};
        const ChainOptions options{.folder = folder / std::to_string(static_cast<int>(strategy)),
                                   .time = time_of(2'000'000'000),
                                   .is_frozen = true};
        sent = 0;
        start_busy(options);
        ASSERT_EQ(send(work(500)), "");
        post("oribi/advance_time", R"({"seconds":100})");
        start(options);
        ASSERT_EQ(send(work(300)), "");
        node->seal();
        heads.insert(node->head().id());
    }
    EXPECT_EQ(heads.size(), 1);
}

TEST_F(bills, a_tried_transaction_and_its_report_have_the_cost_of_each_action) {
    start();
    deploy();
    const Json trace = post("chain/compute_transaction", wrapped(transfer("1 SYS")))["processed"];
    const Json& first = trace["action_traces"].items.at(0)["cost"];
    EXPECT_EQ(first["ram_bytes"].text, "240");
    EXPECT_EQ(first["net_bytes"].text, "67");
    EXPECT_EQ(trace["cost"]["net_bytes"].text, trace["net_usage"].text);
    std::uint64_t fuel = Tariff::transaction_fuel;
    for (const Json& action : trace["action_traces"].items) fuel += std::stoull(action["cost"]["fuel"].text);
    EXPECT_EQ(trace["cost"]["fuel"].text, std::to_string(fuel));

    const Json report = post("oribi/get_report");
    EXPECT_EQ(dump(report["cost"]), dump(trace["cost"]));
    EXPECT_EQ(dump(report["actions"].items.at(0)["cost"]), dump(first));
    ASSERT_EQ(send(transfer("1 SYS")), "");
    EXPECT_EQ(last["processed"].find("cost"), nullptr);
}

TEST_F(bills, a_failed_check_has_a_backtrace_with_its_line_and_a_line_in_the_log) {
    start();
    open_shop();
    infos.clear();
    EXPECT_EQ(buy(1, 1), "eosio_assert_message_exception");
    EXPECT_THAT(infos, testing::ElementsAre(HasSubstr("(shop::buy) failed: eosio_assert_message_exception")));
    std::string places;
    for (const Json report = post("oribi/get_report"); const Json& frame : report["backtrace"].items)
        for (const Json& place : frame["source"].items)
            places += concat(place["function"].text, " ", place["file"].text, ":", place["line"].text, "\n");
    EXPECT_EQ(places, "check shop.c:18\ntake shop.c:23\napply shop.c:33\n");
}

}  // namespace
}  // namespace oribi::devnode
