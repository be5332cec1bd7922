#include "tools/chain/consensus/legacy_state.hpp"

namespace oribi::chain {
namespace {

constexpr std::size_t most_blocks_owed = 1024;

/// The schedule that a header announces, in either form, and its hash.
std::optional<std::pair<Schedule, Digest>> announcement(const Header& header) {
    if (const std::optional<OldSchedule>& old = header.new_producers) return {{old->upgraded(), hash_of(*old)}};
    const auto schedule = find_extension<Schedule>(header.extensions, HeaderExtension::schedule);
    if (!schedule) return std::nullopt;
    return {{*schedule, hash_of(*schedule)}};
}

}  // namespace

std::optional<Schedule> announced_schedule(const Header& header) {
    const auto stated = announcement(header);
    return stated ? std::optional{stated->first} : std::nullopt;
}

Digest signing_digest(const Header& header, const Digest& root_of_earlier_ids, const Digest& pending_hash) {
    const auto announced = announcement(header);
    return hash_of(hash_of(hash_of(header), root_of_earlier_ids), announced ? announced->second : pending_hash);
}

LegacyState LegacyState::first(const Genesis& genesis) {
    const OldSchedule schedule{0, {{system_account, genesis.key}}};
    const Header header{.slot = slot_of(genesis.time), .confirmed = 1, .action_root = hash_of(genesis)};
    return {.number = 1,
            .active = schedule.upgraded(),
            .id = header.id(),
            .header = header,
            .pending = {0, hash_of(schedule), schedule.upgraded()},
            .features = std::vector<Digest>{}};
}

void LegacyState::open(BlockSlot slot, std::uint16_t confirmed) {
    const Producer& scheduled = active.producer_at(slot);
    const Name producer = scheduled.name;
    signing_authority = scheduled.authority;
    earlier_ids.append(id);
    ++number;

    // A producer vouches for what had been proposed before its block. Two thirds of them make it irreversible.
    const std::uint32_t vouched = proposed_irreversible;
    confirm(confirmed);
    std::vector<std::uint32_t> implied;
    implied.reserve(implied_irreversible.size());
    for (const auto& [name, block] : implied_irreversible) implied.push_back(name == producer ? vouched : block);
    std::ranges::sort(implied);
    irreversible = implied.empty() ? 0 : implied[(implied.size() - 1) / 3];

    implied_irreversible[producer] = vouched;
    if (!pending.schedule.producers.empty() && irreversible >= pending.announced_in) activate_pending();
    last_produced[producer] = number;
}

void LegacyState::confirm(std::uint16_t confirmed) {
    Blob& owed = confirmations_owed;
    if (owed.size() >= most_blocks_owed) owed.erase(owed.begin());
    owed.push_back(static_cast<std::byte>(active.producers.size() * 2 / 3 + 1));
    for (std::uint32_t age = 0; age <= confirmed && age < owed.size(); ++age) {
        const auto entry = owed.end() - 1 - age;
        *entry = static_cast<std::byte>(std::to_integer<int>(*entry) - 1);
        if (*entry != std::byte{}) continue;
        proposed_irreversible = number - age;
        owed.erase(owed.begin(), entry + 1);
        return;
    }
}

void LegacyState::activate_pending() {
    active = pending.schedule;
    pending.schedule.producers.clear();
    for (auto* blocks : {&last_produced, &implied_irreversible}) {
        std::map<Name, std::uint32_t> kept;
        for (const Producer& producer : active.producers)
            kept[producer.name] = blocks->try_emplace(producer.name, irreversible).first->second;
        *blocks = std::move(kept);
    }
}

void LegacyState::close(const Block& block) {
    if (const auto stated = announcement(block.header)) pending = {number, stated->second, stated->first};
    id = block.id;
    header = block.header;
    signature = block.signature;
    more_signatures = block.more_signatures();
}

}  // namespace oribi::chain
