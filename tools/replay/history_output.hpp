#pragma once

#include "tools/history/history_folder.hpp"
#include "tools/history/state_history.hpp"
#include "tools/replay/output.hpp"
#include "tools/replay/replay.hpp"

namespace oribi::replay {

/// The state history of the blocks in `range`. That of a slice stays pending, for `SliceHistory` to publish.
class HistoryOutput final : public Output {
public:
    /// Refuses logs that the history could not be published to.
    HistoryOutput(const ReplayOptions& options, const Origin& origin, history::BlockRange range,
                  const chain::BlockLog& blocks, std::optional<history::StateHistory>& writer);

    [[nodiscard]] std::string_view name() const override { return "--state-history-dir"; }
    [[nodiscard]] bool reaches(const Point& point) override;
    void open(const chain::ChainState& chain, bool is_resumed) override;
    [[nodiscard]] Json mark(std::uint32_t block) override;
    void finish() override;
    void abandon(std::uint32_t sound, std::uint32_t checkpoint) override;

private:
    const ReplayOptions& options_;
    const Origin& origin_;
    history::BlockRange range_;
    const chain::BlockLog& blocks_;
    std::optional<history::StateHistory>& writer_;
    history::HistoryFolder folder_;
    history::PendingHistory pending_;
};

/// The name of the folder in which a slice's history is pending.
[[nodiscard]] std::string pending_name(history::BlockRange slice);

}  // namespace oribi::replay
