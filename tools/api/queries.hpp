#pragma once

// The routes of `/v1/chain`. Each takes nodeos's request and writes its reply. They throw `antelope::Error`, or
// `std::invalid_argument` for a request of the wrong form.

#include "tools/abi/abi_cache.hpp"
#include "tools/abi/chain_json.hpp"
#include "tools/api/node.hpp"
#include "tools/api/request.hpp"

namespace oribi::api {

/// One request, and what answering it takes.
struct Query {
    Node& node;
    chain::ChainView& view;
    abi::AbiCache& abis;
    const Json& body;
    JsonWriter& out;

    [[nodiscard]] const chain::State& state() const noexcept { return view.state(); }
    [[nodiscard]] Fields fields() const { return Fields{body}; }
    /// The result lasts until the next call.
    [[nodiscard]] const abi::Abi& abi_of(antelope::Name account) const { return abis.of(state(), account); }
    /// Fails as a node does if there is no such account.
    [[nodiscard]] const chain::Account& account(antelope::Name name) const;
};

/// Ends a listing at the request's `limit` and `time_limit_ms`, and at the server's own.
class PageLimit {
public:
    static constexpr std::uint32_t most_rows = 1000;
    static constexpr std::chrono::milliseconds most_time{250};
    static constexpr std::size_t most_bytes = 32 << 20;

    PageLimit(const Query& query, std::uint32_t usual_rows);

    /// Whether there is room for another row, which it then counts. The first has room if the limit allows any.
    [[nodiscard]] bool take();

private:
    const JsonWriter& out_;
    std::uint32_t rows_left_;
    bool is_first_ = true;
    std::chrono::steady_clock::time_point deadline_;
};

// block_queries.cpp
void get_info(const Query& query);
void get_block(const Query& query);
void get_raw_block(const Query& query);
void get_block_info(const Query& query);
void get_block_header(const Query& query);
void get_block_header_state(const Query& query);

// consensus_queries.cpp
void get_activated_protocol_features(const Query& query);
void get_consensus_parameters(const Query& query);
void get_producer_schedule(const Query& query);
void get_producers(const Query& query);
void get_finalizer_info(const Query& query);
/// Adds the members that describe a protocol feature after its digest.
void add_feature_description(JsonWriter& out, const antelope::FeatureInfo& feature);

// account_queries.cpp
void get_account(const Query& query);
void get_accounts_by_authorizers(const Query& query);
void get_abi(const Query& query);
void get_raw_abi(const Query& query);
void get_code(const Query& query);
void get_code_hash(const Query& query);
void get_raw_code_and_abi(const Query& query);

// table_queries.cpp
void get_table_rows(const Query& query);
void get_table_by_scope(const Query& query);
void get_currency_balance(const Query& query);
void get_currency_stats(const Query& query);

// transaction_queries.cpp
void get_required_keys(const Query& query);
void get_transaction_id(const Query& query);
void get_transaction_status(const Query& query);
void get_scheduled_transactions(const Query& query);
void push_transaction(const Query& query);
void push_transactions(const Query& query);
void send_transaction(const Query& query);
void send_transaction2(const Query& query);
void compute_transaction(const Query& query);
void send_read_only_transaction(const Query& query);

}  // namespace oribi::api
