#pragma once

#include "tools/history/deltas.hpp"
#include "tools/history/live_log.hpp"

namespace oribi::history {

/// Writes the state history of a running node as its controller applies blocks, and tells the threads that stream it
/// how far they may go. The controller must verify each block before it runs the next.
class LiveHistory final : chain::Observer {
public:
    /// The serialised block of that number on the head's branch, or nothing. Any thread may call it.
    using FindBlock = std::function<antelope::Blob(std::uint32_t)>;

    struct Heads {
        antelope::Digest head{};
        antelope::Digest irreversible{};
    };

    /// A client's place. Only the methods here touch it.
    class Cursor {
    public:
        Cursor(LiveHistory& history, std::function<void()> wake);
        Cursor(const Cursor&) = delete;
        Cursor& operator=(const Cursor&) = delete;
        ~Cursor();

        void move_to(std::uint32_t block);
        /// The next block, and how far the chain is.
        [[nodiscard]] std::pair<std::uint32_t, Heads> look();
        /// Moves past the next block, unless a block has been popped since `look`: what was read meanwhile is then in
        /// doubt.
        [[nodiscard]] bool advance();

    private:
        friend LiveHistory;

        LiveHistory& history_;
        std::function<void()> wake_;
        std::uint32_t next_ = 0;
        bool saw_pop_ = false;
    };

    /// An empty `chain_state_history` opens with the whole state at the controller's head, as a node's does. Throws
    /// `InputError` and `std::system_error`.
    LiveHistory(const HistoryOptions& options, chain::Controller& controller, FindBlock find_block);

    /// Lets clients have the blocks up to the head. It throws what writing their entries has met.
    void publish(const Heads& heads);
    /// Waits for the disk.
    void sync();

    [[nodiscard]] Heads heads() const;
    /// Null if that log is not kept.
    [[nodiscard]] const LiveLog* log(Log which) const { return logs_.at(static_cast<std::size_t>(which)).get(); }

    const FindBlock find_block;
    const antelope::Digest chain_id;

private:
    void on_verified(const chain::BlockTraces& traces, const std::optional<chain::FinalityRecord>& finality,
                     const antelope::Digest& action_root) override;
    void on_popped(const chain::HeaderState& popped) override;
    /// The log, if it is kept and wants that block's entry.
    [[nodiscard]] LiveLog* log_for(Log which, const antelope::Digest& id);
    void write_deltas(const antelope::Digest& id);

    bool debug_mode_;
    std::array<std::unique_ptr<LiveLog>, log_names.size()> logs_;
    std::optional<Deltas> deltas_;
    Buffer entry_;
    bool has_popped_ = false;  ///< Since the last block that was written.
    std::exception_ptr failure_;
    chain::Subscription<chain::Observer> subscription_;

    mutable std::mutex mutex_;
    Heads heads_;
    std::vector<Cursor*> cursors_;
};

}  // namespace oribi::history
