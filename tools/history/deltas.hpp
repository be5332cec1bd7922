#pragma once

#include "tools/chain/controller.hpp"
#include "tools/history/buffer.hpp"

namespace oribi::history {

/// Watches a chain's state while it lives, from a time when no block is open, and makes the entries of
/// `chain_state_history`. It runs on the executing thread.
class Deltas {
public:
    explicit Deltas(chain::Controller& controller);
    ~Deltas();

    // After each block, call one of these.

    /// Appends the rows that the block changed, removed and made.
    void take_changes(Buffer& out);

    /// Hands over the whole state in pieces, as a node lists it that loaded a snapshot and then applied the block.
    void take_whole_state(const ByteSink& emit);

private:
    class Recorder;
    std::unique_ptr<Recorder> recorder_;
};

}  // namespace oribi::history
