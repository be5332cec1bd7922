#pragma once

// Whether an entry that a log holds says what a replay's own does.

#include "tools/history/log_series.hpp"

namespace oribi::history {

enum class Finding : std::uint8_t {
    same,           ///< Apart from what a node's clock and its debug mode add.
    damaged,        ///< It cannot be read, or it has the id of another block.
    whole_state,    ///< It opened a log, and so lists every row and none that its block removed.
    lacks_console,  ///< It is otherwise the same.
    differs,        ///< Both are sound, so one of the two came from a wrong state.
};

/// What `theirs` is beside the inflated entry of the block with this id.
[[nodiscard]] Finding compare(Log log, const std::optional<SeriesReader::Found>& theirs, const antelope::Digest& id,
                              Bytes ours);
/// The same beside an entry of another file. Throws `InputError` if that one is damaged.
[[nodiscard]] Finding compare(Log log, const std::optional<SeriesReader::Found>& theirs,
                              const SeriesReader::Found& ours);

/// For an entry of `chain_state_history`. Nothing if its start is damaged.
[[nodiscard]] std::optional<bool> is_whole_state(const SeriesReader::Found& found);

}  // namespace oribi::history
