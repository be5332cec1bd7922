#pragma once

#include "tools/chain/execution/tariff.hpp"
#include "tools/chain/state/network.hpp"

#include <oribi/antelope/keys.hpp>
#include <oribi/antelope/transaction.hpp>
#include <oribi/engine.hpp>

#include <filesystem>

namespace oribi::devnode {

/// What a command wants the development chain for.
enum class Use : std::uint8_t {
    serve,  ///< It keeps a block log, and the chain's clock runs.
    push,   ///< It adds one block, and then saves the state.
    read,   ///< It changes no file, and may run beside a server.
};

/// Which development chain is wanted. Where a folder has one already, these must not contradict it.
struct ChainOptions {
    std::optional<std::filesystem::path> folder;
    std::optional<std::filesystem::path> snapshot;  ///< The chain is a fork of this.
    std::optional<std::filesystem::path> genesis;   ///< A `genesis.json`.
    std::optional<antelope::PublicKey> key;         ///< What `eosio` gets on a new chain, in place of the genesis key.
    chain::Network network = chain::Network::antelope;
    bool no_features = false;            ///< A new chain starts with no protocol feature.
    bool keeps_chain_id = false;         ///< A fork has the id of the real chain.
    bool keeps_history = false;          ///< A server writes the state history, in a temporary folder.
    bool impersonates = false;           ///< Declared authorizations count as signed.
    std::optional<antelope::Time> time;  ///< When a push's block is to be, or where a server's clock starts.
    bool is_frozen = false;              ///< A server's clock moves only when a request moves it.
    chain::Tariff tariff;
    std::chrono::nanoseconds timeout = std::chrono::seconds{5};  ///< How long a transaction may run.
    LogSink log = [](LogLevel /*level*/, std::string_view /*text*/) {};
};

}  // namespace oribi::devnode
