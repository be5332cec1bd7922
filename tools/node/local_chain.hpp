#pragma once

#include "tools/abi/json.hpp"
#include "tools/chain/state/network.hpp"

#include <oribi/antelope/error.hpp>
#include <oribi/antelope/transaction.hpp>
#include <oribi/engine.hpp>

namespace oribi::node {

/// Of an ABI as JSON.
inline constexpr std::uint64_t max_abi_bytes = 20 << 20;

struct PushResult {
    abi::Json report;  ///< As docs/contracts.md describes it.
    std::optional<antelope::Error> error;
};

/// A chain for trying contracts: every feature is active, nothing is signed, and accounts appear when they are named.
/// Bad input throws `std::invalid_argument`.
class LocalChain {
public:
    /// Continues from what `save` gave, or starts anew as a chain of that network.
    explicit LocalChain(std::optional<Bytes> saved = {}, chain::Network network = chain::Network::antelope);
    ~LocalChain();

    void set_code(antelope::Name account, Bytes wasm);
    void set_abi(antelope::Name account, std::string_view json);

    /// Runs an action in a block of its own. `data` is a string of hex, or else a value for the account's ABI. If the
    /// action fails it changes nothing.
    [[nodiscard]] PushResult push(const Engine& engine, antelope::Name account, antelope::Name action,
                                  const abi::Json& data, std::span<const antelope::PermissionLevel> authorization);

    /// The primary rows in order, as an array. One that the ABI does not describe is hex.
    [[nodiscard]] abi::Json rows(antelope::Name account, antelope::Name scope, antelope::Name table);

    [[nodiscard]] std::vector<std::byte> save() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace oribi::node
