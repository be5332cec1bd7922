#pragma once

#include "support/json.hpp"
#include "tools/chain/state/network.hpp"

#include <oribi/antelope/error.hpp>
#include <oribi/antelope/transaction.hpp>
#include <oribi/engine.hpp>

#include <chrono>
#include <filesystem>

namespace oribi::node {

/// Of an ABI's file.
inline constexpr std::uint64_t max_abi_bytes = 20 << 20;

/// Where a local chain comes from: what was saved, or else the snapshot, or else nothing.
struct ChainSource {
    std::optional<Bytes> saved;
    std::optional<std::filesystem::path> snapshot;  ///< A saved chain must have started from it.
    chain::Network network = chain::Network::antelope;
};

struct PushRules {
    /// Creates only the contract's account and the authorizers, and grants no `eosio.code`.
    bool strict = false;
    std::optional<antelope::Time> time;                          ///< Of the block, which cannot be before the last.
    std::chrono::nanoseconds timeout = std::chrono::seconds{5};  ///< Of each run.
    std::uint32_t runs = 1;                                      ///< All but the last are undone.
};

struct PushResult {
    Json report;  ///< As docs/contracts.md describes it.
    std::optional<antelope::Error> error;
    std::vector<std::string> skipped_keys;  ///< Of the data, since they are no fields.
};

/// A chain for trying contracts: nothing is signed, and accounts appear when they are named. Bad input throws
/// `std::invalid_argument`, and a bad snapshot `InputError`.
class LocalChain {
public:
    explicit LocalChain(const ChainSource& source, const PushRules& rules = {});
    ~LocalChain();

    [[nodiscard]] bool has_account(antelope::Name account) const;
    void set_code(antelope::Name account, Bytes wasm);
    /// As JSON or binary.
    void set_abi(antelope::Name account, std::string_view content);

    /// Runs an action in a block of its own. `data` is a string of hex, or else a value for the account's ABI. If the
    /// action fails it changes nothing.
    [[nodiscard]] PushResult push(const Engine& engine, antelope::Name account, antelope::Name action, const Json& data,
                                  std::span<const antelope::PermissionLevel> authorization);

    /// Answers a request for `get_table_rows`, with each row decoded, or as hex if the ABI does not describe it.
    [[nodiscard]] Json rows(const Json& request);

    [[nodiscard]] std::vector<std::byte> save() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace oribi::node
