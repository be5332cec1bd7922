#include "tools/chain/state/genesis.hpp"

#include "executor/antelope/sha256.hpp"
#include "tools/chain/state/state.hpp"

namespace oribi::chain {

void initialize(State& state, const Genesis& genesis, Network network) {
    constexpr std::string_view wax_chain_id = "1064487b3cd1a897ce03ae5b6a865651747e2e152090f99c1d19d44e01aea5a4";
    state.chain_id = hash_of(genesis);
    state.parameters.config = genesis.config;
    state.allow_imports(std::nullopt);
    state.allow_imports(to_hex(state.chain_id) == wax_chain_id ? Network::wax : network);

    const auto permit = [&](PermissionLevel level, const Permission* parent, const Authority& authority) {
        return &state.create_permission(level, parent, authority, genesis.time);
    };
    const auto create = [&](Name name, const Authority& owner, const Authority& active) {
        state.create_account(name, slot_of(genesis.time)).ram_usage =
            account_bytes + permission_bytes(owner) + permission_bytes(active);
        return permit({name, active_permission}, permit({name, owner_permission}, nullptr, owner), active);
    };
    const Authority nobody{.threshold = 1};
    const Authority genesis_key{.threshold = 1, .keys = {{genesis.key, 1}}};
    const Authority producers{.threshold = 1, .accounts = {{{system_account, active_permission}, 1}}};

    create(system_account, genesis_key, genesis_key);
    create("eosio.null"_n, nobody, nobody);
    Permission* active = create(producers_account, nobody, producers);
    // Nobody is billed for these two, nor for the ABI.
    permit({producers_account, minor_permission}, permit({producers_account, major_permission}, active, producers),
           producers);
    Account& system = state.account(system_account);
    system.privileged = true;
    system.abi = system_abi();
}

}  // namespace oribi::chain
