#include "tools/chain/consensus/certificate.hpp"

namespace oribi::chain {
namespace {

enum class Vote : std::uint8_t { none, weak, strong };

/// A weak vote signs the finality digest with these after it.
constexpr std::string_view weak_suffix = "WEAK";

const FinalizerPolicy& policy_of(const SavannaState& parent, std::uint32_t generation) {
    if (parent.active_finalizers->generation == generation) return *parent.active_finalizers;
    if (parent.pending_finalizers && parent.pending_finalizers->policy->generation == generation)
        return *parent.pending_finalizers->policy;
    require_header(parent.claimed_finalizers && parent.claimed_finalizers->generation == generation,
                   "it claims a block whose finalizers are no longer known");
    return *parent.claimed_finalizers;
}

/// The vote of each finalizer, if together they are a quorum.
std::vector<Vote> count(const Votes& votes, const FinalizerPolicy& policy) {
    require_header(votes.strong || votes.weak, "its certificate has no votes");
    std::vector<Vote> cast(policy.finalizers.size());
    std::uint64_t weight = 0;
    const auto add = [&](const std::optional<Voters>& voters, Vote vote) {
        if (!voters) return;
        require_header(voters->bits.size() == cast.size(), "its certificate is for ", voters->bits.size(),
                       " finalizers, and the policy has ", cast.size());
        for (std::size_t i = 0; i < cast.size(); ++i) {
            if (!voters->bits[i]) continue;
            require_header(std::exchange(cast[i], vote) == Vote::none, "a finalizer votes both weakly and strongly");
            weight += policy.finalizers[i].weight;
        }
    };
    add(votes.strong, Vote::strong);
    add(votes.weak, Vote::weak);
    require_header(weight >= policy.threshold, "its certificate has the weight ", weight, ", and a quorum is ",
                   policy.threshold);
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
                                           Validation validation) {
    const SavannaState::Link claim = SavannaState::claim_of(block.header), &before = parent.links.back();
    const auto certificate = find_extension<QuorumCertificate>(block.extensions, BlockExtension::quorum_certificate);
    if (claim.target == before.target && claim.strong == before.strong) {
        require_header(!certificate, "it has a certificate, though its claim is not new");
        return {};
    }
    require_header(certificate.has_value(), "it has no certificate for its claim");
    const auto& [claimed, active_votes, pending_votes] = *certificate;
    require_header(claimed == claim.target, "its certificate is for another block than its claim");
    require_header(claim.strong == (!active_votes.weak && !(pending_votes && pending_votes->weak)),
                   "its certificate is not as strong or as weak as its claim");

    const SavannaState::Ancestor voted = claimed == parent.header.number()
                                             ? parent.as_ancestor(parent_digest)
                                             : parent.ancestors.at(claimed - parent.last_final());
    require_header(pending_votes.has_value() == (voted.pending_generation != 0),
                   "its certificate must have the votes of a pending policy if there was one, and only then");
    const FinalizerPolicy& active = policy_of(parent, voted.active_generation);
    const std::vector<Vote> by_active = count(active_votes, active);
    const bool wants_signatures = validation == Validation::everything;
    std::vector<SignedVotes> all;
    if (wants_signatures) all.push_back(signed_by(active_votes, by_active, active, voted.finality_digest));
    if (!pending_votes) return all;

    const FinalizerPolicy& pending = policy_of(parent, voted.pending_generation);
    const std::vector<Vote> by_pending = count(*pending_votes, pending);
    std::map<Blob, Vote> by_key;
    for (std::size_t i = 0; i < by_pending.size(); ++i) by_key.emplace(pending.finalizers[i].key, by_pending[i]);
    for (std::size_t i = 0; i < by_active.size(); ++i) {
        const auto other = by_key.find(active.finalizers[i].key);
        require_header(other == by_key.end() || other->second == by_active[i],
                       "a finalizer of both policies votes differently in each");
    }
    if (wants_signatures) all.push_back(signed_by(*pending_votes, by_pending, pending, voted.finality_digest));
    return all;
}

}  // namespace oribi::chain
