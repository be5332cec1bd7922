#pragma once

#include "support/lru.hpp"
#include "tools/abi/abi.hpp"
#include "tools/chain/state/state.hpp"

namespace oribi::abi {

/// Reads the ABIs that accounts have stored, each when it is first needed. It goes by the identity of their bytes, so
/// it need not be told of a change or of an undo. One thread uses it at a time.
class AbiCache {
public:
    /// A chain stores any bytes as an ABI. Those that are none define nothing. The result lasts until the next call.
    [[nodiscard]] const Abi& of(const chain::SharedBlob& stored);
    /// The ABI of an account that does not exist defines nothing.
    [[nodiscard]] const Abi& of(const chain::State& state, antelope::Name account);

private:
    struct Entry {
        chain::SharedBlob stored;  ///< This keeps any other bytes from getting their identity.
        Abi abi;
    };

    static constexpr std::uint64_t most_stored_bytes = 32 << 20;

    Lru<const void*, Entry> entries_{most_stored_bytes};
};

}  // namespace oribi::abi
