// The ABI of the native actions. Its bytes are part of every chain's first state, so nothing here can change.

#include "tools/chain/state/genesis.hpp"

namespace oribi::chain {
namespace {

/// Pairs of a name and a type.
using Fields = std::vector<std::pair<std::string, std::string>>;

struct Struct {
    std::string name;
    std::string base;
    Fields fields;
};

Fields aliases() {
    return {{"account_name", "name"},
            {"permission_name", "name"},
            {"action_name", "name"},
            {"table_name", "name"},
            {"transaction_id_type", "checksum256"},
            {"block_id_type", "checksum256"},
            {"weight_type", "uint16"}};
}

std::vector<Struct> structs() {
    // clang-format off
    return {
        {"permission_level", "", {{"actor", "account_name"}, {"permission", "permission_name"}}},
        {"action", "", {{"account", "account_name"}, {"name", "action_name"}, {"authorization", "permission_level[]"},
            {"data", "bytes"}}},
        {"extension", "", {{"type", "uint16"}, {"data", "bytes"}}},
        {"transaction_header", "", {{"expiration", "time_point_sec"}, {"ref_block_num", "uint16"},
            {"ref_block_prefix", "uint32"}, {"max_net_usage_words", "varuint32"}, {"max_cpu_usage_ms", "uint8"},
            {"delay_sec", "varuint32"}}},
        {"transaction", "transaction_header", {{"context_free_actions", "action[]"}, {"actions", "action[]"},
            {"transaction_extensions", "extension[]"}}},
        {"producer_key", "", {{"producer_name", "account_name"}, {"block_signing_key", "public_key"}}},
        {"producer_schedule", "", {{"version", "uint32"}, {"producers", "producer_key[]"}}},
        {"block_header", "", {{"timestamp", "uint32"}, {"producer", "account_name"}, {"confirmed", "uint16"},
            {"previous", "block_id_type"}, {"transaction_mroot", "checksum256"}, {"action_mroot", "checksum256"},
            {"schedule_version", "uint32"}, {"new_producers", "producer_schedule?"},
            {"header_extensions", "extension[]"}}},
        {"key_weight", "", {{"key", "public_key"}, {"weight", "weight_type"}}},
        {"permission_level_weight", "", {{"permission", "permission_level"}, {"weight", "weight_type"}}},
        {"wait_weight", "", {{"wait_sec", "uint32"}, {"weight", "weight_type"}}},
        {"authority", "", {{"threshold", "uint32"}, {"keys", "key_weight[]"}, {"accounts", "permission_level_weight[]"},
            {"waits", "wait_weight[]"}}},
        {"newaccount", "", {{"creator", "account_name"}, {"name", "account_name"}, {"owner", "authority"},
            {"active", "authority"}}},
        {"setcode", "", {{"account", "account_name"}, {"vmtype", "uint8"}, {"vmversion", "uint8"}, {"code", "bytes"}}},
        {"setabi", "", {{"account", "account_name"}, {"abi", "bytes"}}},
        {"updateauth", "", {{"account", "account_name"}, {"permission", "permission_name"},
            {"parent", "permission_name"}, {"auth", "authority"}}},
        {"deleteauth", "", {{"account", "account_name"}, {"permission", "permission_name"}}},
        {"linkauth", "", {{"account", "account_name"}, {"code", "account_name"}, {"type", "action_name"},
            {"requirement", "permission_name"}}},
        {"unlinkauth", "", {{"account", "account_name"}, {"code", "account_name"}, {"type", "action_name"}}},
        {"canceldelay", "", {{"canceling_auth", "permission_level"}, {"trx_id", "transaction_id_type"}}},
        {"onerror", "", {{"sender_id", "uint128"}, {"sent_trx", "bytes"}}},
        {"onblock", "", {{"header", "block_header"}}},
    };
    // clang-format on
}

constexpr std::array actions = {"newaccount"_n, "setcode"_n,    "setabi"_n,      "updateauth"_n, "deleteauth"_n,
                                "linkauth"_n,   "unlinkauth"_n, "canceldelay"_n, "onerror"_n,    "onblock"_n};

}  // namespace

Blob system_abi() {
    Writer abi;
    pack(abi, std::string{"eosio::abi/1.0"}, aliases(), structs());
    pack_count(abi, actions.size());
    for (const Name action : actions) pack(abi, action, to_string(action), std::string{});
    // No tables, clauses, error messages, extensions or variants.
    pack(abi, std::array<std::byte, 5>{});
    return std::move(abi.bytes);
}

}  // namespace oribi::chain
