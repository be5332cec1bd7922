#pragma once

#include "tools/follower/received_block.hpp"

#include <mutex>

namespace oribi::follower {

/// The blocks whose headers have passed and that are not in the block log yet. Its root is the last block that is. It
/// picks the best branch as a node does, and knows what their headers make final. Any thread may use it.
class BlockTree {
public:
    /// How many blocks may be off the best branch.
    static constexpr std::size_t max_rivals = 4096;

    explicit BlockTree(chain::SharedHeaderState root) : root_{std::move(root)}, best_{root_}, final_{root_} {}

    struct Tips {
        chain::SharedHeaderState best;
        chain::SharedHeaderState final;  ///< It may be ahead of the blocks that have been applied.
        std::size_t weight = 0;          ///< That of all the blocks.
    };

    [[nodiscard]] Tips tips() const;
    /// Null unless it is the root or in the tree.
    [[nodiscard]] chain::SharedHeaderState find(const antelope::Digest& id) const;

    /// Passes over a block that it has, that has lost already, or that would be one rival too many.
    void add(SharedBlock block);
    /// A block could not be applied. Its descendants still count towards what is final.
    void reject(const antelope::Digest& id, chain::Fault fault);

    struct Branch {
        std::vector<SharedBlock> blocks;  ///< From the one after the root.
        std::uint32_t final = 0;
    };

    /// The blocks up to the best one, or only to the final one. Throws `Divergence` if a rejected block is final.
    [[nodiscard]] Branch branch(bool only_final) const;
    /// Makes a final block the root, and drops the branches that have lost to it.
    void advance_root(const antelope::Digest& id);

private:
    struct Link {
        SharedBlock block;
        const Link* parent = nullptr;  ///< Null after the root.
        bool is_rejected = false;      ///< It, or an ancestor.
        std::optional<chain::Fault> fault;
    };

    void choose_best();
    /// The oldest first.
    [[nodiscard]] std::vector<const Link*> path_to(const antelope::Digest& id) const;

    mutable std::mutex mutex_;
    /// An id starts with its block's number, so a parent comes before its children.
    std::map<antelope::Digest, Link> links_;
    chain::SharedHeaderState root_;
    chain::SharedHeaderState best_;
    chain::SharedHeaderState final_;
    std::size_t weight_ = 0;
};

}  // namespace oribi::follower
