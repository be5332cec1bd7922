// An input is a route of `oribi serve`, a zero byte, and a body. The reply is JSON, whatever they are.

#include "tests/fuzz/target.hpp"
#include "tools/devnode/routes.hpp"

namespace oribi::fuzz {
namespace {

constexpr std::pair<std::string_view, std::string_view> requests[] = {
    {"chain/get_info", ""},
    {"chain/get_block", R"({"block_num_or_id":2})"},
    {"chain/get_block_info", R"({"block_num":"3"})"},
    {"chain/get_block_header_state", R"({"block_num_or_id":3})"},
    {"chain/get_activated_protocol_features", R"({"lower_bound":1,"upper_bound":4,"reverse":true})"},
    {"chain/get_account", R"({"account_name":"eosio","expected_core_symbol":"4,SYS"})"},
    {"chain/get_abi", R"({"account_name":"eosio"})"},
    {"chain/get_raw_abi", R"({"account_name":"eosio"})"},
    {"chain/get_currency_stats", R"({"code":"eosio","symbol":"sys"})"},
    {"chain/get_table_rows",
     R"({"code":"eosio","scope":"1","table":"a","index_position":"2","key_type":"i128","lower_bound":"7"})"},
    {"chain/get_table_by_scope", R"({"code":"eosio","lower_bound":"a","limit":2})"},
    {"chain/get_required_keys",
     R"({"available_keys":["EOS6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5GDW5CV"],"transaction":{"actions":[{"account":"eosio",
        "name":"deleteauth","authorization":[{"actor":"eosio","permission":"active"}],"data":{"account":"a","permission":"b"}}]}})"},
    {"chain/send_read_only_transaction",
     R"({"transaction":{"signatures":[],"compression":0,"packed_trx":"0000000000000000000000000000010000000000ea30550000000000000030000000"}})"},
    {"chain/push_transaction",
     R"({"signatures":["SIG_K1_111111111111111111111111111111111111111111111111111111111111111116uk5ne"],"compression":"none",
        "transaction":{"expiration":"2030-01-01T00:00:00","actions":[{"account":"eosio","name":"a","data":"00"}]}})"},
    {"chain/get_accounts_by_authorizers",
     R"({"accounts":["eosio",{"actor":"eosio","permission":"active"}],"keys":[]})"},
    {"chain/get_scheduled_transactions", R"({"json":true,"lower_bound":"2030-01-01T00:00:00","limit":2})"},
    {"chain/get_producers", R"({"json":true,"lower_bound":"a"})"},
    {"producer/schedule_protocol_feature_activations", R"({"protocol_features_to_activate":["00"]})"},
    {"oribi/advance_time", R"({"to":"2040-01-01T00:00:00"})"},
    {"oribi/get_report", "{}"},
};

std::vector<Input> seeds() {
    std::vector<Input> inputs;
    for (const auto& [route, body] : requests)
        inputs.push_back(input_of(std::string{route} + '\0' + std::string{body}));
    return inputs;
}

void run(Bytes input) {
    static const Engine engine{{.strategy = Strategy::interpreter, .metered = true}};
    static devnode::DevChain node{engine, {.impersonates = true}, devnode::Use::serve};
    static const std::uint64_t start = node.mark();
    const std::string_view text{reinterpret_cast<const char*>(input.data()), input.size()};
    const std::size_t end = std::min(text.find('\0'), text.size());
    const api::Reply reply = devnode::Routes{node, engine}.answer(
        {"/v1/" + std::string{text.substr(0, end)}, text.substr(std::min(end + 1, text.size())), true});
    check(parse_json(reply.json).kind != Json::Kind::null);
    check(node.revert(start));
}

}  // namespace

constinit const Target request_target{"request", seeds, run};

}  // namespace oribi::fuzz
