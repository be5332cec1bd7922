// The routes that set up a test without a transaction.

#include "tests/tools/devnode/served.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;
using testing::HasSubstr;

struct setup : Served {
    /// Returns the error's text, or nothing.
    std::string row(const std::string& route, int id, const std::string& more = "") {
        post("oribi/" + route,
             concat(R"({"code":"shop","scope":"shop","table":"stock","primary_key":)", id, more, "}"));
        return status == 200 ? "" : dump(last);
    }

    std::string set_stock(int id, int count, const std::string& more = "") {
        return row("set_row", id, concat(R"(,"value":{"id":)", id, R"(,"count":)", count, "}", more));
    }

    static std::string keyed(const std::string& type, const std::string& key, int position = 2) {
        return concat(R"(,"secondary_keys":[{"index_position":)", position, R"(,"key_type":")", type, R"(","key":")",
                      key, "\"}]");
    }

    std::string rows(const std::string& more = "") {
        return dump(post("chain/get_table_rows",
                         R"({"code":"shop","scope":"shop","table":"stock","json":true)" + more + "}")["rows"]);
    }

    std::uint64_t ram_of(Name account) { return node->chain().state.account(account).ram_usage; }
};

TEST_F(setup, a_contract_sees_a_row_that_was_set_and_so_does_a_restarted_chain) {
    start({.folder = folder / "data"});
    open_shop();
    ASSERT_EQ(set_stock(7, 5), "");
    EXPECT_EQ(buy(7, 2), "");
    const Json mark = post("oribi/mark");
    ASSERT_EQ(row("erase_row", 7), "");
    EXPECT_EQ(rows(), "[]");
    post("oribi/revert", mark);
    const Digest before = hash();
    stop();
    EXPECT_EQ(integrity_hash(DevChain{engine, {.folder = folder / "data"}, Use::read}.chain()), before);
    start({.folder = folder / "data"});
    EXPECT_EQ(rows(), R"([{"id":7,"count":3}])");
}

TEST_F(setup, secondary_keys_are_set_kept_and_erased_with_their_row_and_ram_comes_back) {
    start();
    open_shop();
    ASSERT_EQ(create("alice"_n), "");
    const std::uint64_t shops = ram_of("shop"_n), alices = ram_of("alice"_n);
    ASSERT_EQ(set_stock(1, 10, keyed("i64", "9", 3)), "");
    EXPECT_EQ(ram_of("shop"_n), shops + 2 * 112 + 128 + 128);
    ASSERT_EQ(set_stock(2, 20, keyed("i64", "4", 3)), "");
    ASSERT_EQ(set_stock(1, 11, R"(,"payer":"alice")"), "");
    EXPECT_EQ(ram_of("alice"_n), alices + 128 + 128);
    const std::string by_key = R"(,"index_position":3,"key_type":"i64")";
    EXPECT_EQ(rows(by_key), R"([{"id":2,"count":20},{"id":1,"count":11}])");
    ASSERT_EQ(set_stock(1, 11, keyed("i64", "3", 3)), "");
    EXPECT_EQ(rows(by_key), R"([{"id":1,"count":11},{"id":2,"count":20}])");
    for (const int id : {1, 2}) ASSERT_EQ(row("erase_row", id), "");
    EXPECT_EQ(node->chain().state.tables.table_count(), 0);
    EXPECT_EQ(ram_of("shop"_n), shops);
    EXPECT_EQ(ram_of("alice"_n), alices);
}

TEST_F(setup, a_bad_request_names_its_cause_and_changes_nothing) {
    start();
    open_shop();
    ASSERT_EQ(set_stock(1, 1, keyed("i64", "1")), "");
    const Digest before = hash();
    EXPECT_THAT(set_stock(2, 1), HasSubstr("position 2 needs a key"));
    EXPECT_THAT(set_stock(2, 1, keyed("i128", "1")), HasSubstr("another type"));
    EXPECT_THAT(set_stock(2, 1, keyed("float64", "nan", 3)), HasSubstr("NaN"));
    EXPECT_THAT(set_stock(2, 1, keyed("i64", "1", 1)), HasSubstr("from 2 to 17"));
    EXPECT_THAT(set_stock(1, 1, R"(,"payer":"nobody")"), HasSubstr("no account nobody"));
    EXPECT_THAT(row("set_row", 1, R"(,"value":{"id":1,"count":1,"cuont":2})"), HasSubstr("cuont is no field"));
    EXPECT_THAT(row("set_row", 1), HasSubstr("has no value"));
    EXPECT_THAT(row("erase_row", 2), HasSubstr("no such row"));
    EXPECT_NE(error_of("oribi/set_code", R"({"account":"shop","code":"0061736d"})"), "");
    EXPECT_NE(error_of("oribi/set_key", R"({"account":"shop","key":"EOS1"})"), "");
    EXPECT_EQ(hash(), before);
}

TEST_F(setup, a_key_or_impersonation_opens_one_account_until_a_revert) {
    start({.folder = folder / "data"});
    deploy();
    const std::string set_key = R"({"account":"alice","key":")";
    Blob opposite = to_bytes(development_key());
    opposite.at(1) ^= std::byte{1};
    post("oribi/set_key", set_key + abi::as("public_key", from_bytes<PublicKey>(opposite)).text + "\"}");
    ASSERT_EQ(status, 200) << dump(last);
    EXPECT_EQ(send(transfer("1 SYS")), "unsatisfied_authorization");

    const Json mark = post("oribi/mark");
    EXPECT_EQ(dump(post("oribi/impersonate", R"({"account":"alice"})")), R"({"impersonated":["alice"]})");
    EXPECT_EQ(send(transfer("1 SYS", 0)), "");
    EXPECT_EQ(send(transfer("2 SYS")), "");
    EXPECT_EQ(send(packed("token"_n, "transfer"_n, "bob"_n, to_bob("1 SYS"), 0)), "unsatisfied_authorization");
    post("oribi/revert", mark);
    EXPECT_EQ(send(transfer("1 SYS", 0)), "unsatisfied_authorization");

    post("oribi/impersonate", R"({"account":"alice"})");
    start({.folder = folder / "data"});
    EXPECT_EQ(send(transfer("3 SYS", 0)), "");
    post("oribi/impersonate", R"({"account":"alice","enabled":false})");
    EXPECT_EQ(send(transfer("4 SYS", 0)), "unsatisfied_authorization");
    post("oribi/set_key", set_key + abi::as("public_key", development_key()).text + "\"}");
    EXPECT_EQ(send(transfer("4 SYS")), "");
}

}  // namespace
}  // namespace oribi::devnode
