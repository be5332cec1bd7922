#pragma once

#include "tools/chain/chain_view.hpp"

namespace oribi::api {

/// What becomes of a client's transaction.
enum class Purpose : std::uint8_t {
    keep,       ///< It is to get into a block.
    try_out,    ///< It is undone, and needs no signatures.
    read_only,  ///< It may have no authorization, and may write nothing.
};

/// A block, by what names it.
struct BlockStamp {
    antelope::Digest id{};
    chain::BlockSlot slot = 0;

    [[nodiscard]] static BlockStamp of(const chain::HeaderState& state) { return {state.id(), state.header().slot}; }
    [[nodiscard]] std::uint32_t number() const noexcept { return chain::Header::number_of(id); }
};

class TransactionTracker;

/// What the routes need of the node that serves them, beyond a view of its chain.
class Node {
public:
    Node() = default;
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    virtual ~Node() = default;

    /// A block of the head's branch, serialised. It is empty if the node has none of that number.
    [[nodiscard]] virtual antelope::Blob block(std::uint32_t number) = 0;
    [[nodiscard]] virtual std::uint32_t earliest_block() const = 0;
    [[nodiscard]] virtual BlockStamp irreversible() const = 0;
    /// The best block that the node knows, which a node that shows only irreversible blocks has not applied.
    [[nodiscard]] virtual BlockStamp best_known() const = 0;
    [[nodiscard]] virtual const TransactionTracker& transactions() const = 0;
    /// Whether it takes an account's declared authorizations as signed.
    [[nodiscard]] virtual bool impersonates(antelope::Name /*account*/) const { return false; }

    /// Runs a transaction, and shows `report` what it did. `view` is the calling thread's. Throws `Error` only for
    /// bytes that are no transaction.
    virtual void submit(const chain::PackedTransaction& transaction, Purpose purpose, chain::ChainView& view,
                        const std::function<void(const chain::Execution&)>& report) = 0;
};

}  // namespace oribi::api
