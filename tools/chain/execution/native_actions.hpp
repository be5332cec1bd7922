#pragma once

#include "tools/chain/state/state.hpp"

namespace oribi::chain {

class ActionRunner;
struct PendingBlock;

// The data of the native actions.

struct NewAccount {
    Name creator{};
    Name name{};
    Authority owner;
    Authority active;
};

struct SetCode {
    Name account{};
    std::uint8_t vm_type = 0;
    std::uint8_t vm_version = 0;
    Bytes code;
};

struct SetAbi {
    Name account{};
    Bytes abi;
};

struct UpdateAuth {
    Name account{};
    Name permission{};
    Name parent{};
    Authority authority;
};

// The data of `deleteauth` is a `PermissionLevel`, and that of `unlinkauth` is a `LinkKey`.

struct LinkAuth {
    LinkKey key;
    Name permission{};
};

struct CancelDelay {
    PermissionLevel authorizer{};
    Digest id{};
};

// What `setcode` and `setabi` do once they have passed their checks. They return the RAM that the account then needs
// more.
[[nodiscard]] std::int64_t change_code(State& state, const Account& account, const Digest& hash, Bytes code,
                                       const PendingBlock& block);
[[nodiscard]] std::int64_t change_abi(State& state, const Account& account, Bytes abi);

/// Does what the chain itself does when `eosio` receives one of its own actions, which for most is nothing.
void run_native_action(ActionRunner& runner, const Action& action);

}  // namespace oribi::chain
