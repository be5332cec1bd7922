#include "tools/api/chain_api.hpp"

namespace oribi::api {
namespace {

using namespace chain;

/// A node answers alike whether or not it takes the block. Oribi's nodes get blocks only from peers or make their own.
void push_block(const Query& query) {
    (void)query.fields();
    query.out.object([] {});
}

constexpr Route routes[] = {
    {"/v1/chain/get_info", get_info, Takes::nothing},
    {"/v1/chain/get_block", get_block},
    {"/v1/chain/get_raw_block", get_raw_block},
    {"/v1/chain/get_block_info", get_block_info},
    {"/v1/chain/get_block_header", get_block_header},
    {"/v1/chain/get_block_header_state", get_block_header_state},
    {"/v1/chain/get_activated_protocol_features", get_activated_protocol_features, Takes::anything},
    {"/v1/chain/get_consensus_parameters", get_consensus_parameters, Takes::nothing},
    {"/v1/chain/get_producer_schedule", get_producer_schedule, Takes::nothing},
    {"/v1/chain/get_producers", get_producers},
    {"/v1/chain/get_finalizer_info", get_finalizer_info, Takes::nothing},
    {"/v1/chain/get_account", get_account},
    {"/v1/chain/get_accounts_by_authorizers", get_accounts_by_authorizers},
    {"/v1/chain/get_abi", get_abi},
    {"/v1/chain/get_raw_abi", get_raw_abi},
    {"/v1/chain/get_code", get_code},
    {"/v1/chain/get_code_hash", get_code_hash},
    {"/v1/chain/get_raw_code_and_abi", get_raw_code_and_abi},
    {"/v1/chain/get_table_rows", get_table_rows},
    {"/v1/chain/get_table_by_scope", get_table_by_scope},
    {"/v1/chain/get_currency_balance", get_currency_balance},
    {"/v1/chain/get_currency_stats", get_currency_stats},
    {"/v1/chain/get_required_keys", get_required_keys},
    {"/v1/chain/get_transaction_id", get_transaction_id},
    {"/v1/chain/get_transaction_status", get_transaction_status},
    {"/v1/chain/get_scheduled_transactions", get_scheduled_transactions},
    {"/v1/chain/send_read_only_transaction", send_read_only_transaction},
    {"/v1/chain/compute_transaction", compute_transaction, Takes::parameters, 200, true},
    {"/v1/chain/push_transaction", push_transaction, Takes::parameters, 202, true},
    {"/v1/chain/push_transactions", push_transactions, Takes::parameters, 202, true},
    {"/v1/chain/send_transaction", send_transaction, Takes::parameters, 202, true},
    {"/v1/chain/send_transaction2", send_transaction2, Takes::parameters, 202, true},
    {"/v1/chain/push_block", push_block, Takes::parameters, 202},
};

}  // namespace

const Account& Query::account(Name name) const {
    const Account* const found = state().find_account(name);
    require(found != nullptr, ErrorCode::account_query_exception, "unknown key (eosio::chain::name): ", name,
            "; there is no such account");
    return *found;
}

PageLimit::PageLimit(const Query& query, std::uint32_t usual_rows)
    : out_{query.out}, rows_left_{std::min(query.fields().number("limit", usual_rows), most_rows)} {
    const Fields fields = query.fields();
    const std::chrono::milliseconds asked{fields.has("time_limit_ms") ? fields.number<std::uint32_t>("time_limit_ms")
                                                                      : most_time.count()};
    deadline_ = std::chrono::steady_clock::now() + std::min(asked, most_time);
}

bool PageLimit::take() {
    if (rows_left_ == 0) return false;
    --rows_left_;
    return std::exchange(is_first_, false) ||
           (out_.text.size() < most_bytes && std::chrono::steady_clock::now() < deadline_);
}

std::span<const Route> chain_routes() { return routes; }

const Route* find_route(std::string_view path) {
    const auto* const found = std::ranges::find(routes, path, &Route::path);
    return found == std::end(routes) ? nullptr : found;
}

Reply ChainApi::answer(const Route& route, std::string_view body) try {
    JsonWriter out{JsonWriter::Dialect::nodeos};
    route.answer({node_, view_, abis_, parse_request(body, route.takes), out});
    return {route.status, std::move(out.text)};
} catch (const std::exception&) {
    return reply_to_exception();
}

Reply supported_apis(std::span<const std::string_view> more) {
    std::vector<std::string_view> paths{more.begin(), more.end()};
    for (const Route& route : routes) paths.push_back(route.path);
    std::ranges::sort(paths);
    return {200, json_object([&](JsonWriter& out) { out.key("apis").list(paths); })};
}

Reply unknown_endpoint() { return {404, refusal_json(404, "Not Found", "Unknown Endpoint")}; }

}  // namespace oribi::api
