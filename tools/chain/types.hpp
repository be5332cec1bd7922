#pragma once

// The vocabulary of a chain, most of which is the Antelope host's.

#include "executor/antelope/producer_format.hpp"
#include "executor/antelope/sha256.hpp"
#include "tools/chain/fault.hpp"

#include <oribi/antelope/chain.hpp>

namespace oribi::chain {

using antelope::AccountInfo, antelope::Action, antelope::ActionList, antelope::Blob, antelope::Bound, antelope::Chain,
    antelope::Config, antelope::Counter, antelope::Credentials, antelope::Cursor, antelope::Database, antelope::Digest,
    antelope::Error, antelope::ErrorCode, antelope::Extension, antelope::Feature, antelope::FeatureInfo,
    antelope::FeatureSet, antelope::Finalizer, antelope::Index, antelope::Int128, antelope::KeyType,
    antelope::KeyWeight, antelope::Name, antelope::OldProducers, antelope::Parameters, antelope::PermissionLevel,
    antelope::Producer, antelope::PublicKey, antelope::Reader, antelope::ResourceLimits, antelope::Row,
    antelope::RowHandle, antelope::Sha256, antelope::Sha256Batch, antelope::Signature, antelope::SigningAuthority,
    antelope::TableHandle, antelope::TableName, antelope::Time, antelope::Transaction, antelope::Uint128,
    antelope::VarUint, antelope::Verbatim, antelope::Writer;
using antelope::all_features, antelope::concat, antelope::fail, antelope::find_feature, antelope::from_bytes,
    antelope::hash_of, antelope::index_kinds, antelope::key_size, antelope::one_second, antelope::pack,
    antelope::pack_count, antelope::packed_size, antelope::parse_digest, antelope::parse_hex, antelope::parse_name,
    antelope::parse_transaction, antelope::require, antelope::serialize, antelope::sha256, antelope::to_bytes,
    antelope::to_hex, antelope::to_string, antelope::unpack, antelope::unpack_count, antelope::unpacked;
using antelope::literals::operator""_n;

/// Half-seconds since 2000.
using BlockSlot = std::uint32_t;

inline constexpr Time first_slot_time = 946'684'800 * one_second;

[[nodiscard]] constexpr Time time_of(BlockSlot slot) noexcept { return first_slot_time + slot * (one_second / 2); }
[[nodiscard]] constexpr BlockSlot slot_of(Time time) noexcept {
    return static_cast<BlockSlot>((time / 1000 - first_slot_time / 1000) / 500);
}

inline constexpr Name system_account = "eosio"_n;
inline constexpr Name owner_permission = "owner"_n;
inline constexpr Name active_permission = "active"_n;
/// Linked to an action, it lets any permission authorize it.
inline constexpr Name any_permission = "eosio.any"_n;
/// What a contract gives when it sends an action.
inline constexpr Name code_permission = "eosio.code"_n;

inline constexpr BlockSlot blocks_per_turn = 12;

struct Schedule {
    std::uint32_t version = 0;
    std::vector<Producer> producers;

    friend bool operator==(const Schedule&, const Schedule&) = default;

    [[nodiscard]] const Producer& producer_at(BlockSlot slot) const {
        require(!producers.empty(), ErrorCode::assert_exception, "the producer schedule is empty");
        return producers[slot / blocks_per_turn % producers.size()];
    }
};

struct FinalizerPolicy {
    std::uint32_t generation = 0;
    std::uint64_t threshold = 0;
    std::vector<Finalizer> finalizers;
};

/// What the transactions of a block have proposed for its header to state. Of several proposals the last counts.
struct Proposals {
    std::optional<FinalizerPolicy> finalizers;       ///< It has no generation yet.
    std::optional<std::vector<Producer>> producers;  ///< Only under Savanna.
};

}  // namespace oribi::chain
