#pragma once

#include <oribi/resource_error.hpp>
#include <oribi/slot.hpp>

namespace oribi {

inline constexpr std::uint64_t page_size = 65536;

/// A linear memory as host code sees it. `base` and `size` change when it grows.
struct MemoryView {
    static constexpr unsigned card_shift = 10;

    std::byte* base = nullptr;
    std::uint64_t size = 0;
    std::uint8_t* cards = nullptr;  ///< One byte for each KiB, set once written. Null if the memory is never reset.

    [[nodiscard]] bool contains(std::uint32_t address, std::uint64_t length) const noexcept {
        return length <= size && address <= size - length;
    }

    /// Records a write, so that the next reset undoes it. The range is in bounds.
    void mark_written(std::uint32_t address, std::uint64_t length) const noexcept {
        if (cards == nullptr) return;
        const std::uint64_t last = (address + length) >> card_shift;
        std::uint64_t card = address >> card_shift;
        cards[card] = 1;
        if (card != last) std::memset(cards + card + 1, 1, last - card);
    }
};

}  // namespace oribi
