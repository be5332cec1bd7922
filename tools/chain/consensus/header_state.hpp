#pragma once

#include "tools/chain/consensus/legacy_state.hpp"
#include "tools/chain/consensus/savanna_state.hpp"

namespace oribi::chain {

/// The state of whichever consensus the chain is under, and of both during the transition.
struct HeaderState {
    std::optional<LegacyState> legacy;
    std::optional<SavannaState> savanna;

    [[nodiscard]] const Header& header() const noexcept { return savanna ? savanna->header : legacy->header; }
    [[nodiscard]] const Digest& id() const noexcept { return savanna ? savanna->id : legacy->id; }
    [[nodiscard]] const Schedule& producers() const noexcept {
        return legacy ? legacy->active : savanna->active_proposers->schedule;
    }

    /// Whose turn the next block is, if it has this slot.
    [[nodiscard]] const Producer& scheduled_at(BlockSlot slot) const {
        return (next_is_proper() ? savanna->proposers_at(slot) : legacy->active).producer_at(slot);
    }

    /// The transition ends with the block that makes its first block irreversible.
    [[nodiscard]] bool next_is_proper() const noexcept {
        return savanna && (!legacy || legacy->irreversible >= savanna->last_final());
    }
};

}  // namespace oribi::chain
