#pragma once

// What a replay shows while it runs and when it ends.

#include "tools/chain/fault.hpp"
#include "tools/cli/progress.hpp"
#include "tools/replay/replay.hpp"

namespace oribi::cli {

/// The rate and the time left. `blocks_in_all` stands in for the count in `progress` unless it is 0.
[[nodiscard]] ProgressBar show_progress(const replay::Progress& progress, std::uint64_t blocks_in_all = 0);

[[nodiscard]] std::string as_json(const replay::ReplayResult& result);
[[nodiscard]] std::string as_text(const replay::ReplayResult& result);

/// Lists on standard error the receipts that a divergence holds.
void report_receipts(const chain::Divergence& divergence);

}  // namespace oribi::cli
