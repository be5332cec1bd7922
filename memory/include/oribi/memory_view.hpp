#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>

namespace oribi {

inline constexpr std::uint64_t page_size = 65536;

/// The host ran out of something: address space, mappings, descriptors. It says nothing about the guest, so a node
/// must not treat it as a failed action.
class __attribute__((visibility("default"))) ResourceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Room for one value of any type. A narrower value is in the low bytes, and the rest are unspecified.
struct alignas(16) Slot {
    std::uint64_t low;
    std::uint64_t high;

    template <class T>
    [[nodiscard]] T get() const noexcept {
        static_assert(sizeof(T) <= sizeof(Slot));
        T value;
        std::memcpy(static_cast<void*>(&value), this, sizeof(T));
        return value;
    }

    template <class T>
    void set(T value) noexcept {
        static_assert(sizeof(T) <= sizeof(Slot));
        std::memcpy(static_cast<void*>(this), static_cast<const void*>(&value), sizeof(T));
    }
};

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
