#pragma once

#include "tools/chain/consensus/finality_extension.hpp"

namespace oribi::chain {

/// Major and minor. Finality digests and the leaves of the finality tree start with it.
inline constexpr std::pair<std::uint32_t, std::uint32_t> finality_version{1, 0};

/// The innermost of the three levels that a finality digest hashes, in their order.
struct Commitments {
    Digest reversible_root{};
    std::uint32_t claimed = 0;
    Digest claimed_digest{};
    BlockSlot claimed_slot = 0;
    BlockSlot slot = 0;
    Digest base_digest{};
};

/// What the finality tree, and whoever proves finality, needs to know of a block.
struct FinalityRecord {
    BlockSlot parent_slot = 0;
    Digest digest{};
    std::uint32_t last_final = 0;
    std::optional<std::uint32_t> claimed;  ///< Nothing while the claim is the first Savanna block.
    Commitments commitments;
    std::uint32_t active_generation = 0;
    std::uint32_t next_generation = 0;             ///< That of the pending policy, or else of the active one.
    std::optional<FinalizerPolicy> newly_pending;  ///< For the first Savanna block, its own.
};

/// What the headers so far say under Savanna. It is laid out as in a snapshot. Its methods throw `Error` for a header
/// that does not fit.
struct SavannaState {
    /// A block's claim that an ancestor has a quorum.
    struct Link {
        std::uint32_t source = 0;
        std::uint32_t target = 0;
        bool strong = false;
    };

    struct Ancestor {
        Digest id{};
        BlockSlot slot = 0;
        Digest finality_digest{};
        std::uint32_t active_generation = 0;
        std::uint32_t pending_generation = 0;
    };

    /// A policy and the block in which it took its place.
    struct Waiting {
        std::uint32_t since = 0;
        std::optional<FinalizerPolicy> policy;
    };

    // The format allows the active policies and a waiting one to be absent, but they never are.
    Digest id{};
    Header header;
    std::optional<std::vector<Digest>> features;
    std::vector<Link> links;
    std::vector<Ancestor> ancestors;  ///< From the last final block to the parent.
    BlockSlot genesis_slot = 0;
    std::optional<FinalizerPolicy> active_finalizers;
    std::optional<ProposerPolicy> active_proposers;
    std::optional<ProposerPolicy> proposed_proposers;
    std::optional<ProposerPolicy> pending_proposers;
    std::vector<Waiting> proposed_finalizers;
    std::optional<Waiting> pending_finalizers;
    std::optional<FinalizerPolicy> claimed_finalizers;  ///< Active at the claimed block, but no longer.
    std::uint32_t newest_generation = 0;
    Digest next_finalizers_hash{};  ///< The hash of the pending policy, or else of the active one.
    BlockSlot pending_since = 0;

    /// The state at the first block that has a finality extension.
    [[nodiscard]] static SavannaState first(const Block& block, const FinalizerPolicy& finalizers,
                                            const Schedule& producers);

    /// The policies that a change is relative to. Advancing never drops them.
    [[nodiscard]] const FinalizerPolicy& newest_finalizers() const noexcept;
    [[nodiscard]] const ProposerPolicy& newest_proposers() const noexcept;

    /// The producers that would be active in a next block with this slot.
    [[nodiscard]] const Schedule& proposers_at(BlockSlot slot) const;
    /// The head, as the next block will know it. `digest` is the one that `record` gives.
    [[nodiscard]] Ancestor as_ancestor(const Digest& digest) const;

    /// Starts on the next block, which may change the active proposers.
    void open(BlockSlot slot);
    /// Ends it. `parent_digest` is the digest that `record` gave before `open`.
    void close(const Block& block, const Link& claim, const NewPolicies& policies, const Digest& parent_digest);

    /// All of the head's record but what takes its parent: `parent_slot` and `claimed`.
    [[nodiscard]] FinalityRecord record() const;
    [[nodiscard]] std::uint32_t last_final() const noexcept { return links.front().target; }
    [[nodiscard]] std::uint32_t claimed() const noexcept { return links.back().target; }
    /// The first Savanna block, until a later one is claimed strongly.
    [[nodiscard]] std::optional<std::uint32_t> genesis_block() const noexcept {
        return links.front().source == last_final() ? std::optional{last_final()} : std::nullopt;
    }
};

}  // namespace oribi::chain
