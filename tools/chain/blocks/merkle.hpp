#pragma once

#include "executor/antelope/sha256.hpp"
#include "tools/chain/types.hpp"

#include <bit>

namespace oribi::chain {

enum class Tree : std::uint8_t {
    legacy,   ///< Children are marked as left and right, and an odd one is paired with itself.
    savanna,  ///< Children are hashed as they are, and an odd one moves up.
};

/// The two children as their parent hashes them.
[[nodiscard]] inline std::pair<Digest, Digest> siblings(Tree tree, Digest left, Digest right) noexcept {
    if (tree == Tree::legacy) {
        left[0] &= std::byte{0x7f};
        right[0] |= std::byte{0x80};
    }
    return {left, right};
}

/// The root over `nodes`, which it overwrites. No leaves give zero.
[[nodiscard]] inline Digest merkle_root(Tree tree, std::span<Digest> nodes, Sha256Batch& batch) {
    for (; nodes.size() > 1; nodes = nodes.first((nodes.size() + 1) / 2)) {
        const Digest last = nodes.back();
        const std::size_t pairs = nodes.size() / 2;
        for (std::size_t i = 0; i < pairs; ++i) batch.add(nodes[i], siblings(tree, nodes[2 * i], nodes[2 * i + 1]));
        if (nodes.size() % 2 != 0 && tree == Tree::legacy)
            batch.add(nodes[pairs], siblings(tree, last, last));
        else if (nodes.size() % 2 != 0)
            nodes[pairs] = last;
        batch.flush();
    }
    return nodes.empty() ? Digest{} : nodes.front();
}

/// A tree that only grows, kept as the roots of its full subtrees.
template <Tree tree>
struct MerkleFrontier {
    std::uint64_t leaves = 0;
    std::vector<Digest> peaks;  ///< One for each bit of `leaves`, the largest first.

    void append(Digest node) {
        for (int carries = std::countr_one(leaves++); carries != 0; --carries) {
            node = hash_of(siblings(tree, peaks.back(), node));
            peaks.pop_back();
        }
        peaks.push_back(node);
    }

    [[nodiscard]] Digest root() const {
        if (peaks.empty()) return {};
        auto peak = peaks.rbegin();
        Digest node = *peak++;
        // Climbs from the smallest peak. Each bit of its position tells whether there is a peak to its left.
        for (std::uint64_t position = (leaves >> std::countr_zero(leaves)) - 1; position != 0; position /= 2) {
            if (position % 2 != 0)
                node = hash_of(siblings(tree, *peak++, node));
            else if (tree == Tree::legacy)
                node = hash_of(siblings(tree, node, node));
        }
        return node;
    }
};

}  // namespace oribi::chain
