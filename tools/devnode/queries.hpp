#pragma once

// The routes of `/v1/chain` that only read. Each takes nodeos's request and gives its reply. They throw
// `antelope::Error`, or `std::invalid_argument` for a request of the wrong form.

#include "tools/devnode/chain_json.hpp"

namespace oribi::node {

struct Query {
    Producer& producer;
    Abis& abis;
    const Json& request;

    [[nodiscard]] chain::State& state() const noexcept { return producer.chain().state; }
    [[nodiscard]] antelope::Name name(std::string_view key) const {
        return member<antelope::Name>(request, key, "name");
    }
};

// block_queries.cpp
[[nodiscard]] Json get_info(const Query& query);
[[nodiscard]] Json get_block(const Query& query);
[[nodiscard]] Json get_block_info(const Query& query);
[[nodiscard]] Json get_block_header_state(const Query& query);
[[nodiscard]] Json get_activated_protocol_features(const Query& query);

// account_queries.cpp
[[nodiscard]] Json get_account(const Query& query);
[[nodiscard]] Json get_abi(const Query& query);
[[nodiscard]] Json get_raw_abi(const Query& query);
[[nodiscard]] Json get_code_hash(const Query& query);
[[nodiscard]] Json get_raw_code_and_abi(const Query& query);
[[nodiscard]] Json get_required_keys(const Query& query);
[[nodiscard]] Json get_currency_balance(const Query& query);
[[nodiscard]] Json get_currency_stats(const Query& query);

}  // namespace oribi::node
