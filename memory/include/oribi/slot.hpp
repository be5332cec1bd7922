#pragma once

#include <cstdint>
#include <cstring>

namespace oribi {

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

}  // namespace oribi
