#include "tools/chain/consensus/header_state.hpp"

namespace oribi::chain {
namespace {

std::vector<Digest> sorted_digests(FeatureSet features) {
    std::vector<Digest> digests;
    for (const FeatureInfo& info : all_features())
        if (features.has(info.feature)) digests.push_back(info.digest);
    std::ranges::sort(digests);
    return digests;
}

}  // namespace

FeatureSet with_features_of(const Header& header, FeatureSet features) {
    const BlockCheck check{header.number()};
    for (const Digest& digest : activated_features(header)) {
        const FeatureInfo* info = find_feature(digest);
        if (info == nullptr) check.broken(Rule::known_feature, digest);
        check(!features.has(info->feature) && features.has(dependencies(info->feature)), Rule::feature_order,
              info->name);
        features.add(info->feature);
    }
    return features;
}

std::vector<Digest> activated_features(const Header& header) {
    auto digests = find_extension<std::vector<Digest>>(header.extensions, HeaderExtension::features);
    require_header(!digests || !digests->empty(), "its list of protocol features is empty");
    return digests ? std::move(*digests) : std::vector<Digest>{};
}

SharedHeaderState HeaderState::of(std::optional<LegacyState> legacy, std::optional<SavannaState> savanna,
                                  FeatureSet features) {
    HeaderState state{std::move(legacy), std::move(savanna), features};
    if (state.savanna) state.finality = state.savanna->record();
    return std::make_shared<const HeaderState>(std::move(state));
}

HeaderState HeaderState::opened_for(const Header& next) const {
    // A node that replays keeps the legacy state for one more block, and so may a snapshot.
    HeaderState opened{next_is_proper() ? std::nullopt : legacy, savanna, features, finality};
    if (opened.legacy) opened.legacy->open(next.slot, next.confirmed);
    if (opened.savanna) opened.savanna->open(next.slot);
    return opened;
}

void HeaderState::close(const Block& block, const std::optional<FinalityExtension>& extension) {
    const FeatureSet before = std::exchange(features, with_features_of(block.header, features));
    const bool has_new_features = !before.has(features);
    if (legacy) {
        legacy->close(block);
        if (has_new_features || !legacy->features) legacy->features = sorted_digests(features);
    }
    if (!savanna && !extension) return;

    require_header(extension.has_value(), "it has no finality extension");
    const BlockSlot parent_slot = savanna ? savanna->header.slot : 0;
    std::optional<std::uint32_t> claimed;
    if (savanna) {
        if (const auto& change = extension->finalizers) {
            BlockCheck{block.header.number()}(change->generation > savanna->newest_generation,
                                              Rule::finalizer_generation, change->generation,
                                              savanna->newest_generation);
            new_policies.finalizers = change->applied_to(savanna->newest_finalizers());
        }
        if (extension->proposers)
            new_policies.proposers = extension->proposers->applied_to(savanna->newest_proposers());
        const std::optional<std::uint32_t> genesis = savanna->genesis_block();
        savanna->close(block, {block.header.number(), extension->claimed, extension->strong}, new_policies,
                       finality->digest);
        if (savanna->claimed() != genesis) claimed = savanna->claimed();
    } else {
        require_header(extension->finalizers && !extension->proposers, "it must start Savanna with finalizers alone");
        new_policies.finalizers = extension->finalizers->applied_to({});
        savanna = SavannaState::first(block, *new_policies.finalizers, legacy->active);
    }
    if (has_new_features || !savanna->features) savanna->features = sorted_digests(features);
    finality = savanna->record();
    finality->parent_slot = parent_slot;
    finality->claimed = claimed;
    if (legacy && next_is_proper()) dropped_legacy = std::exchange(legacy, std::nullopt);
}

Digest HeaderState::digest_to_sign(const Block& next) const {
    if (next.header.proper()) return next.id;
    MerkleFrontier earlier_ids = legacy->earlier_ids;
    earlier_ids.append(legacy->id);
    return signing_digest(next.header, earlier_ids.root(), legacy->pending.hash);
}

NewPolicies HeaderState::policies_from(const Proposals& proposals, BlockSlot slot) const {
    NewPolicies policies;
    if (next_era() == Era::transition) return policies;
    policies.finalizers = proposals.finalizers;
    if (policies.finalizers) policies.finalizers->generation = savanna ? savanna->newest_generation + 1 : 1;
    if (!proposals.producers) return policies;
    if (const Schedule& newest = savanna->newest_proposers().schedule; newest.producers != *proposals.producers)
        policies.proposers = {slot, {newest.version + 1, *proposals.producers}};
    return policies;
}

}  // namespace oribi::chain
