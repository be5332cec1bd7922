#include "tools/chain/snapshot/head_reader.hpp"

#include "tools/chain/snapshot/layout.hpp"

namespace oribi::chain {
namespace {

/// Producers had one key each, and a block one signature.
LegacyState read_version_2(InputStream& in) {
    LegacyState s;
    OldSchedule active;
    OldSchedule pending;
    PublicKey key;
    unpack(in, s.number, s.proposed_irreversible, s.irreversible, active, s.earlier_ids, s.last_produced,
           s.implied_irreversible, key, s.confirmations_owed, s.id, s.header, s.signature, s.pending.announced_in,
           s.pending.hash, pending, s.features);
    s.active = active.upgraded();
    s.pending.schedule = pending.upgraded();
    s.signing_authority = {1, {{key, 1}}};
    return s;
}

bool is_whole(const auto& tree) { return std::cmp_equal(std::popcount(tree.leaves), tree.peaks.size()); }

void check_head(const LegacyState& s) {
    require_header(s.id == s.header.id() && s.number == s.header.number(), "its block id is not that of its header");
    require_header(is_whole(s.earlier_ids) && s.earlier_ids.leaves + 1 == s.number, "its tree of block ids is damaged");
}

void check_head(const SavannaState& s, const FinalityTree& tree) {
    const std::uint32_t number = s.header.number();
    const auto has_policy = [](const SavannaState::Waiting& waiting) { return waiting.policy.has_value(); };
    require_header(s.id == s.header.id(), "its block id is not that of its header");
    require_header(s.features && s.active_finalizers && s.active_proposers &&
                       std::ranges::all_of(s.proposed_finalizers, has_policy) &&
                       (!s.pending_finalizers || has_policy(*s.pending_finalizers)),
                   "it lacks its features or a policy");
    require_header(!s.links.empty() && std::ranges::is_sorted(s.links, {}, &SavannaState::Link::target) &&
                       s.claimed() <= number && s.ancestors.size() == number - s.last_final() &&
                       (s.ancestors.empty() || s.claimed() < number),
                   "its claims do not fit its block");
    require_header(is_whole(tree.leaves) && tree.leaves.leaves <= number && tree.roots.size() == s.ancestors.size() + 1,
                   "its finality tree is missing or damaged");
}

}  // namespace

HeaderState read_head(InputStream& in, std::uint32_t version, ChainState& chain) {
    std::optional<LegacyState> legacy;
    std::optional<SavannaState> savanna;
    if (version == layout::version)
        unpack(in, legacy, savanna);
    else
        legacy = version == 2 ? read_version_2(in) : unpacked<LegacyState>(in);
    if (savanna && unpacked<bool>(in)) unpack(in, chain.finality);

    require_header(legacy || savanna, "it has no header state");
    require_header(savanna || !legacy->header.proper(), "its block is under Savanna, but its header state is not");
    require_header(!legacy || !savanna || legacy->id == savanna->id, "its two header states are of different blocks");
    require_header((savanna ? savanna->header : legacy->header).number() + 1 > 1, "its block number is out of range");
    if (legacy) check_head(*legacy);
    if (savanna) check_head(*savanna, chain.finality);
    return {std::move(legacy), std::move(savanna)};
}

}  // namespace oribi::chain
