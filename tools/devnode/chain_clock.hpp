#pragma once

#include "tools/chain/wall_clock.hpp"

namespace oribi::devnode {

/// The time on a development chain. It starts as the machine's, and runs at that pace from wherever it is set.
class ChainClock {
public:
    [[nodiscard]] antelope::Time now() const { return stopped_at_ ? *stopped_at_ : chain::wall_time() + offset_; }
    /// The latest slot whose time has come.
    [[nodiscard]] chain::BlockSlot slot() const { return chain::slot_of(std::max(now(), chain::first_slot_time)); }

    void set(antelope::Time time) {
        offset_ = time - chain::wall_time();
        if (stopped_at_) stopped_at_ = time;
    }

    [[nodiscard]] bool is_stopped() const noexcept { return stopped_at_.has_value(); }
    void stop() { stopped_at_ = now(); }
    void resume() {
        set(now());
        stopped_at_.reset();
    }

private:
    antelope::Time offset_ = 0;
    std::optional<antelope::Time> stopped_at_;
};

}  // namespace oribi::devnode
