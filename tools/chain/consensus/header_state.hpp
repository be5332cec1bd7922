#pragma once

#include "tools/chain/consensus/legacy_state.hpp"
#include "tools/chain/consensus/savanna_state.hpp"

namespace oribi::chain {

enum class Era : std::uint8_t { legacy, transition, savanna };

/// What the headers up to a block say: the state of whichever consensus the chain is under, and of both during the
/// transition. It follows from the headers alone, so it can be worked out ahead of the transactions and for rival
/// branches. Once it is closed it never changes, and threads share it.
struct HeaderState {
    std::optional<LegacyState> legacy;
    std::optional<SavannaState> savanna;

    // A snapshot does not store the rest.
    FeatureSet features;
    std::optional<FinalityRecord> finality;  ///< From the first Savanna block on.
    NewPolicies new_policies;                ///< Those that this block's header proposes.
    /// A node drops the legacy state with the last block of the transition, which still runs under it.
    std::optional<LegacyState> dropped_legacy;

    /// Completes what a snapshot or a genesis gives.
    [[nodiscard]] static std::shared_ptr<const HeaderState> of(std::optional<LegacyState> legacy,
                                                               std::optional<SavannaState> savanna,
                                                               FeatureSet features);

    /// The state in which a next block with this header runs. Only the slot and the confirmations count.
    [[nodiscard]] HeaderState opened_for(const Header& next) const;
    /// Completes an opened state with its block, which has that `extension`. Throws `Error` and `Divergence`.
    void close(const Block& block, const std::optional<FinalityExtension>& extension);

    [[nodiscard]] const Header& header() const noexcept { return savanna ? savanna->header : legacy->header; }
    [[nodiscard]] const Digest& id() const noexcept { return savanna ? savanna->id : legacy->id; }
    [[nodiscard]] std::uint32_t number() const noexcept { return Header::number_of(id()); }
    /// The legacy state that its block runs under, or null.
    [[nodiscard]] const LegacyState* running_legacy() const noexcept {
        return legacy ? &*legacy : dropped_legacy ? &*dropped_legacy : nullptr;
    }
    [[nodiscard]] const Schedule& producers() const noexcept {
        return running_legacy() != nullptr ? running_legacy()->active : savanna->active_proposers->schedule;
    }
    /// The latest block that no branch from this one can leave out.
    [[nodiscard]] std::uint32_t irreversible() const noexcept {
        return running_legacy() != nullptr ? running_legacy()->irreversible : savanna->last_final();
    }

    /// The transition ends with the block that makes its first block irreversible.
    [[nodiscard]] bool next_is_proper() const noexcept {
        return savanna && (!legacy || legacy->irreversible >= savanna->last_final());
    }
    [[nodiscard]] Era next_era() const noexcept {
        return !savanna ? Era::legacy : next_is_proper() ? Era::savanna : Era::transition;
    }
    /// Whose turn the next block is, if it has this slot.
    [[nodiscard]] const Producer& scheduled_at(BlockSlot slot) const {
        return (next_is_proper() ? savanna->proposers_at(slot) : legacy->active).producer_at(slot);
    }
    [[nodiscard]] std::uint32_t next_schedule_version() const noexcept {
        return next_is_proper() ? Header::proper_version : legacy->active.version;
    }
    /// What the producer of the next block signs.
    [[nodiscard]] Digest digest_to_sign(const Block& next) const;
    /// The policies that the header of a next block at `slot` must state, if its transactions propose these.
    [[nodiscard]] NewPolicies policies_from(const Proposals& proposals, BlockSlot slot) const;
};

using SharedHeaderState = std::shared_ptr<const HeaderState>;

/// The protocol features that a header activates. Throws `Error`.
[[nodiscard]] std::vector<Digest> activated_features(const Header& header);
/// Adds those to `features`. Throws `Divergence` for one that is unknown or cannot be activated yet.
[[nodiscard]] FeatureSet with_features_of(const Header& header, FeatureSet features);

}  // namespace oribi::chain
