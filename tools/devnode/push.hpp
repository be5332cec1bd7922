#pragma once

#include "tools/abi/abi_cache.hpp"
#include "tools/devnode/dev_chain.hpp"

namespace oribi::devnode {

/// One action for `oribi push` to run, and what to set up for it.
struct PushRequest {
    antelope::Name account{};
    antelope::Name action{};
    Json data;  ///< A string of hex, or else a value for the account's ABI.
    std::vector<antelope::PermissionLevel> authorization;
    std::optional<antelope::Blob> code;  ///< It must have been admitted.
    std::optional<antelope::Blob> abi;   ///< As a chain stores it.
    std::vector<antelope::Name> new_accounts;
    std::vector<antelope::PermissionLevel> grants;  ///< The permissions that get the account's `eosio.code`.
    std::uint32_t runs = 1;                         ///< All but the last are undone.
};

/// Runs an action in a block of its own, which stays open. The views of the result last until that is sealed. Bad data
/// throws `std::invalid_argument`.
class Push {
public:
    Push(DevChain& chain, const PushRequest& request);

    chain::Execution execution;
    std::vector<RowChange> rows;
    std::vector<StackFrame> backtrace;      ///< Where it failed.
    std::vector<std::string> skipped_keys;  ///< Those of the data that are no fields.

    /// The delivery that failed, or else the last that was started. Null if none was.
    [[nodiscard]] const chain::ActionTrace* last_delivery() const;
    /// The option that may cure the failure, as a sentence. It is empty if none does.
    [[nodiscard]] std::string advice() const;
    /// The report, as docs/contracts.md describes it.
    [[nodiscard]] std::string json() const;

    abi::AbiOf abi_of;

private:
    antelope::Name account_;
    abi::AbiCache abis_;
};

}  // namespace oribi::devnode
