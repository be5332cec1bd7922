#pragma once

#include <oribi/antelope/digest.hpp>

namespace oribi::antelope {

/// The protocol features. Each value is the feature's code.
enum class Feature : std::uint8_t {
    preactivate_feature = 0,
    only_link_to_existing_permission = 1,
    replace_deferred = 2,
    no_duplicate_deferred_id = 3,
    fix_linkauth_restriction = 4,
    disallow_empty_producer_schedule = 5,
    restrict_action_to_self = 6,
    only_bill_first_authorizer = 7,
    forward_setcode = 8,
    get_sender = 9,
    ram_restrictions = 10,
    webauthn_key = 11,
    wtmsig_block_signatures = 12,
    action_return_value = 13,
    blockchain_parameters = 16,
    get_code_hash = 17,
    configurable_wasm_limits2 = 18,
    crypto_primitives = 19,
    get_block_num = 20,
    bls_primitives2 = 21,
    disable_deferred_trxs_stage_1 = 22,
    disable_deferred_trxs_stage_2 = 23,
    savanna = 24,
};

class FeatureSet {
public:
    [[nodiscard]] constexpr bool has(Feature feature) const noexcept { return (bits_ & bit(feature)) != 0; }
    [[nodiscard]] constexpr bool has(FeatureSet other) const noexcept { return (other.bits_ & ~bits_) == 0; }
    constexpr void add(Feature feature) noexcept { bits_ |= bit(feature); }

private:
    static constexpr std::uint32_t bit(Feature feature) noexcept { return 1U << static_cast<unsigned>(feature); }

    std::uint32_t bits_ = 0;
};

struct FeatureInfo {
    Feature feature;
    std::string_view name;
    Digest digest;
};

/// Every feature, each after those that it depends on.
[[nodiscard]] ORIBI_API std::span<const FeatureInfo> all_features() noexcept;
/// Null for an unknown digest.
[[nodiscard]] ORIBI_API const FeatureInfo* find_feature(const Digest& digest) noexcept;
/// What must be active before `feature` is.
[[nodiscard]] ORIBI_API FeatureSet dependencies(Feature feature) noexcept;

}  // namespace oribi::antelope
