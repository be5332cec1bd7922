#pragma once

// What a block must satisfy by its parent's header state alone. Nothing here changes anything, so any thread may run
// it.

#include "tools/chain/consensus/certificate.hpp"
#include "tools/chain/consensus/header_state.hpp"

namespace oribi::chain {

/// Who must have signed a block, and what.
struct Endorsement {
    Digest digest{};
    SigningAuthority authority;
    std::vector<SignedVotes> votes;
};

struct CheckedHeader {
    SharedHeaderState state;  ///< With the block.
    /// The signatures that are still to verify. That takes far longer than the rest, and blocks can do it in any order.
    std::optional<Endorsement> endorsement;
};

/// Throws `Divergence`.
[[nodiscard]] CheckedHeader check_header(const HeaderState& parent, const Block& block, Validation validation);

[[nodiscard]] std::optional<Fault> verify_signatures(const Block& block, const Endorsement& endorsement);

}  // namespace oribi::chain
