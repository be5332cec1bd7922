#pragma once

#include "compiler/service/pieces.hpp"

#include <atomic>
#include <optional>

namespace oribi::core {

/// Decides what has run for long enough to repay LLVM. Baseline code reports a *tick* after each fixed amount of work,
/// about 0.15 ms, together with the function that it was in. Any thread may use this class.
class Heat {
public:
    /// The value that `layout::Instance::countdown` restarts from after each tick.
    static constexpr std::int32_t work_per_tick = 1 << 20;

    /// With `by_piece`, each piece can become hot on its own. Otherwise only the whole module can.
    Heat(const std::vector<service::Piece>& pieces, bool by_piece, bool spare_core);

    /// A member is set when the piece or the module first becomes hot, and again each time its ticks have doubled. Its
    /// value is the number of doublings.
    struct Verdict {
        std::optional<unsigned> piece;
        std::optional<unsigned> module;
    };

    [[nodiscard]] Verdict add_tick(std::size_t piece) noexcept;

private:
    struct Gauge {
        std::uint64_t hot_at = 0;  ///< The ticks that make the code hot, or 0 if it never is.
        std::atomic<std::uint64_t> ticks;

        [[nodiscard]] std::optional<unsigned> add_tick() noexcept;
    };

    std::vector<Gauge> pieces_;
    Gauge module_;
};

}  // namespace oribi::core
