#pragma once

#include "tools/chain/state/network.hpp"
#include "tools/chain/types.hpp"

namespace oribi::chain {

class State;

/// What a chain starts from. Its hash is the chain id.
struct Genesis {
    Time time = first_slot_time;
    PublicKey key;
    Config config;
};

/// What an account is billed for, besides its two permissions.
inline constexpr std::int64_t account_bytes = 2048;
inline constexpr std::int64_t link_bytes = 144;
inline constexpr std::int64_t ram_per_code_byte = 10;

/// The account whose permissions follow the active producers: `active`, its child `major` and its grandchild `minor`.
inline constexpr Name producers_account = "eosio.prods"_n;
inline constexpr Name major_permission = "prod.major"_n;
inline constexpr Name minor_permission = "prod.minor"_n;

/// Gives a new state the chain id, the configuration and the three built-in accounts. WAX's main chain is known by
/// its id, whatever `network` says.
void initialize(State& state, const Genesis& genesis, Network network = Network::antelope);

/// The ABI that `eosio` is born with.
[[nodiscard]] Blob system_abi();

}  // namespace oribi::chain
