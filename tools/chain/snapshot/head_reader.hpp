#pragma once

#include "tools/chain/chain_state.hpp"
#include "tools/chain/input_stream.hpp"

namespace oribi::chain {

/// Reads the header state of a snapshot, and checks all that applying a block takes for granted. Throws `Error`.
[[nodiscard]] HeaderState read_head(InputStream& in, std::uint32_t version, ChainState& chain);

}  // namespace oribi::chain
