#pragma once

#include "tools/chain/state/state.hpp"

namespace oribi::chain {

class ActionRunner;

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

/// Does what the chain itself does when `eosio` receives one of its own actions, which for most is nothing.
void run_native_action(ActionRunner& runner, const Action& action);

}  // namespace oribi::chain
