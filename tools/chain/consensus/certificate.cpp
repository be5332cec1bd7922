#include "tools/chain/consensus/certificate.hpp"

namespace oribi::chain {
namespace {

enum class Vote : std::uint8_t { none, weak, strong };

/// A weak vote signs the finality digest with these after it.
constexpr std::string_view weak_suffix = "WEAK";

const FinalizerPolicy& policy_of(BlockCheck check, const SavannaState& parent, std::uint32_t generation) {
    if (parent.active_finalizers->generation == generation) return *parent.active_finalizers;
    if (parent.pending_finalizers && parent.pending_finalizers->policy->generation == generation)
        return *parent.pending_finalizers->policy;
    check(parent.claimed_finalizers && parent.claimed_finalizers->generation == generation, Rule::known_finalizers);
    return *parent.claimed_finalizers;
}

/// The vote of each finalizer, if together they are a quorum.
std::vector<Vote> count_votes(BlockCheck check, const Votes& votes, const FinalizerPolicy& policy) {
    check(votes.strong || votes.weak, Rule::has_votes);
    std::vector<Vote> cast(policy.finalizers.size());
    std::uint64_t weight = 0;
    const auto add = [&](const std::optional<Voters>& voters, Vote vote) {
        if (!voters) return;
        check(voters->bits.size() == cast.size(), Rule::voter_count, voters->bits.size(), cast.size());
        for (std::size_t i = 0; i < cast.size(); ++i) {
            if (!voters->bits[i]) continue;
            check(std::exchange(cast[i], vote) == Vote::none, Rule::single_vote);
            weight += policy.finalizers[i].weight;
        }
    };
    add(votes.strong, Vote::strong);
    add(votes.weak, Vote::weak);
    check(weight >= policy.threshold, Rule::quorum, weight, policy.threshold);
    return cast;
}

SignedVotes signed_by(const Votes& votes, std::span<const Vote> cast, const FinalizerPolicy& policy,
                      const Digest& digest) {
    SignedVotes result{votes.signature};
    const auto add = [&](Vote vote, Blob message) {
        BlsMessage& added = result.messages.emplace_back(BlsMessage{std::move(message)});
        for (std::size_t i = 0; i < cast.size(); ++i)
            if (cast[i] == vote) added.keys.push_back(policy.finalizers[i].key);
    };
    if (votes.strong) add(Vote::strong, to_bytes(digest));
    if (votes.weak) add(Vote::weak, to_bytes(digest, Verbatim{std::as_bytes(std::span{weak_suffix})}));
    return result;
}

}  // namespace

std::vector<SignedVotes> check_certificate(const SavannaState& parent, const Digest& parent_digest, const Block& block,
                                           const FinalityExtension& claim, Validation validation) {
    const BlockCheck check{block.header.number()};
    const SavannaState::Link& before = parent.links.back();
    const auto certificate = find_extension<QuorumCertificate>(block.extensions, BlockExtension::quorum_certificate);
    if (claim.claimed == before.target && claim.strong == before.strong) {
        check(!certificate, Rule::no_needless_certificate);
        return {};
    }
    check(certificate.has_value(), Rule::has_certificate);
    const auto& [claimed, active_votes, pending_votes] = *certificate;
    check(claimed == claim.claimed, Rule::certificate_block, claimed, claim.claimed);
    check(claim.strong == (!active_votes.weak && !(pending_votes && pending_votes->weak)), Rule::certificate_strength);

    const SavannaState::Ancestor voted = claimed == parent.header.number()
                                             ? parent.as_ancestor(parent_digest)
                                             : parent.ancestors.at(claimed - parent.last_final());
    check(pending_votes.has_value() == (voted.pending_generation != 0), Rule::pending_votes);
    const FinalizerPolicy& active = policy_of(check, parent, voted.active_generation);
    const std::vector<Vote> by_active = count_votes(check, active_votes, active);
    const bool wants_signatures = validation == Validation::everything;
    std::vector<SignedVotes> all;
    if (wants_signatures) all.push_back(signed_by(active_votes, by_active, active, voted.finality_digest));
    if (!pending_votes) return all;

    const FinalizerPolicy& pending = policy_of(check, parent, voted.pending_generation);
    const std::vector<Vote> by_pending = count_votes(check, *pending_votes, pending);
    std::map<Blob, Vote> by_key;
    for (std::size_t i = 0; i < by_pending.size(); ++i) by_key.emplace(pending.finalizers[i].key, by_pending[i]);
    for (std::size_t i = 0; i < by_active.size(); ++i) {
        const auto other = by_key.find(active.finalizers[i].key);
        check(other == by_key.end() || other->second == by_active[i], Rule::same_vote_in_both_policies);
    }
    if (wants_signatures) all.push_back(signed_by(*pending_votes, by_pending, pending, voted.finality_digest));
    return all;
}

}  // namespace oribi::chain
