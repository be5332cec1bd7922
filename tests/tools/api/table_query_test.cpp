#include "tools/abi/abi_def.hpp"
#include "tools/api/chain_api.hpp"
#include "tools/chain/execution/native_actions.hpp"

#include <gmock/gmock.h>

#include <bit>

namespace oribi::api {
namespace {

using namespace chain;

/// A table is read from the chain alone.
struct NoNode final : Node {
    Blob block(std::uint32_t /*number*/) override { std::abort(); }
    [[nodiscard]] std::uint32_t earliest_block() const override { std::abort(); }
    [[nodiscard]] BlockStamp irreversible() const override { std::abort(); }
    [[nodiscard]] BlockStamp best_known() const override { std::abort(); }
    [[nodiscard]] const TransactionTracker& transactions() const override { std::abort(); }
    void submit(const PackedTransaction& /*transaction*/, Purpose /*purpose*/, ChainView& /*view*/,
                const std::function<void(const Execution&)>& /*report*/) override {
        std::abort();
    }
};

/// The table `t` has the rows 1, 2 and 3, each holding its key. Every secondary index orders them 3, 2, 1.
struct table_query : testing::Test {
    table_query() {
        state.index_for_queries();
        state.create_account("c"_n, 0);
        set_row_type("uint8");
        for (std::uint8_t row = 1; row <= 3; ++row) {
            const std::uint64_t rank = 4 - row;
            const double real = 2.0 - row;
            put("t"_n, Index::primary, row, to_bytes(row));
            put(index(0), Index::idx64, row, to_bytes(rank));
            put(index(1), Index::idx128, row, to_bytes(Uint128{rank} << 64));
            put(index(2), Index::idx256, row, to_bytes(Uint128{rank} << 120, Uint128{}));
            put(index(3), Index::idx_double, row, to_bytes(std::bit_cast<std::uint64_t>(real)));
            put(index(4), Index::idx_long_double, row, to_bytes(std::bit_cast<Uint128>(static_cast<__float128>(real))));
        }
    }

    static Name index(std::uint64_t number) { return Name{static_cast<std::uint64_t>("t"_n) | number}; }

    void put(Name table, Index kind, std::uint64_t primary, const Blob& value, Name scope = "11"_n) {
        const TableName name{"c"_n, scope, table};
        if (state.tables.find_table(name) == TableHandle::none) state.tables.create_table(name, "p"_n);
        state.tables.insert(state.tables.find_table(name), kind, {primary, "p"_n, value});
    }

    void set_row_type(const std::string& type) {
        (void)change_abi(
            state, state.account("c"_n),
            abi::abi_def_bytes(R"({"version":"eosio::abi/1.2","tables":[{"name":"t","index_type":"i64","type":")" +
                               type + R"("}]})"));
    }

    Json ask(const std::string& route, const Json& request) {
        return parse_json(routes.answer(*find_route("/v1/chain/" + route), dump(request)).json);
    }

    /// The rows and the next key, or the name of the error. `fields` are relaxed JSON, and replace the usual ones.
    std::string rows(const std::string& fields) {
        Json request = parse_relaxed_json("{" + fields + "}");
        for (const auto& [key, text] : {std::pair{"code", "c"}, {"scope", " 11"}, {"table", "t"}, {"json", "true"}})
            if (request.find(key) == nullptr) request.add(key, Json::string(text));
        const Json reply = ask("get_table_rows", request);
        EXPECT_EQ(reply["more"].text == "true", !reply["next_key"].text.empty());
        return reply.find("rows") != nullptr ? dump(reply["rows"]) + reply["next_key"].text
                                             : reply["error"]["name"].text;
    }

    ChainState chain;
    State& state = chain.state;
    NoNode node;
    Engine engine{{.strategy = Strategy::interpreter}};
    ChainApi routes{node, chain, engine};
};

