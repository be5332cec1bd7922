#pragma once

#include "tools/chain/types.hpp"

namespace oribi::chain {

struct AccountWeight {
    PermissionLevel level{};
    std::uint16_t weight = 0;

    friend bool operator==(const AccountWeight&, const AccountWeight&) = default;
};

struct WaitWeight {
    std::uint32_t seconds = 0;
    std::uint16_t weight = 0;

    friend bool operator==(const WaitWeight&, const WaitWeight&) = default;
};

struct Authority {
    std::uint32_t threshold = 0;
    std::vector<KeyWeight> keys;
    std::vector<AccountWeight> accounts;
    std::vector<WaitWeight> waits;

    friend bool operator==(const Authority&, const Authority&) = default;
};

/// What a permission with this authority is billed for.
[[nodiscard]] inline std::int64_t permission_bytes(const Authority& authority) {
    std::size_t bytes = 288 + 32 * authority.accounts.size() + 16 * authority.waits.size();
    for (const KeyWeight& entry : authority.keys) {
        const std::size_t size = packed_size(entry.key);
        bytes += 16 + size;
        // A node keeps all but the tag of a WebAuthn key as a string, and bills for that string's length too.
        if (entry.key.type == KeyType::webauthn) bytes += packed_size(VarUint{static_cast<std::uint32_t>(size - 1)});
    }
    return static_cast<std::int64_t>(bytes);
}

}  // namespace oribi::chain
