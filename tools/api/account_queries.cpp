#include "support/text.hpp"
#include "tools/abi/abi_def.hpp"
#include "tools/abi/key_text.hpp"
#include "tools/api/consensus_json.hpp"
#include "tools/api/queries.hpp"
#include "tools/api/table_walk.hpp"

#include <ranges>
#include <set>

namespace oribi::api {
namespace {

using namespace chain;

const Account& named_account(const Query& query) { return query.account(query.fields().name("account_name")); }

Digest code_hash(const Account& account) { return account.code ? account.code->hash : Digest{}; }
Bytes code_of(const Account& account) { return account.code ? Bytes{account.code->wasm} : Bytes{}; }

/// The system contract's market for RAM quotes in the core token.
std::uint64_t core_symbol(const Query& query) {
    if (query.fields().has("expected_core_symbol"))
        return query.fields().value<std::uint64_t>("expected_core_symbol", "symbol");
    constexpr std::size_t quote_offset = 2 * sizeof(Asset) + sizeof(double);
    const auto ram_core = from_bytes<std::uint64_t>(abi::encode_builtin("symbol", "4,RAMCORE").value());
    const std::optional<Row> market =
        query.view.tables.find_row({system_account, system_account, "rammarket"_n}, ram_core);
    return market && market->value.size() >= quote_offset + sizeof(Asset)
               ? from_bytes<Asset>(market->value.subspan(quote_offset)).symbol
               : 0;
}

void write_quota(JsonWriter& out, const std::optional<Quota>& quota, BlockSlot last_used) {
    const auto add = [&](std::string_view key, std::uint64_t Quota::* part) {
        quota ? out.add(key, *quota.*part) : out.add(key, -1);
    };
    out.object([&] {
        add("used", &Quota::used);
        add("available", &Quota::available);
        add("max", &Quota::allowed);
        out.add("last_usage_update_time", abi::slot_json(last_used));
        add("current_used", &Quota::used_now);
    });
}

/// An account's links by the permission that they lead to, each in the order in which they were made.
class Links {
public:
    Links(const State& state, Name account) {
        for (auto entry = state.links.lower_bound({account});
             entry != state.links.end() && entry->first.account == account; ++entry)
            by_permission_[entry->second->permission][entry->second->ordinal] = entry->first;
    }

    void write(JsonWriter& out, Name permission) {
        out.objects(by_permission_[permission] | std::views::values, [&](const LinkKey& key) {
            out.add("account", key.code);
            if (key.action != Name{}) out.add("action", key.action);
        });
    }

private:
    std::map<Name, std::map<Ordinal, LinkKey>> by_permission_;
};

/// Adds what the system contract keeps of an account.
void add_system_rows(const Query& query, Name account) {
    const auto add = [&](std::string_view key, Name scope, Name table, const std::string& type) {
        const bool has_abi = !query.account(system_account).abi.bytes().empty();
        const std::optional<Row> row =
            query.view.tables.find_row({system_account, scope, table}, static_cast<std::uint64_t>(account));
        row&& has_abi ? write_row(query.out.key(key), usable_abi(query.abi_of(system_account)), type, row->value)
                      : void(query.out.add(key, nullptr));
    };
    add("total_resources", account, "userres"_n, "user_resources");
    add("self_delegated_bandwidth", account, "delband"_n, "delegated_bandwidth");
    add("refund_request", account, "refunds"_n, "refund_request");
    add("voter_info", system_account, "voters"_n, "voter_info");
    add("rex_info", system_account, "rexbal"_n, "rex_balance");
}

void add_abi(JsonWriter& out, const Account& account) try {
    if (!account.abi.bytes().empty()) out.add("abi", abi::abi_def_json(account.abi.bytes()));
} catch (const std::invalid_argument& error) {
    fail(ErrorCode::account_query_exception, "the ABI of ", account.name, " cannot be read: ", error.what());
}

/// A permission whose authority has an entry that a request asked for.
struct Authorized {
    const Permission* permission;
    std::uint16_t weight;
    PermissionLevel by_account{};
    const PublicKey* by_key = nullptr;

