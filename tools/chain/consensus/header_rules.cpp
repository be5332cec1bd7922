#include "tools/chain/consensus/header_rules.hpp"

#include "tools/chain/blocks/signing.hpp"

namespace oribi::chain {
namespace {

void check_extensions(std::span<const Extension> extensions, auto first, auto last) {
    int next = static_cast<int>(first);
    for (const Extension& extension : extensions) {
        require_header(extension.id >= next && extension.id <= static_cast<int>(last), "its extension ", extension.id,
                       " is unknown, repeated or out of order");
        next = extension.id + 1;
    }
}

bool has(std::span<const Extension> extensions, auto id) {
    return std::ranges::count(extensions, static_cast<std::uint16_t>(id), &Extension::id) != 0;
}

void check_legacy(const HeaderState& parent, FeatureSet features, const Block& block) {
    const Header& header = block.header;
    const auto earlier = parent.legacy->last_produced.find(header.producer);
    // The difference wraps for a node too.
    require_header(
        earlier == parent.legacy->last_produced.end() || earlier->second < header.number() - header.confirmed,
        "its producer confirms a block twice");
    if (features.has(Feature::wtmsig_block_signatures)) {
        require_header(!header.new_producers, "it has a schedule in the form from before WTMSIG_BLOCK_SIGNATURES");
    } else {
        require_header(!has(header.extensions, HeaderExtension::schedule) && block.more_signatures().empty(),
                       "its schedule or its further signatures need WTMSIG_BLOCK_SIGNATURES");
    }
    require_header(!has(block.extensions, BlockExtension::quorum_certificate), "it has a certificate before Savanna");
    if (!parent.savanna && !has(header.extensions, HeaderExtension::finality)) return;
    const SavannaState::Link claim = SavannaState::claim_of(header);
    require_header(!claim.strong && claim.target == (parent.savanna ? parent.savanna->claimed() : header.number()),
                   "it claims a quorum during the transition to Savanna");
}

void check_claim(const SavannaState& parent, const Header& header) {
    const SavannaState::Link claim = SavannaState::claim_of(header), &before = parent.links.back();
    require_header(
        claim.target < claim.source && std::pair{claim.target, claim.strong} >= std::pair{before.target, before.strong},
        "it claims a block that it cannot");
}

[[noreturn]] void reject(const Block& block, const Error& error) {
    Divergence divergence{block.header.number(), error.what()};
    divergence.is_badly_signed = true;
    throw Divergence{divergence};
}

}  // namespace

void check_header(const HeaderState& parent, FeatureSet features, const Block& block) {
    const Header& header = block.header;
    check_extensions(header.extensions, HeaderExtension::features, HeaderExtension::finality);
    check_extensions(block.extensions, BlockExtension::signatures, BlockExtension::quorum_certificate);
    const Name scheduled = parent.scheduled_at(header.slot).name;
    require_header(header.producer == scheduled, "its producer is ", header.producer, ", but it is the turn of ",
                   scheduled);
    if (!header.proper()) return check_legacy(parent, features, block);
    require_header(!header.new_producers, "it has a schedule in the form from before Savanna");
    check_claim(*parent.savanna, header);
}

std::optional<Endorsement> Endorsement::of(const Block& block, const HeaderState& parent, const Digest& parent_finality,
                                           Validation validation) try {
    if (validation == Validation::unsigned_blocks) return std::nullopt;
    Endorsement endorsement{block.id, parent.scheduled_at(block.header.slot).authority};
    if (block.header.proper()) {
        endorsement.votes = check_certificate(*parent.savanna, parent_finality, block, validation);
    } else {
        MerkleFrontier earlier_ids = parent.legacy->earlier_ids;
        earlier_ids.append(parent.legacy->id);
        endorsement.digest = signing_digest(block.header, earlier_ids.root(), parent.legacy->pending.hash);
    }
    return endorsement;
} catch (const Error& error) {
    reject(block, error);
}

void Endorsement::verify(const Block& block) const try {
    std::vector<Signature> signatures = block.more_signatures();
    signatures.push_back(block.signature);
    require_header(signatures.size() <= authority.keys.size(), "it has more signatures than its producer has keys");
    require_canonical(signatures);
    const std::vector<PublicKey> keys = signing_keys(signatures, digest);
    std::size_t known = 0;
    std::uint64_t weight = 0;
    for (const KeyWeight& entry : authority.keys) {
        if (!std::ranges::binary_search(keys, entry.key)) continue;
        ++known;
        weight += entry.weight;
    }
    require_header(known == keys.size(), "it has a signature that is not its producer's");
    require_header(weight >= authority.threshold, "it has too few of its producer's signatures");
    for (const SignedVotes& set : votes)
        require_header(is_aggregate_of(set.signature, set.messages), "the signature of its certificate is wrong");
} catch (const Error& error) {
    reject(block, error);
}

}  // namespace oribi::chain
