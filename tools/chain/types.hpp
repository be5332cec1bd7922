#pragma once

// The vocabulary of a chain, most of which is the Antelope host's.

#include "executor/antelope/producer_format.hpp"
#include "tools/chain/errors.hpp"

#include <oribi/antelope/chain.hpp>

namespace oribi::chain {

using namespace antelope;

/// Half-seconds since 2000.
using BlockSlot = std::uint32_t;

inline constexpr Time first_slot_time = 946'684'800 * one_second;

[[nodiscard]] constexpr Time time_of(BlockSlot slot) noexcept { return first_slot_time + slot * (one_second / 2); }
[[nodiscard]] constexpr BlockSlot slot_of(Time time) noexcept {
    return static_cast<BlockSlot>((time / 1000 - first_slot_time / 1000) / 500);
}

inline constexpr Name system_account = "eosio"_n;
inline constexpr Name owner_permission = "owner"_n;
inline constexpr Name active_permission = "active"_n;
/// Linked to an action, it lets any permission authorize it.
inline constexpr Name any_permission = "eosio.any"_n;
/// What a contract gives when it sends an action.
inline constexpr Name code_permission = "eosio.code"_n;

inline constexpr BlockSlot blocks_per_turn = 12;

struct Schedule {
    std::uint32_t version = 0;
    std::vector<Producer> producers;

    friend bool operator==(const Schedule&, const Schedule&) = default;

    [[nodiscard]] const Producer& producer_at(BlockSlot slot) const {
        require(!producers.empty(), ErrorCode::assert_exception, "the producer schedule is empty");
        return producers[slot / blocks_per_turn % producers.size()];
    }
};

/// Compares a hash that a block states with the one computed for it.
inline void expect_hash(std::uint32_t block, std::string_view what, const Digest& stated, const Digest& computed) {
    if (stated != computed)
        throw Divergence{block, concat("the ", what, " is ", to_hex(stated), " in the log but ", to_hex(computed),
                                       " in the replay")};
}

}  // namespace oribi::chain
