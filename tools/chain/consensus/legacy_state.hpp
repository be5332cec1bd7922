#pragma once

#include "tools/chain/blocks/block.hpp"
#include "tools/chain/blocks/merkle.hpp"
#include "tools/chain/state/genesis.hpp"

namespace oribi::chain {

/// What the headers so far say before Savanna: which blocks are irreversible, and so who produces. It is laid out as
/// in a snapshot. Its methods throw `Error` for a header that does not fit.
struct LegacyState {
    struct PendingSchedule {
        std::uint32_t announced_in = 0;
        Digest hash{};
        Schedule schedule;  ///< It has no producers once it is active.
    };

    std::uint32_t number = 0;
    std::uint32_t proposed_irreversible = 0;
    std::uint32_t irreversible = 0;
    Schedule active;
    MerkleFrontier<Tree::legacy> earlier_ids;
    std::map<Name, std::uint32_t> last_produced;
    std::map<Name, std::uint32_t> implied_irreversible;
    SigningAuthority signing_authority;
    Blob confirmations_owed;  ///< By each of the latest blocks.
    Digest id{};
    Header header;
    Signature signature;
    PendingSchedule pending;
    std::optional<std::vector<Digest>> features;
    std::vector<Signature> more_signatures;

    /// The state at block 1.
    [[nodiscard]] static LegacyState first(const Genesis& genesis);

    /// Starts on the next block, which may make the pending schedule active.
    void open(BlockSlot slot, std::uint16_t confirmed);
    /// Ends it, and makes pending the schedule that its header announces.
    void close(const Block& block);

private:
    void confirm(std::uint16_t confirmed);
    void activate_pending();
};

/// The schedule that a header announces, in either form.
[[nodiscard]] std::optional<Schedule> announced_schedule(const Header& header);

/// What a producer signs before Savanna. `pending_hash` is that of the schedule that was pending before this header.
[[nodiscard]] Digest signing_digest(const Header& header, const Digest& root_of_earlier_ids,
                                    const Digest& pending_hash);

}  // namespace oribi::chain
