#include "tools/chain/consensus/savanna_state.hpp"

#include "tools/chain/blocks/merkle.hpp"

namespace oribi::chain {
namespace {

const FinalizerPolicy& next_finalizers(const SavannaState& s) {
    return s.pending_finalizers ? *s.pending_finalizers->policy : *s.active_finalizers;
}

const SavannaState::Ancestor& claimed_ancestor(const SavannaState& s) {
    return s.ancestors.at(s.claimed() - s.last_final());
}

void follow_claim(SavannaState& s, const SavannaState::Link& claim) {
    const std::uint32_t was_final = s.last_final();
    s.links.push_back(claim);
    if (claim.strong)
        std::erase_if(s.links, [&](const SavannaState::Link& link) { return link.source < claim.target; });
    s.ancestors.erase(s.ancestors.begin(), s.ancestors.begin() + (s.last_final() - was_final));
    s.genesis_slot = 0;
}

/// A policy moves one place each time that the block in which it last moved becomes final.
void advance_finalizers(SavannaState& s, const Header& header) {
    const auto is_final = [&](const SavannaState::Waiting& waiting) { return waiting.since <= s.last_final(); };
    if (s.pending_finalizers && is_final(*s.pending_finalizers)) {
        std::optional<FinalizerPolicy> old =
            std::exchange(s.active_finalizers, std::move(s.pending_finalizers->policy));
        s.pending_finalizers.reset();
        if (old->generation == claimed_ancestor(s).active_generation) s.claimed_finalizers = std::move(old);
    }
    if (s.active_finalizers->generation == claimed_ancestor(s).active_generation) s.claimed_finalizers.reset();

    auto& proposals = s.proposed_finalizers;
    while (proposals.size() > 1 && is_final(proposals[1])) proposals.erase(proposals.begin());
    if (s.pending_finalizers || proposals.empty() || !is_final(proposals.front())) return;
    s.pending_finalizers = {header.number(), std::move(proposals.front().policy)};
    proposals.erase(proposals.begin());
    s.pending_since = header.slot;
    s.next_finalizers_hash = hash_of(next_finalizers(s));
}

bool is_final(const SavannaState& s, const std::optional<ProposerPolicy>& policy) {
    return policy && policy->proposed_at <= (s.ancestors.empty() ? s.genesis_slot : s.ancestors.front().slot);
}

/// Whether the proposed policy has waited for so long that it overtakes the pending one in the next round.
bool is_proposal_due(const SavannaState& s) {
    return is_final(s, s.proposed_proposers) &&
           s.proposed_proposers->proposed_at / blocks_per_turn + 1 < s.header.slot / blocks_per_turn;
}

Digest base_digest(const SavannaState& s) {
    Sha256 sha;
    pack(sha, s.header, s.links);
    pack_count(sha, s.ancestors.size());
    for (const SavannaState::Ancestor& block : s.ancestors) pack(sha, block.id, block.slot, block.finality_digest);
    pack(sha, s.genesis_slot, s.proposed_finalizers, s.pending_finalizers, *s.active_proposers, s.proposed_proposers,
         s.pending_proposers, *s.features);
    return sha.finish();
}

Digest reversible_root(std::span<const SavannaState::Ancestor> ancestors) {
    MerkleFrontier<Tree::savanna> tree;
    for (std::size_t i = 1; i < ancestors.size(); ++i) {
        const SavannaState::Ancestor& block = ancestors[i];
        tree.append(hash_of(Header::number_of(block.id), block.slot, block.finality_digest, ancestors[i - 1].slot));
    }
    return tree.root();
}

}  // namespace

SavannaState SavannaState::first(const Block& block, const FinalizerPolicy& finalizers, const Schedule& producers) {
    return {.id = block.id,
            .header = block.header,
            .links = {{block.header.number(), block.header.number(), false}},
            .genesis_slot = block.header.slot,
            .active_finalizers = finalizers,
            .active_proposers = ProposerPolicy{0, producers},
            .newest_generation = finalizers.generation,
            .next_finalizers_hash = hash_of(finalizers),
            .pending_since = block.header.slot};
}

const FinalizerPolicy& SavannaState::newest_finalizers() const noexcept {
    return proposed_finalizers.empty() ? next_finalizers(*this) : *proposed_finalizers.back().policy;
}

const ProposerPolicy& SavannaState::newest_proposers() const noexcept {
    return proposed_proposers ? *proposed_proposers : pending_proposers ? *pending_proposers : *active_proposers;
}

const Schedule& SavannaState::proposers_at(BlockSlot slot) const {
    const std::optional<ProposerPolicy>& next = is_proposal_due(*this) ? proposed_proposers : pending_proposers;
    const bool changes = slot / blocks_per_turn != header.slot / blocks_per_turn && is_final(*this, next);
    return (changes ? next : active_proposers)->schedule;
}

SavannaState::Ancestor SavannaState::as_ancestor(const Digest& digest) const {
    return {id, header.slot, digest, active_finalizers->generation,
            pending_finalizers ? next_finalizers(*this).generation : 0};
}

void SavannaState::open(BlockSlot slot) {
    if (slot / blocks_per_turn == header.slot / blocks_per_turn) return;
    if (is_proposal_due(*this)) pending_proposers = std::exchange(proposed_proposers, std::nullopt);
    if (is_final(*this, pending_proposers)) active_proposers = std::exchange(pending_proposers, std::nullopt);
    if (!pending_proposers) pending_proposers = std::exchange(proposed_proposers, std::nullopt);
}

void SavannaState::close(const Block& block, const Link& claim, const NewPolicies& policies,
                         const Digest& parent_digest) {
    ancestors.push_back(as_ancestor(parent_digest));
    follow_claim(*this, claim);
    advance_finalizers(*this, block.header);
    if (policies.finalizers) {
        proposed_finalizers.push_back({block.header.number(), policies.finalizers});
        newest_generation = policies.finalizers->generation;
    }
    if (policies.proposers) proposed_proposers = policies.proposers;
    id = block.id;
    header = block.header;
}

FinalityRecord SavannaState::record() const {
    const Ancestor claim = ancestors.empty() ? Ancestor{} : claimed_ancestor(*this);
    FinalityRecord record{.last_final = last_final(),
                          .commitments = {reversible_root(ancestors), claimed(), claim.finality_digest, claim.slot,
                                          header.slot, base_digest(*this)},
                          .active_generation = active_finalizers->generation,
                          .next_generation = next_finalizers(*this).generation};
    const Digest level2 = hash_of(next_finalizers_hash, pending_since, hash_of(record.commitments));
    record.digest = hash_of(finality_version, record.active_generation, record.next_generation,
                            header.proper() ? header.action_root : Digest{}, level2);
    if (ancestors.empty() || (pending_finalizers && pending_finalizers->since == header.number()))
        record.newly_pending = next_finalizers(*this);
    return record;
}

}  // namespace oribi::chain
