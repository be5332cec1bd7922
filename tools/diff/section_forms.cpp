#include "tools/diff/section_forms.hpp"

#include "tools/abi/genesis_json.hpp"

namespace oribi::diff {

using chain::layout::Section;

SectionForm form_of(Section section) {
    constexpr std::size_t name = sizeof(chain::Name);
    constexpr std::size_t digest = sizeof(chain::Digest);
    switch (section) {
    case Section::header: return {"version"};
    case Section::accounts: return {"account", {"name"}, name};
    case Section::account_metadata: return {"metadata", {"name"}, name};
    case Section::ram_owed: return {"ram_owed", {"name"}, name};
    case Section::properties: return {"properties"};
    case Section::protocol: return {"protocol"};
    case Section::global_sequence: return {"sequence"};
    case Section::block_ids: return {"block_id"};
    case Section::recent_transactions: return {"recent", {"id"}, digest, sizeof(std::uint32_t)};
    case Section::deferred: return {"deferred", {"id"}, digest};
    case Section::tables: return {"table", {"code", "scope", "table"}, 3 * name};
    case Section::codes: return {"code", {"code_hash"}, digest};
    case Section::permissions: return {"permission", {"owner", "name"}, 2 * name, name};
    case Section::links: return {"link", {"account", "code", "action"}, 3 * name};
    case Section::limits: return {"limits", {"owner"}, name};
    case Section::usage: return {"usage", {"owner"}, name};
    case Section::chain_usage: return {"chain_usage"};
    case Section::usage_config: return {"usage_config"};
    default: return {};
    }
}

abi::Abi snapshot_abi() {
    // For its authorities and keys.
    abi::Abi abi = abi::Abi::from_binary(chain::system_abi());
    abi.structs.merge(abi::parameter_types().structs);
    abi.structs.merge(abi::Abi::ByName<abi::Abi::Struct>{
        {"version", {"", {{"version", "uint32"}}}},
        {"account", {"", {{"name", "name"}, {"creation_date", "block_timestamp_type"}, {"abi", "bytes"}}}},
        {"metadata",
         {"",
          {{"name", "name"},
           {"recv_sequence", "uint64"},
           {"auth_sequence", "uint64"},
           {"code_sequence", "uint64"},
           {"abi_sequence", "uint64"},
           {"code_hash", "checksum256"},
           {"last_code_update", "time_point"},
           {"privileged", "uint32"}}}},
        {"ram_owed", {"", {{"name", "name"}, {"ram_correction", "uint64"}}}},
        {"signing_authority", {"", {{"kind", "uint8"}, {"threshold", "uint32"}, {"keys", "key_weight[]"}}}},
        {"producer", {"", {{"name", "name"}, {"authority", "signing_authority"}}}},
        {"properties",
         {"",
          {{"proposed_in_block", "uint32?"},
           {"proposed_version", "uint32"},
           {"proposed_producers", "producer[]"},
           {"configuration", "config"},
           {"max_action_return_value_size", "uint32"},
           {"chain_id", "checksum256"},
           {"wasm_limits", "wasm_limits"}}}},
        {"activation", {"", {{"digest", "checksum256"}, {"block", "uint32"}}}},
        {"protocol",
         {"",
          {{"activated", "activation[]"},
           {"preactivated", "checksum256[]"},
           {"whitelisted_intrinsics", "string[]"},
           {"key_types", "uint32"}}}},
        {"sequence", {"", {{"global_action_sequence", "uint64"}}}},
        {"block_id", {"", {{"block_id", "checksum256"}}}},
        {"recent", {"", {{"expiration", "time_point_sec"}, {"id", "checksum256"}}}},
        {"deferred",
         {"",
          {{"id", "checksum256"},
           {"sender", "name"},
           {"sender_id", "uint128"},
           {"payer", "name"},
           {"delay_until", "time_point"},
           {"expiration", "time_point"},
           {"published", "time_point"},
           {"packed_trx", "bytes"}}}},
        {"table",
         {"", {{"code", "name"}, {"scope", "name"}, {"table", "name"}, {"payer", "name"}, {"count", "uint32"}}}},
        {"code",
         {"", {{"code_hash", "checksum256"}, {"code", "bytes"}, {"references", "uint64"}, {"first_block", "uint32"}}}},
        {"permission",
         {"",
          {{"parent", "name"},
           {"owner", "name"},
           {"name", "name"},
           {"last_updated", "time_point"},
           {"last_used", "time_point"},
           {"auth", "authority"}}}},
        {"link", {"", {{"account", "name"}, {"code", "name"}, {"action", "name"}, {"permission", "name"}}}},
        {"limits", {"", {{"owner", "name"}, {"net_weight", "int64"}, {"cpu_weight", "int64"}, {"ram_bytes", "int64"}}}},
        {"average", {"", {{"last_ordinal", "uint32"}, {"value_ex", "uint64"}, {"consumed", "uint64"}}}},
        {"usage",
         {"", {{"owner", "name"}, {"net_usage", "average"}, {"cpu_usage", "average"}, {"ram_usage", "uint64"}}}},
        {"chain_usage",
         {"",
          {{"net", "average"},
           {"cpu", "average"},
           {"pending_net", "uint64"},
           {"pending_cpu", "uint64"},
           {"total_net_weight", "uint64"},
           {"total_cpu_weight", "uint64"},
           {"total_ram_bytes", "uint64"},
           {"virtual_net_limit", "uint64"},
           {"virtual_cpu_limit", "uint64"}}}},
        {"elasticity",
         {"",
          {{"target", "uint64"},
           {"max", "uint64"},
           {"periods", "uint32"},
           {"max_multiplier", "uint32"},
           {"contract_rate", "uint64[2]"},
           {"expand_rate", "uint64[2]"}}}},
        {"usage_config",
         {"",
          {{"cpu", "elasticity"},
           {"net", "elasticity"},
           {"account_cpu_window", "uint32"},
           {"account_net_window", "uint32"}}}},
    });
    return abi;
}

}  // namespace oribi::diff
