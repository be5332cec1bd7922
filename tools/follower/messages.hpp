#pragma once

// The messages of Antelope's peer protocol that a follower needs. Each starts with its kind.

#include "tools/chain/blocks/block.hpp"

#include <variant>

namespace oribi::follower {

using antelope::Blob, antelope::Digest;

/// With version 8 a peer says where its blocks start. Later ones add votes and ways to save bandwidth.
inline constexpr std::uint16_t protocol_version = 0x04b5 + 8;

struct Handshake {
    static constexpr std::uint8_t kind = 0;

    std::uint16_t version = protocol_version;
    Digest chain_id{};
    Digest node_id{};
    antelope::PublicKey key;
    std::int64_t time = 0;  ///< In nanoseconds, as are the others.
    Digest token{};
    antelope::Signature signature;
    std::string address;
    std::uint32_t irreversible = 0;
    Digest irreversible_id{};
    std::uint32_t head = 0;
    Digest head_id{};
    std::string system;
    std::string agent;
    std::int16_t generation = 0;  ///< It counts a connection's handshakes, from 1.
};

struct GoAway {
    static constexpr std::uint8_t kind = 2;
    enum class Reason : std::uint32_t {
        none,
        self,
        duplicate,
        wrong_chain,
        wrong_version,
        forked,
        unlinkable,
        bad_transaction,
        bad_block,
        benign,
        fatal,
        authentication
    };

    Reason reason{};
    Digest node_id{};

    /// Says what the sender holds against this node.
    [[nodiscard]] std::string_view words() const noexcept;
};

struct TimeMessage {
    static constexpr std::uint8_t kind = 3;

    std::int64_t asked = 0;  ///< It is 0 in a question, and the question's `sent` in its answer.
    std::int64_t received = 0;
    std::int64_t sent = 0;
    std::int64_t unused = 0;
};

struct IdList {
    enum class Mode : std::uint32_t { none, catch_up, far_behind, normal };

    Mode mode{};
    std::uint32_t number = 0;
    std::vector<Digest> ids;
};

/// Tells a node that it is behind. `blocks` has the ids of the sender's head and of its earliest block. For a node that
/// is far behind, `transactions` has the number of the sender's irreversible block.
struct Notice {
    static constexpr std::uint8_t kind = 4;

    IdList transactions;
    IdList blocks;
};

/// With `catch_up` and no id, it asks for the blocks after the irreversible one of the last handshake.
struct BranchRequest {
    static constexpr std::uint8_t kind = 5;

    IdList transactions;
    IdList blocks;
};

struct RangeRequest {
    static constexpr std::uint8_t kind = 6;

    std::uint32_t first = 0;
    std::uint32_t last = 0;
};

/// The rest of the message is a block.
struct BlockMessage {
    static constexpr std::uint8_t kind = 7;

    chain::Header header;
};

inline constexpr std::uint8_t transaction_kind = 8;

/// Transactions and the messages of later versions are passed over.
using PeerMessage =
    std::variant<std::monostate, Handshake, GoAway, TimeMessage, Notice, BranchRequest, RangeRequest, BlockMessage>;

/// Throws `Error`.
[[nodiscard]] PeerMessage parse_message(Bytes bytes);

[[nodiscard]] Blob bytes_of(const auto& message) { return antelope::to_bytes(message.kind, message); }
[[nodiscard]] Blob transaction_message(const chain::PackedTransaction& transaction);

}  // namespace oribi::follower
