#pragma once

#include "tools/chain/execution/native_actions.hpp"
#include "tools/chain/execution/transaction_runner.hpp"
#include "tools/chain/state/genesis.hpp"

#include <gtest/gtest.h>

namespace oribi::chain {

/// A chain without blocks, with the accounts `alice` and `bob`, that runs transactions as a producer does.
class LocalChain : public testing::Test {
protected:
    static constexpr PermissionLevel alice{"alice"_n, active_permission};
    static constexpr PermissionLevel bob{"bob"_n, active_permission};
    static constexpr PermissionLevel eosio{system_account, active_permission};

    LocalChain() {
        initialize(state, {});
        runner.actions().block = {.number = 2, .slot = 1};
        for (const Name name : {alice.actor, bob.actor})
            EXPECT_EQ(native("newaccount"_n, eosio, NewAccount{system_account, name, by_key(1), by_key(1)}), "ok");
    }

    static PublicKey key(int number) { return {.point = {static_cast<std::byte>(number)}}; }
    static Authority by_key(int number) { return {.threshold = 1, .keys = {{key(number), 1}}}; }

    /// Returns "ok" or the name of the error.
    std::string push(Name account, Name name, PermissionLevel level, const Blob& data = {},
                     std::uint32_t delay = 0) try {
        const Blob action = to_bytes(Action{account, name, {&level, 1}, data});
        log.clear();
        TransactionReceipt receipt;
        InputTransaction& input = receipt.input;
        input.decode(log.arena.store(Transaction{.expiration = ++nonce_, .delay_sec = delay, .actions = {action, 1}}),
                     log.arena);
        last_id = input.id = sha256(input.packed);
        Session session{state};
        runner.apply(receipt, checks::trial, log);
        session.keep();
        return "ok";
    } catch (const Error& error) {
        return std::string{error.name()};
    }

    std::string native(Name name, PermissionLevel level, const auto& data) {
        return push(system_account, name, level, to_bytes(data));
    }

    std::string permit(PermissionLevel level, Name parent, const Authority& authority) {
        return native("updateauth"_n, {level.actor, owner_permission},
                      UpdateAuth{level.actor, level.permission, parent, authority});
    }

    void activate(Feature feature) { state.features.add(feature); }

    State state;
    Contracts contracts{Engine{{.strategy = Strategy::interpreter}}, 2};
    TransactionRunner runner{state, contracts};
    ReceiptLog log{.detail = Detail::console};
    Digest last_id{};

private:
    std::uint32_t nonce_ = 0;
};

}  // namespace oribi::chain
