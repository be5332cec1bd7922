#pragma once

#include <cstdint>

namespace oribi::chain {

/// How much of a block is checked. Each includes the one before it. Records store these numbers.
enum class Validation : std::int8_t {
    own_blocks = -1,  ///< Only links and roots, for a chain that reads back what it has made.
    unsigned_blocks,  ///< The rules of a header.
    signed_blocks,    ///< The producer's signature, the form of a quorum certificate, and Savanna's changes of policy.
    everything,       ///< A certificate's BLS signatures, and all that a node checks of a transaction.
};

/// The checks that a transaction gets, beyond those that none can skip.
struct Checks {
    bool authority = false;  ///< Declared permissions fit their actions, inline ones too, and context-free actions run.
    bool signers = false;    ///< Each of its signatures is well formed, and by another key.
    bool signatures = false;  ///< Its keys satisfy those permissions.
    bool freshness = false;   ///< It has not expired, and refers to a block of this chain.
    bool limits = false;      ///< Its payers can afford its CPU and NET.
    bool producing = false;   ///< The rules that bind only a producer, such as the caps on `mod_exp`.
};

namespace checks {

/// For a block that the network has made irreversible.
inline constexpr Checks replay{};
inline constexpr Checks validate{
    .authority = true, .signers = true, .signatures = true, .freshness = true, .limits = true};
inline constexpr Checks produce{
    .authority = true, .signers = true, .signatures = true, .freshness = true, .limits = true, .producing = true};
/// For a transaction that is only tried, and need not be signed yet.
inline constexpr Checks compute{
    .authority = true, .signers = true, .freshness = true, .limits = true, .producing = true};
/// A producer's checks, with the declared permissions taken as signed.
inline constexpr Checks impersonate{.authority = true, .freshness = true, .limits = true, .producing = true};
/// For the actions of a transaction whose envelope means nothing here.
inline constexpr Checks trial{.authority = true, .producing = true};

}  // namespace checks

}  // namespace oribi::chain
