#include "tools/chain/consensus/header_rules.hpp"

#include "tools/chain/blocks/signing.hpp"

namespace oribi::chain {
namespace {

void check_extensions(BlockCheck check, std::span<const Extension> extensions, auto first, auto last) {
    int next = static_cast<int>(first);
    for (const Extension& extension : extensions) {
        check(extension.id >= next && extension.id <= static_cast<int>(last), Rule::extension_order, extension.id);
        next = extension.id + 1;
    }
}

/// What a header state needs of a header to follow it at all.
void check_link(BlockCheck check, const HeaderState& parent, const Header& header,
                const std::optional<FinalityExtension>& extension) {
    check.equal(Rule::previous_id, header.previous, parent.id());
    check.equal(Rule::schedule_version, header.schedule_version, parent.next_schedule_version());
    if (!extension) return;
    if (header.proper()) {
        const SavannaState::Link& before = parent.savanna->links.back();
        check(extension->claimed < header.number() &&
                  std::pair{extension->claimed, extension->strong} >= std::pair{before.target, before.strong},
              Rule::claim_order, extension->claimed, before.target);
    } else {
        check(
            !extension->strong && extension->claimed == (parent.savanna ? parent.savanna->claimed() : header.number()),
            Rule::transition_claim);
    }
}

void check_legacy_header(BlockCheck check, const HeaderState& parent, const Block& block) {
    const Header& header = block.header;
    const auto earlier = parent.legacy->last_produced.find(header.producer);
    // The difference wraps for a node too.
    check(earlier == parent.legacy->last_produced.end() || earlier->second < header.number() - header.confirmed,
          Rule::confirms_once);
    if (parent.features.has(Feature::wtmsig_block_signatures))
        check(!header.new_producers, Rule::schedule_form, "WTMSIG_BLOCK_SIGNATURES");
    else
        check(!has_extension(header.extensions, HeaderExtension::schedule) && block.more_signatures().empty(),
              Rule::needs_wtmsig);
    check(!has_extension(block.extensions, BlockExtension::quorum_certificate), Rule::no_early_certificate);
}

void check_form(BlockCheck check, const HeaderState& parent, const Block& block) {
    const Header& header = block.header;
    check(header.slot > parent.header().slot, Rule::later_slot, header.slot, parent.header().slot);
    check_extensions(check, header.extensions, HeaderExtension::features, HeaderExtension::finality);
    check_extensions(check, block.extensions, BlockExtension::signatures, BlockExtension::quorum_certificate);
    check.equal(Rule::scheduled_producer, header.producer, parent.scheduled_at(header.slot).name);
    if (!header.proper()) return check_legacy_header(check, parent, block);
    check(!header.new_producers && !has_extension(header.extensions, HeaderExtension::schedule), Rule::schedule_form,
          "Savanna");
    check(header.confirmed == 0, Rule::confirms_once);
}

std::vector<PublicKey> keys_that_signed(BlockCheck check, std::span<const Signature> signatures,
                                        const Digest& digest) try {
    require_canonical(signatures);
    return signing_keys(signatures, digest);
} catch (const Error& error) {
    check.broken(Rule::signature_form, error.what());
}

}  // namespace

CheckedHeader check_header(const HeaderState& parent, const Block& block, Validation validation) try {
    const Header& header = block.header;
    const BlockCheck check{header.number()};
    const std::optional<FinalityExtension> extension = FinalityExtension::of(header);
    check_link(check, parent, header, extension);
    if (validation >= Validation::unsigned_blocks) check_form(check, parent, block);

    const auto state = std::make_shared<HeaderState>(parent.opened_for(header));
    state->close(block, extension);
    if (validation < Validation::signed_blocks) return {state};

    Endorsement endorsement{parent.digest_to_sign(block), parent.scheduled_at(header.slot).authority};
    (void)block.more_signatures();  // A malformed list is a fault here, so that `verify_signatures` meets none.
    if (header.proper())
        endorsement.votes = check_certificate(*parent.savanna, parent.finality->digest, block, *extension, validation);
    return {state, std::move(endorsement)};
} catch (const Error& error) {
    BlockCheck{block.header.number()}.broken(Rule::well_formed, error.what());
}

std::optional<Fault> verify_signatures(const Block& block, const Endorsement& endorsement) try {
    const BlockCheck check{block.header.number()};
    const auto& [digest, authority, votes] = endorsement;
    std::vector<Signature> signatures = block.more_signatures();
    signatures.push_back(block.signature);
    check(signatures.size() <= authority.keys.size(), Rule::signature_count, signatures.size(), authority.keys.size());
    const std::vector<PublicKey> keys = keys_that_signed(check, signatures, digest);
    std::size_t known = 0;
    std::uint64_t weight = 0;
    for (const KeyWeight& entry : authority.keys) {
        if (!std::ranges::binary_search(keys, entry.key)) continue;
        ++known;
        weight += entry.weight;
    }
    check(known == keys.size(), Rule::producers_key);
    check(weight >= authority.threshold, Rule::signature_weight, weight, authority.threshold);
    for (const SignedVotes& set : votes) check(is_aggregate_of(set.signature, set.messages), Rule::vote_signature);
    return std::nullopt;
} catch (const Divergence& divergence) {
    return divergence.fault;
}

}  // namespace oribi::chain
