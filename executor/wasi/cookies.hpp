#pragma once

#include <cstdint>
#include <deque>
#include <optional>

namespace oribi::wasi {

/// Small numbers for the kernel's positions in one open directory, since wasi-libc passes a cookie through a 32-bit
/// `long`. While the directory does not change, a cookie is the count of entries before its position. A count alone
/// would skip entries for a guest that removes files as it lists them.
class Cookies {
public:
    static constexpr std::size_t capacity = 1 << 14;

    /// Nothing if the cookie was never given out, or is not among the latest `capacity`.
    [[nodiscard]] std::optional<std::int64_t> position(std::uint64_t cookie) const {
        if (cookie < first_ || cookie - first_ >= positions_.size()) return std::nullopt;
        return positions_[cookie - first_];
    }

    /// The cookie for `next`, which the kernel gave as the position that follows that of `previous`.
    [[nodiscard]] std::uint64_t after(std::uint64_t previous, std::int64_t next) {
        if (position(previous + 1) == next) return previous + 1;
        // Never overwritten, as the guest may hold a cookie from before a change.
        positions_.push_back(next);
        if (positions_.size() > capacity) {
            positions_.pop_front();
            ++first_;
        }
        return first_ + positions_.size() - 1;
    }

    /// Forgets all others.
    void restart(std::uint64_t cookie, std::int64_t position) {
        positions_.assign(1, position);
        first_ = cookie;
    }

private:
    std::uint64_t first_ = 0;
    std::deque<std::int64_t> positions_;
};

}  // namespace oribi::wasi
