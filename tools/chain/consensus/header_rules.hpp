#pragma once

// What a block must satisfy by its parent's header state alone. None of it changes anything.

#include "tools/chain/consensus/certificate.hpp"
#include "tools/chain/consensus/header_state.hpp"

namespace oribi::chain {

/// `features` are those of the parent. Throws `Error`.
void check_header(const HeaderState& parent, FeatureSet features, const Block& block);

/// Who must have signed a block, and what. The arithmetic is left for later, so that another core can do it.
struct Endorsement {
    Digest digest{};
    SigningAuthority authority;
    std::vector<SignedVotes> votes;

    /// Nothing if signatures are not checked. The header must have passed `check_header`. Throws `Divergence`.
    [[nodiscard]] static std::optional<Endorsement> of(const Block& block, const HeaderState& parent,
                                                       const Digest& parent_finality, Validation validation);
    /// Throws `Divergence`.
    void verify(const Block& block) const;
};

}  // namespace oribi::chain