    /// A node indexes the permissions of the genesis as they were made, and then those that each block changes, by
    /// name.
    [[nodiscard]] auto order(Time genesis) const {
        const Time changed = permission->last_updated;
        return std::tuple{by_account, weight, changed, changed == genesis ? permission->ordinal : 0, permission->level};
    }
};

/// An authorizer is a name, or an object with an actor and a permission. Without a permission it stands for all.
std::set<PermissionLevel> authorizers_in(std::span<const Json> list) {
    std::set<PermissionLevel> levels;
    for (const Json& entry : list) {
        if (entry.kind == Json::Kind::string) {
            levels.insert({from_bytes<Name>(encoded(entry, "name", "an account"))});
            continue;
        }
        const Fields fields{entry};
        fields.allow_only({"actor", "permission"});
        if (!fields.has("actor")) throw std::invalid_argument{"an authorizer has no actor"};
        levels.insert({fields.name("actor"), fields.name("permission")});
    }
    return levels;
}

}  // namespace

void get_account(const Query& query) {
    const State& state = query.state();
    const std::uint64_t symbol = core_symbol(query);
    const Account& account = named_account(query);
    const Header& head = query.view.head().header();
    const ResourceLimits& limits = account.latest_limits();
    const auto last_used = [&](const Accumulator& usage) {
        return usage.ordinal != 0 ? usage.ordinal : account.created;
    };
    Links links{state, account.name};
    JsonWriter& out = query.out;
    out.object([&] {
        out.add("account_name", account.name)
            .add("head_block_num", head.number())
            .add("head_block_time", abi::slot_json(head.slot));
        out.add("privileged", account.privileged).add("last_code_update", abi::time_json(account.last_code_update));
        out.add("created", abi::slot_json(account.created));
        const std::optional<Row> balance =
            query.view.tables.find_row({"eosio.token"_n, account.name, "accounts"_n}, symbol >> 8);
        if (balance && balance->value.size() >= sizeof(Asset) && from_bytes<Asset>(balance->value).symbol == symbol)
            out.add("core_liquid_balance", abi::as("asset", from_bytes<Asset>(balance->value)));
        out.add("ram_quota", limits.ram_bytes)
            .add("net_weight", limits.net_weight)
            .add("cpu_weight", limits.cpu_weight);
        // A transaction of the open block may have been billed after the head.
        const BlockSlot now = std::max({head.slot, account.net_usage.ordinal, account.cpu_usage.ordinal});
        write_quota(out.key("net_limit"), net_quota(state, account, now), last_used(account.net_usage));
        write_quota(out.key("cpu_limit"), cpu_quota(state, account, now), last_used(account.cpu_usage));
        out.add("ram_usage", account.ram_usage);
        out.key("permissions")
            .objects(state.permission_index().of_account(account.name), [&](const Permission* permission) {
                const Name name = permission->level.permission;
                out.add("perm_name", name)
                    .add("parent", permission->parent_name())
                    .add("required_auth", permission->authority);
                links.write(out.key("linked_actions"), name);
            });
        add_system_rows(query, account.name);
        write_quota(out.key("subjective_cpu_bill_limit"), Quota{}, 0);
        links.write(out.key("eosio_any_linked_actions"), any_permission);
    });
}

void get_accounts_by_authorizers(const Query& query) {
    constexpr std::size_t most = 100'000;
    const Fields fields = query.fields();
    const PermissionIndex& index = query.state().permission_index();
    std::set<PublicKey> keys;
    for (const Json& key : fields.list("keys")) keys.insert(from_bytes<PublicKey>(encoded(key, "public_key", "a key")));

    const Time genesis = time_of(query.account(system_account).created);
    std::vector<Authorized> found;
    std::size_t visited = 0;
    const auto add_group = [&](const PermissionIndex::Found& permissions, const auto& add_entries) {
        require((visited += permissions.size()) <= most, ErrorCode::resource_exhausted_exception,
                "the request finds more than 100,000 permissions");
        const auto start = std::ssize(found);
        for (const Permission* permission : permissions) add_entries(permission);
        std::ranges::sort(found.begin() + start, found.end(), {},
                          [&](const Authorized& one) { return one.order(genesis); });
    };
    for (const PermissionLevel wanted : authorizers_in(fields.list("accounts"))) {
        add_group(index.with_account(wanted.actor), [&](const Permission* permission) {
            for (const AccountWeight& entry : permission->authority.accounts)
                if (entry.level == wanted || (entry.level.actor == wanted.actor && wanted.permission == Name{}))
                    found.push_back({permission, entry.weight, entry.level});
        });
    }
    for (const PublicKey& key : keys) {
        add_group(index.with_key(key), [&](const Permission* permission) {
            found.push_back(
                {permission, std::ranges::find(permission->authority.keys, key, &KeyWeight::key)->weight, {}, &key});
        });
    }
    JsonWriter& out = query.out;
    out.object([&] {
        out.key("accounts").objects(found, [&](const Authorized& one) {
            out.add("account_name", Name{one.permission->level.actor})
                .add("permission_name", Name{one.permission->level.permission});
            one.by_key != nullptr ? out.add("authorizing_key", *one.by_key)
                                  : out.add("authorizing_account", one.by_account);
            out.add("weight", one.weight).add("threshold", one.permission->authority.threshold);
        });
    });
}

void get_abi(const Query& query) {
    const Account& account = named_account(query);
    query.out.object([&] { add_abi(query.out.add("account_name", account.name), account); });
}

void get_raw_abi(const Query& query) {
    const Digest known = query.fields().digest("abi_hash");
    const Account& account = named_account(query);
    const Digest hash = sha256(account.abi.bytes());
    JsonWriter& out = query.out;
    out.object([&] {
        out.add("account_name", account.name).add("code_hash", code_hash(account)).add("abi_hash", hash);
        if (known != hash) out.add("abi", abi::base64(account.abi.bytes()));
    });
}

void get_code(const Query& query) {
    const bool as_wasm = query.fields().flag("code_as_wasm", true);
    const Account& account = named_account(query);
    require(as_wasm, ErrorCode::unsupported_feature, "code is given only as wasm");
    JsonWriter& out = query.out;
    out.object([&] {
        out.add("account_name", account.name)
            .add("code_hash", code_hash(account))
            .add("wast", "")
            .add("wasm", text_in(code_of(account)));
        add_abi(out, account);
    });
}

void get_code_hash(const Query& query) {
    const Account& account = named_account(query);
    query.out.object([&] { query.out.add("account_name", account.name).add("code_hash", code_hash(account)); });
}

void get_raw_code_and_abi(const Query& query) {
    const Account& account = named_account(query);
    JsonWriter& out = query.out;
    out.object([&] {
        out.add("account_name", account.name)
            .add("wasm", abi::base64(code_of(account)))
            .add("abi", abi::base64(account.abi.bytes()));
    });
}

}  // namespace oribi::api
