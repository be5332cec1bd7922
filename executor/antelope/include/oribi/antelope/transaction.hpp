#pragma once

#include <oribi/antelope/name.hpp>

#include <compare>
#include <iterator>

namespace oribi::antelope {

__extension__ using Uint128 = unsigned __int128;
__extension__ using Int128 = __int128;

/// Microseconds since 1970.
using Time = std::int64_t;
inline constexpr Time one_second = 1'000'000;

/// Laid out as it is serialised, at any address, so that a list of them is read in place.
struct [[gnu::packed, gnu::may_alias]] PermissionLevel {
    Name actor;
    Name permission;

    friend bool operator==(const PermissionLevel&, const PermissionLevel&) = default;
    friend std::strong_ordering operator<=>(const PermissionLevel& a, const PermissionLevel& b) noexcept {
        return a.key() <=> b.key();
    }

private:
    [[nodiscard]] Uint128 key() const noexcept {
        return Uint128{static_cast<std::uint64_t>(actor)} << 64 | static_cast<std::uint64_t>(permission);
    }
};

/// A view of an action.
struct Action {
    Name account{};
    Name name{};
    std::span<const PermissionLevel> authorization;
    Bytes data;

    [[nodiscard]] bool authorized_by(Name actor) const noexcept {
        for (const PermissionLevel& level : authorization)
            if (level.actor == actor) return true;
        return false;
    }
};

/// A view of serialised actions, which are decoded as they are visited.
class ActionList {
public:
    class ORIBI_API Iterator {
    public:
        Iterator(Bytes bytes, std::uint32_t count) : rest_{bytes}, left_{count} {
            if (left_ != 0) decode();
        }

        const Action& operator*() const noexcept { return action_; }
        Iterator& operator++() {
            if (--left_ != 0) decode();
            return *this;
        }
        bool operator==(std::default_sentinel_t /*end*/) const noexcept { return left_ == 0; }

    private:
        void decode();

        Bytes rest_;
        std::uint32_t left_;
        Action action_;
    };

    ActionList() = default;
    /// `bytes` holds `count` actions end to end.
    ActionList(Bytes bytes, std::uint32_t count) noexcept : bytes_{bytes}, count_{count} {}

    [[nodiscard]] std::uint32_t size() const noexcept { return count_; }
    [[nodiscard]] bool empty() const noexcept { return count_ == 0; }
    [[nodiscard]] Iterator begin() const { return {bytes_, count_}; }
    [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

private:
    Bytes bytes_;
    std::uint32_t count_ = 0;
};

struct Extension {
    std::uint16_t id = 0;
    std::vector<std::byte> data;
};

/// A view of a transaction, without signatures or context-free data.
struct Transaction {
    std::uint32_t expiration = 0;  ///< Seconds since 1970.
    std::uint16_t ref_block_num = 0;
    std::uint32_t ref_block_prefix = 0;
    std::uint32_t max_net_usage_words = 0;
    std::uint8_t max_cpu_usage_ms = 0;
    std::uint32_t delay_sec = 0;
    ActionList context_free_actions;
    ActionList actions;
    std::vector<Extension> extensions;
};

/// Views `packed`, ignoring any bytes after the transaction. Throws `Error`.
[[nodiscard]] ORIBI_API Transaction parse_transaction(Bytes packed);

/// The canonical form, whose hash is the transaction's id.
[[nodiscard]] ORIBI_API std::vector<std::byte> serialize(const Transaction& transaction);

}  // namespace oribi::antelope
