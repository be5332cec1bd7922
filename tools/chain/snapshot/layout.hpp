#pragma once

// The layout of a snapshot, for the reader and the writer alike.

#include "tools/chain/chain_state.hpp"

namespace oribi::chain::layout {

inline constexpr std::uint32_t magic = 0x3051'0550;
inline constexpr std::uint32_t container_version = 1;
inline constexpr std::uint32_t version = 8;
inline constexpr std::uint64_t end_marker = ~std::uint64_t{0};

/// Those of version 8 in their order, and then two of older versions.
enum class Section : std::uint8_t {
    header,
    block_state,
    accounts,
    account_metadata,
    ram_owed,
    properties,
    protocol,
    global_sequence,
    block_ids,
    recent_transactions,
    deferred,
    tables,
    codes,
    rows,  ///< One section for each `Index` starts here.
    permissions = rows + index_kinds,
    links,
    limits,
    usage,
    chain_usage,
    usage_config,
    genesis,
    tables_with_rows,
};

inline constexpr auto section_names = std::to_array<std::string_view>({
    "eosio::chain::chain_snapshot_header",
    "eosio::chain::block_state",
    "eosio::chain::account_object",
    "eosio::chain::account_metadata_object",
    "eosio::chain::account_ram_correction_object",
    "eosio::chain::global_property_object",
    "eosio::chain::protocol_state_object",
    "eosio::chain::dynamic_global_property_object",
    "eosio::chain::block_summary_object",
    "eosio::chain::transaction_object",
    "eosio::chain::generated_transaction_object",
    "eosio::chain::table_id_object",
    "eosio::chain::code_object",
    "eosio::chain::key_value_object",
    "eosio::chain::index64_object",
    "eosio::chain::index128_object",
    "eosio::chain::index256_object",
    "eosio::chain::index_double_object",
    "eosio::chain::index_long_double_object",
    "eosio::chain::permission_object",
    "eosio::chain::permission_link_object",
    "eosio::chain::resource_limits::resource_limits_object",
    "eosio::chain::resource_limits::resource_usage_object",
    "eosio::chain::resource_limits::resource_limits_state_object",
    "eosio::chain::resource_limits::resource_limits_config_object",
    "eosio::chain::genesis_state",
    "contract_tables",
});
static_assert(section_names.size() == static_cast<std::size_t>(Section::tables_with_rows) + 1);

[[nodiscard]] constexpr std::string_view name_of(Section section) {
    return section_names.at(static_cast<std::size_t>(section));
}

[[nodiscard]] constexpr Section rows_of(Index index) noexcept {
    return static_cast<Section>(static_cast<int>(Section::rows) + static_cast<int>(index));
}

/// The type and version of the virtual machine, which have always been 0.
using VirtualMachine = std::uint16_t;

struct MetadataRow {
    Name name{};
    std::uint64_t recv_sequence = 0;
    std::uint64_t auth_sequence = 0;
    std::uint64_t code_sequence = 0;
    std::uint64_t abi_sequence = 0;
    Digest code_hash{};
    Time last_code_update = 0;
    std::uint32_t privileged = 0;
    VirtualMachine machine = 0;
};

/// The first row of the section is blank, except that it shares `last_used` with the second.
struct PermissionRow {
    Name parent{};
    PermissionLevel level{};
    Time last_updated = 0;
    Time last_used = 0;
    Authority authority;
};

// These rows are fields of the state's own objects. Each function serves for reading and for writing.
[[nodiscard]] auto account_fields(auto& a) { return std::tie(a.name, a.created, a.abi); }
[[nodiscard]] auto usage_fields(auto& a) { return std::tie(a.net_usage, a.cpu_usage, a.ram_usage); }
[[nodiscard]] auto code_fields(auto& c) { return std::tie(c.hash, c.wasm, c.references, c.first_block); }
[[nodiscard]] auto protocol_fields(auto& s) {
    return std::tie(s.activations, s.preactivated, s.whitelist, s.key_types);
}
/// The transaction follows them.
[[nodiscard]] auto deferred_fields(auto& d) {
    return std::tie(d.id, d.sender, d.sender_id, d.payer, d.due, d.expires, d.published);
}

}  // namespace oribi::chain::layout

namespace oribi::antelope {

template <class... T>
struct Format<std::tuple<T&...>> {
    static void write(auto& sink, const std::tuple<T&...>& fields) {
        std::apply([&](const auto&... field) { pack(sink, field...); }, fields);
    }
    static void read(auto& source, const std::tuple<T&...>& fields) {
        std::apply([&](auto&... field) { unpack(source, field...); }, fields);
    }
};

/// The peaks go from the smallest up, and the root follows unless it is the only peak.
template <>
struct Format<chain::MerkleFrontier<chain::Tree::legacy>> {
    using Frontier = chain::MerkleFrontier<chain::Tree::legacy>;

    static void write(auto& sink, const Frontier& tree) {
        std::vector<Digest> nodes{tree.peaks.rbegin(), tree.peaks.rend()};
        if (nodes.size() > 1) nodes.push_back(tree.root());
        pack(sink, nodes, tree.leaves);
    }
    static void read(auto& source, Frontier& tree) {
        unpack(source, tree.peaks, tree.leaves);
        if (tree.peaks.size() > 1) tree.peaks.pop_back();
        std::ranges::reverse(tree.peaks);
    }
};

}  // namespace oribi::antelope
