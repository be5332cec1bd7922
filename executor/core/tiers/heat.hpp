#pragma once

#include "compiler/service/pieces.hpp"

#include <atomic>
#include <optional>

namespace oribi::core {

/// Decides what has run for long enough to repay LLVM. Baseline code reports a *tick* for each so much work, about
/// 0.15 ms, and the function that it was in. Any thread may use it.
class Heat {
public:
    /// In `layout::Instance::countdown`.
    static constexpr std::int32_t work_per_tick = 1 << 20;

    /// A contract changes tier as a whole, and a program `by_piece`.
    Heat(const std::vector<service::Piece>& pieces, bool by_piece, bool spare_core);

    /// Each is set when that first becomes hot, and again whenever its ticks have doubled, to how often they have.
    struct Verdict {
        std::optional<unsigned> piece;
        std::optional<unsigned> module;
    };

    [[nodiscard]] Verdict add_tick(std::size_t piece) noexcept;

private:
    struct Gauge {
        std::uint64_t hot_at = 0;  ///< 0 is never.
        std::atomic<std::uint64_t> ticks;

        [[nodiscard]] std::optional<unsigned> add_tick() noexcept;
    };

    std::vector<Gauge> pieces_;
    Gauge module_;
};

}  // namespace oribi::core
