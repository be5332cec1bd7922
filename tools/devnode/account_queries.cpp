#include "tools/abi/abi_def.hpp"
#include "tools/chain/execution/authorization.hpp"
#include "tools/devnode/queries.hpp"

#include <openssl/evp.h>

namespace oribi::node {
namespace {

using namespace chain;

/// An amount and a symbol, whose low byte is the precision.
using Asset = std::pair<std::int64_t, std::uint64_t>;

const Account& account_of(const Query& query) {
    return query.state().account(query.name("account_name"), ErrorCode::account_query_exception);
}

Json code_hash(const Account& account) { return json_of(account.code ? account.code->hash : Digest{}); }

Json base64(Bytes bytes) {
    std::string text((bytes.size() + 2) / 3 * 4, '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                    static_cast<int>(bytes.size()));
    return Json::string(std::move(text));
}

std::optional<Bytes> find_row(State& state, const TableName& name, std::uint64_t primary) {
    const TableHandle table = state.tables.find_table(name);
    const RowHandle row =
        table == TableHandle::none ? RowHandle::none : state.tables.find(table, Index::primary, primary);
    return row == RowHandle::none ? std::nullopt : std::optional{Tables::row(row).value};
}

/// The rows of a token's table, each of which starts with an asset.
std::vector<Bytes> token_rows(const Query& query, Name scope, Name table) {
    const Name code = query.name("code");
    (void)query.state().account(code, ErrorCode::account_query_exception);
    require(query.abis.of(code).tables.contains(to_string(table)), ErrorCode::contract_table_query_exception,
            "the ABI of ", code, " has no table ", table);
    std::vector<Bytes> rows;
    if (const TableHandle found = query.state().tables.find_table({code, scope, table}); found != TableHandle::none)
        query.state().tables.for_each_row(found, Index::primary, [&](const Row& row) { rows.push_back(row.value); });
    return rows;
}

/// In any case of letters.
std::uint64_t symbol_code_of(const Query& query) {
    Json code = query.request["symbol"];
    for (char& letter : code.text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    return from_bytes<std::uint64_t>(encoded(code, "symbol_code", "symbol"));
}

/// The system contract's market for RAM quotes in the core token.
std::optional<std::uint64_t> core_symbol(const Query& query) {
    if (query.request["expected_core_symbol"].kind != Json::Kind::null)
        return member<std::uint64_t>(query.request, "expected_core_symbol", "symbol");
    constexpr std::size_t quote_offset = 2 * sizeof(Asset) + sizeof(double);
    const auto ram_core = from_bytes<std::uint64_t>(encoded(Json::string("4,RAMCORE"), "symbol", ""));
    const std::optional<Bytes> market =
        find_row(query.state(), {system_account, system_account, "rammarket"_n}, ram_core);
    if (!market || market->size() < quote_offset + sizeof(Asset)) return std::nullopt;
    return from_bytes<Asset>(market->subspan(quote_offset)).second;
}

Json quota_json(const std::optional<Quota>& quota, BlockSlot last_used) {
    const auto amount = [&](std::uint64_t Quota::* part) { return quota ? json_of(*quota.*part) : Json::number(-1); };
    return object_of({{"used", amount(&Quota::used)},
                      {"available", amount(&Quota::available)},
                      {"max", amount(&Quota::allowed)},
                      {"last_usage_update_time", slot_json(last_used)},
                      {"current_used", amount(&Quota::used_now)}});
}

Json links_to(const State& state, PermissionLevel level) {
    Json list = Json::array();
    for (auto entry = state.links.lower_bound({level.actor});
         entry != state.links.end() && entry->first.account == level.actor; ++entry) {
        if (entry->second->permission != level.permission) continue;
        Json& link = list.items.emplace_back(object_of({{"account", json_of(entry->first.code)}}));
        if (entry->first.action != Name{}) link.add("action", json_of(entry->first.action));
    }
    return list;
}

Json permissions_of(const State& state, Name account) {
    std::vector<const Permission*> found;
    for (const auto& [level, permission] : state.permissions())
        if (level.actor == account) found.push_back(permission.get());
    std::ranges::sort(found, {}, &Permission::level);
    return array_of(found, [&](const Permission* permission) {
        return object_of({{"perm_name", json_of(permission->level.permission)},
                          {"parent", json_of(permission->parent_name())},
                          {"required_auth", json_of(permission->authority)},
                          {"linked_actions", links_to(state, permission->level)}});
    });
}

}  // namespace

Json get_account(const Query& query) {
    State& state = query.state();
    const Account& account = account_of(query);
    const Header& head = query.producer.chain().head.header();
    const auto system_row = [&](Name scope, Name table) {
        const std::optional<Bytes> row =
            find_row(state, {system_account, scope, table}, static_cast<std::uint64_t>(account.name));
        return row ? query.abis.of(system_account).decode(&abi::Abi::tables, table, *row) : Json{};
    };
    Json json = Json::object();
    json.add("account_name", json_of(account.name))
        .add("head_block_num", json_of(head.number()))
        .add("head_block_time", slot_json(head.slot))
        .add("privileged", json_of(account.privileged))
        .add("last_code_update", as("time_point", account.last_code_update))
        .add("created", slot_json(account.created));
    if (const std::optional<std::uint64_t> symbol = core_symbol(query)) {
        const std::optional<Bytes> row = find_row(state, {"eosio.token"_n, account.name, "accounts"_n}, *symbol >> 8);
        if (row && row->size() >= sizeof(Asset) && from_bytes<Asset>(*row).second == *symbol)
            json.add("core_liquid_balance", as("asset", from_bytes<Asset>(*row)));
    }
    json.add("ram_quota", json_of(account.limits.ram_bytes))
        .add("net_weight", json_of(account.limits.net_weight))
        .add("cpu_weight", json_of(account.limits.cpu_weight))
        .add("net_limit", quota_json(net_quota(state, account, head.slot), account.net_usage.ordinal))
        .add("cpu_limit", quota_json(cpu_quota(state, account, head.slot), account.cpu_usage.ordinal))
        .add("ram_usage", json_of(account.ram_usage))
        .add("permissions", permissions_of(state, account.name))
        .add("total_resources", system_row(account.name, "userres"_n))
        .add("self_delegated_bandwidth", system_row(account.name, "delband"_n))
        .add("refund_request", system_row(account.name, "refunds"_n))
        .add("voter_info", system_row(system_account, "voters"_n))
        .add("rex_info", system_row(system_account, "rexbal"_n))
        .add("subjective_cpu_bill_limit", quota_json(Quota{}, 0))
        .add("eosio_any_linked_actions", links_to(state, {account.name, any_permission}));
    return json;
}

Json get_abi(const Query& query) {
    const Account& account = account_of(query);
    Json json = object_of({{"account_name", json_of(account.name)}});
    try {
        if (!account.abi.empty()) json.add("abi", abi::abi_def_json(account.abi));
    } catch (const std::invalid_argument& error) {
        fail(ErrorCode::account_query_exception, "the ABI of ", account.name, " cannot be read: ", error.what());
    }
    return json;
}

Json get_raw_abi(const Query& query) {
    const Account& account = account_of(query);
    const Digest hash = sha256(account.abi);
    Json json = object_of(
        {{"account_name", json_of(account.name)}, {"code_hash", code_hash(account)}, {"abi_hash", json_of(hash)}});
    if (member<Digest>(query.request, "abi_hash", "checksum256") != hash) json.add("abi", base64(account.abi));
    return json;
}

Json get_code_hash(const Query& query) {
    const Account& account = account_of(query);
    return object_of({{"account_name", json_of(account.name)}, {"code_hash", code_hash(account)}});
}

Json get_raw_code_and_abi(const Query& query) {
    const Account& account = account_of(query);
    return object_of({{"account_name", json_of(account.name)},
                      {"wasm", base64(account.code ? Bytes{account.code->wasm} : Bytes{})},
                      {"abi", base64(account.abi)}});
}

Json get_required_keys(const Query& query) {
    Credentials available;
    for (const Json& key : query.request["available_keys"].items)
        available.keys.push_back(from_bytes<PublicKey>(encoded(key, "public_key", "an available key")));
    std::ranges::sort(available.keys);
    Blob packed;
    try {
        packed = transaction_from(query.request["transaction"], query.abis);
    } catch (const std::invalid_argument& error) {
        fail(ErrorCode::transaction_type_exception, error.what());
    }
    const Transaction transaction = parse_transaction(packed);
    available.delay = transaction.delay_sec * one_second;
    Authorization authorization{query.state()};
    for (const Action& action : transaction.actions)
        for (const PermissionLevel level : action.authorization) authorization.note(level);
    const std::vector<PublicKey> keys =
        query.producer.impersonates() ? std::vector<PublicKey>{} : authorization.required_keys(available);
    return object_of({{"required_keys", array_of(keys, [](const PublicKey& key) { return json_of(key); })}});
}

Json get_currency_balance(const Query& query) {
    const bool wants_one = query.request["symbol"].kind != Json::Kind::null;
    const std::uint64_t wanted = wants_one ? symbol_code_of(query) : 0;
    Json list = Json::array();
    for (const Bytes row : token_rows(query, query.name("account"), "accounts"_n))
        if (const auto balance = from_bytes<Asset>(row); !wants_one || balance.second >> 8 == wanted)
            list.items.push_back(as("asset", balance));
    return list;
}

Json get_currency_stats(const Query& query) {
    struct Stats {
        Asset supply;
        Asset max_supply;
        Name issuer;
    };
    Json json = Json::object();
    for (const Bytes row : token_rows(query, Name{symbol_code_of(query)}, "stat"_n)) {
        const auto [supply, max_supply, issuer] = from_bytes<Stats>(row);
        json.add(as("symbol_code", supply.second >> 8).text, object_of({{"supply", as("asset", supply)},
                                                                        {"max_supply", as("asset", max_supply)},
                                                                        {"issuer", json_of(issuer)}}));
    }
    return json;
}

}  // namespace oribi::node
