#pragma once

#include "tools/chain/consensus/header_rules.hpp"
#include "tools/chain/execution/look_ahead.hpp"

namespace oribi::follower {

/// One connection to a peer. No two have the same number.
using ConnectionId = std::uint64_t;

/// A block from a peer, with all that could be worked out without the chain's state.
struct ReceivedBlock {
    /// Finds the parts of the block in a message. Throws `Error`.
    ReceivedBlock(ConnectionId from, antelope::Blob message) : source{from}, batch{std::move(message)} {
        antelope::Reader in{Bytes{batch.bytes}.subspan(1)};
        const std::byte* const start = in.position();
        chain::Block& split = batch.blocks.emplace_back(chain::BlockDecoder::split(in, batch));
        split.id = split.header.id();
        bytes = in.since(start);
    }

    [[nodiscard]] const chain::Block& block() const noexcept { return batch.blocks.front(); }
    [[nodiscard]] const antelope::Digest& id() const noexcept { return block().id; }
    [[nodiscard]] std::uint32_t number() const noexcept { return block().header.number(); }

    ConnectionId source;
    chain::BlockBatch batch;
    Bytes bytes;
    std::size_t weight = 0;  ///< About the memory that it takes.
    chain::CheckedHeader header;
    std::vector<chain::NewCode> code;
    antelope::KnownKeys keys;
};

using SharedBlock = std::shared_ptr<ReceivedBlock>;

}  // namespace oribi::follower
