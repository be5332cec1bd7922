#pragma once

#include "tools/history/pending.hpp"

#include <oribi/engine.hpp>

namespace oribi::history {

/// The folder of a node's state-history logs, and the only code that changes them. Other processes and machines may be
/// running slices into it.
///
/// What a replay that has passed has pending is *published*: it replaces the entries that were wrong, and its new files
/// move to `retained/`, beside a record of what they came from. Once no block is missing they are *joined* into the
/// files that one long run leaves, and the records go. Each step may be killed and repeated. The methods throw
/// `InputError` and `std::system_error`.
class HistoryFolder {
public:
    /// `whole` are the blocks of the run, in all of its slices.
    HistoryFolder(HistoryOptions options, BlockRange whole, LogSink log);

    /// Refuses, before the work is done, logs that the run could not be published to.
    void check(const chain::BlockLog& blocks) const;
    /// Whether the run's first entry in `chain_state_history` must hold the whole state.
    [[nodiscard]] bool opens_with_state() const;

    /// Entries that are sound and differ are replaced only if the state that the replay started from `is_proven`.
    /// Otherwise it throws `Contradiction`, and changes nothing. It returns false, and also changes nothing, if the
    /// entries must wait for those of the blocks before them. `blocks` may be null.
    [[nodiscard]] bool publish(const PendingHistory& pending, BlockRange range, bool is_proven,
                               const chain::BlockLog* blocks) const;
    /// The note of a replay that is published and not yet joined, or null.
    [[nodiscard]] Json note_of(BlockRange range) const;
    /// Makes the new files of such a replay pending again.
    void withdraw(BlockRange range, std::string_view name) const;

    /// Does nothing, and returns false, while a block is missing. `cuts` are where slices end.
    bool join(std::span<const std::uint32_t> cuts = {}) const;

    /// The logs and a replay disagree, and nothing shows which is right.
    struct Contradiction : InputError {
        using InputError::InputError;
    };

private:
    [[nodiscard]] std::filesystem::path record_of(BlockRange range) const;
    [[nodiscard]] bool holds_whole() const;
    void check_unused() const;
    void remove_leftovers() const;

    HistoryOptions options_;
    BlockRange whole_;
    LogSink log_;
};

}  // namespace oribi::history
