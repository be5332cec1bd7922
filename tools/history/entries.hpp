#pragma once

#include "tools/chain/observer.hpp"
#include "tools/history/buffer.hpp"

namespace oribi::history {

/// Appends a block's entry of `trace_history`. A node's `debug_mode` adds each action's console, and the message and
/// exact code of each failure. It needs traces that were kept with `Detail::console`.
void pack_traces(Buffer& out, const chain::BlockTraces& traces, bool debug_mode = false);

/// Appends its entry of `finality_data_history`.
void pack_finality(Buffer& out, const chain::FinalityRecord& record, const antelope::Digest& action_root);

}  // namespace oribi::history
