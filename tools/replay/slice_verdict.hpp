#pragma once

#include "tools/replay/slice_result.hpp"

namespace oribi::replay {

struct Verdict {
    enum class Kind : std::uint8_t {
        passed,
        not_run,       ///< An error in the input or the machine kept it from its end.
        wrong,         ///< A block or its hash differs.
        wrong_start,   ///< Its snapshot is not the state that the slice before it ends in.
        next_differs,  ///< The next slice starts in another state, and no hash says which is right.
    };

    Kind kind = Kind::passed;
    std::string text;
    bool is_proven = false;  ///< Its first state follows from genesis, or from a hash in the manifest.

    [[nodiscard]] bool passed() const noexcept { return kind == Kind::passed; }
    [[nodiscard]] bool differs() const noexcept { return kind > Kind::not_run; }
};

/// Checks each slice against its hash, and against the slices that meet it. There is a result for each.
[[nodiscard]] std::vector<Verdict> judge(std::span<const Slice> slices, std::span<const SliceResult> results);

/// The numbers of the slices, by their first blocks.
[[nodiscard]] std::vector<std::size_t> in_order(std::span<const Slice> slices);

}  // namespace oribi::replay
