#pragma once

#include "tools/chain/blocks/merkle.hpp"
#include "tools/chain/consensus/savanna_state.hpp"

namespace oribi::chain {

/// Under Savanna each block's actions are a leaf of this tree, and only a later header states a root that covers
/// them. It is laid out as in a snapshot.
struct FinalityTree {
    MerkleFrontier<Tree::savanna> leaves;
    std::vector<Digest> roots;  ///< As of each block from the last final one to the latest.

    /// What the header of the next block must state, if it claims this block.
    [[nodiscard]] Digest claimed_root(const Header& next, std::optional<std::uint32_t> claimed) const {
        return claimed ? roots.at(roots.size() - (next.number() - *claimed)) : Digest{};
    }

    void append(const Header& header, const FinalityRecord& record, const Digest& action_root) {
        leaves.append(
            hash_of(finality_version, header.number(), header.slot, record.parent_slot, record.digest, action_root));
        roots.push_back(leaves.root());
        while (roots.size() > header.number() - record.last_final + 1) roots.erase(roots.begin());
    }
};

}  // namespace oribi::chain
