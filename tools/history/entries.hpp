#pragma once

#include "tools/chain/observer.hpp"
#include "tools/history/buffer.hpp"

namespace oribi::history {

/// Appends a block's entry of `trace_history`, as a node makes it outside its debug mode.
void pack_traces(Buffer& out, const BlockTraces& traces);

/// Appends its entry of `finality_data_history`.
void pack_finality(Buffer& out, const FinalityRecord& record, const Digest& action_root);

}  // namespace oribi::history
