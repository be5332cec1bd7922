#pragma once

#include "tools/follower/block_tree.hpp"
#include "tools/follower/options.hpp"

#include <condition_variable>
#include <thread>

namespace oribi::follower {

/// Turns the peers' block messages into blocks of the tree, on threads of its own: it decodes them, checks their
/// headers and signatures, and recovers their transactions' keys. Any thread may use it.
class Intake {
public:
    /// The messages that may wait for it, and the blocks that it may have ready while the chain is busy.
    static constexpr std::size_t max_waiting_bytes = 16 << 20;
    static constexpr std::size_t max_ready_bytes = 64 << 20;

    /// They are called on the intake's thread.
    struct Handlers {
        std::function<void()> on_added;
        /// Whether the chain has blocks still to apply.
        std::function<bool()> is_chain_busy;
        std::function<void(ConnectionId, const std::string& cause)> on_bad_block;
        /// A block has come whose parent is not in the tree.
        std::function<void(ConnectionId)> on_unlinkable;
        std::function<void()> on_idle;
        std::function<void(std::exception_ptr)> on_failure;
    };

    Intake(BlockTree& tree, const chain::State& state, Engine engine, ValidationMode validation, Handlers handlers);

    void add(ConnectionId source, antelope::Blob message);
    [[nodiscard]] bool has_room() const;
    /// Whether the tree has all that has been added and that it will take.
    [[nodiscard]] bool is_idle() const;

private:
    struct Message {
        ConnectionId source;
        antelope::Blob bytes;

        /// The memory that it takes while it waits.
        [[nodiscard]] std::size_t weight() const noexcept { return sizeof(Message) + bytes.size(); }
    };

    void run(const std::stop_token& stop);
    [[nodiscard]] std::vector<Message> take_batch(const std::stop_token& stop);
    /// Null if the block is of no use. `earlier` are those of the batch that are not in the tree yet.
    [[nodiscard]] SharedBlock decode(Message message, std::span<const SharedBlock> earlier);
    [[nodiscard]] std::optional<chain::Fault> prepare(ReceivedBlock& block) const;
    void refuse(ConnectionId source, const std::string& cause);

    BlockTree& tree_;
    antelope::Digest chain_id_;
    Limits limits_;
    Engine engine_;
    ValidationMode validation_;
    Handlers handlers_;
    chain::BlockDecoder decoder_;

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<Message> waiting_;
    std::size_t waiting_bytes_ = 0;
    bool is_working_ = false;
    std::jthread thread_;
};

}  // namespace oribi::follower
