#pragma once

#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/controller.hpp"

namespace oribi::devnode {

/// Applies the blocks of a development chain's own log that follow the head. `patience` is how long `onblock` could run
/// when they were made. Throws `InputError`.
void restore_blocks(chain::Controller& controller, const chain::BlockLog& log, std::chrono::nanoseconds patience);

}  // namespace oribi::devnode