TEST_F(table_query, bounds_are_inclusive_in_both_directions) {
    EXPECT_EQ(rows("limit:-1"), "[1,2,3]");
    EXPECT_EQ(rows("limit:2"), "[1,2]3");
    EXPECT_EQ(rows("lower_bound:2"), "[2,3]");
    EXPECT_EQ(rows("upper_bound:2 reverse:true"), "[2,1]");
    EXPECT_EQ(rows("lower_bound:2 reverse:true limit:1"), "[3]2");
    EXPECT_EQ(rows("lower_bound:3 upper_bound:1"), "[]");
    EXPECT_EQ(rows("lower_bound:4 reverse:true"), "[]");
    EXPECT_EQ(rows("key_type:name upper_bound:1"), "[1,2,3]");
    EXPECT_EQ(rows("scope:11"), "[]");
    EXPECT_EQ(rows("json:false show_payer:true upper_bound:1"), R"([{"data":"01","payer":"p"}])");
}

TEST_F(table_query, the_next_key_of_every_index_is_a_bound) {
    const std::pair<std::string, std::string> cases[] = {
        {"index_position:secondary key_type:i64", "2"},
        {"index_position:3 key_type:i128", "36893488147419103232"},
        {"index_position:fourth key_type:sha256", "02" + std::string(62, '0')},
        {"index_position:4 key_type:i256 encode_type:hex", "02" + std::string(62, '0')},
        {"index_position:4 key_type:i256", "0x02" + std::string(62, '0')},
        {"index_position:4 key_type:ripemd160", "02" + std::string(38, '0')},
        {"index_position:fifth key_type:float64", "0.00000000000000000"},
        {"index_position:6 key_type:float128", "0.00000000000000000"}};
    for (const auto& [which, key] : cases) {
        EXPECT_EQ(rows(which + " limit:1"), "[3]" + key);
        EXPECT_EQ(rows(concat(which, " lower_bound:'", key, "'")), "[2,1]") << which;
        EXPECT_EQ(rows(concat(which, " reverse:true upper_bound:'", key, "'")), "[2,3]") << which;
    }
    EXPECT_EQ(rows("index_position:2 key_type:i128 reverse:true"), "[]");
}

TEST_F(table_query, a_bad_request_has_the_error_of_a_node) {
    for (const char* fields :
         {"table:u", "index_position:x", "index_position:2", "index_position:5 key_type:float64 lower_bound:nan"})
        EXPECT_EQ(rows(fields), "contract_table_query_exception") << fields;
    EXPECT_EQ(rows("code:d"), "account_query_exception");
    EXPECT_EQ(rows("scope:'a b'"), "chain_type_exception");
    EXPECT_EQ(rows("lower_bound:'0x00'"), "chain_type_exception");
    EXPECT_EQ(rows("key_type:name lower_bound:A"), "name_type_exception");
    EXPECT_EQ(rows("limit:many"), "invalid_http_request");
    EXPECT_EQ(rows("index_position:4 key_type:i256 lower_bound:1.5"), "std_exception");
    set_row_type("uint16");
    EXPECT_EQ(rows(""), "unpack_exception");
}

TEST_F(table_query, scopes_are_listed_in_order) {
    put("t"_n, Index::primary, 0, {}, "b"_n);
    put("t"_n, Index::primary, 0, {}, "a"_n);
    const auto scopes = [&](std::string_view request) {
        return dump(ask("get_table_by_scope", parse_relaxed_json(request)));
    };
    EXPECT_EQ(scopes("{code:c lower_bound:a limit:1}"),
              R"({"rows":[{"code":"c","scope":"a","table":"t","payer":"p","count":1}],"more":"b"})");
    EXPECT_EQ(scopes("{code:c table:t upper_bound:' 11' reverse:true}"),
              R"({"rows":[{"code":"c","scope":"11","table":"t","payer":"p","count":6}],"more":""})");
}

TEST_F(table_query, a_page_has_at_most_a_thousand_rows) {
    for (std::uint64_t key = 4; key < 1500; ++key) put("t"_n, Index::primary, key, to_bytes(std::uint8_t{}));
    EXPECT_THAT(rows("limit:-1"), testing::EndsWith("]1001"));
}

}  // namespace
}  // namespace oribi::api
