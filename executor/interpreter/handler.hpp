#pragma once

// What handlers are written with.

#include "executor/interpreter/routine.hpp"

#define ORIBI_HANDLER(name)                                                                        \
    const Step* name([[maybe_unused]] const Step* step, [[maybe_unused]] std::byte* frame,         \
                     [[maybe_unused]] Machine& machine, [[maybe_unused]] const MemoryView& memory, \
                     [[maybe_unused]] const std::atomic<bool>& stop)

// Where tail calls are guaranteed a handler jumps straight to the next. Elsewhere it returns to a loop.
#if __has_cpp_attribute(clang::musttail)
#define ORIBI_CONTINUE_AT(next)           \
    const Step* const successor = (next); \
    [[clang::musttail]] return successor->handler(successor, frame, machine, memory, stop)
#else
#define ORIBI_CONTINUE_AT(next) return (next)
#endif

/// Every loop has a jump, so this is where a deadline is seen.
#define ORIBI_JUMP(jump)                                   \
    if (stop.load(std::memory_order_relaxed)) [[unlikely]] \
        return nullptr;                                    \
    ORIBI_CONTINUE_AT((jump) + static_cast<std::int32_t>((jump)->out))

namespace oribi::interpreter {

template <class T>
[[nodiscard]] inline T read(const std::byte* from) noexcept {
    T value;
    std::memcpy(static_cast<void*>(&value), from, sizeof value);
    return value;
}

/// A narrow value is written as eight bytes, because a processor cannot forward a store to a wider load.
template <class T>
inline void write(std::byte* to, T value) noexcept {
    if constexpr (sizeof(T) < sizeof(std::uint64_t)) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &value, sizeof value);
        std::memcpy(to, &bits, sizeof bits);
    } else {
        std::memcpy(to, &value, sizeof value);
    }
}

[[nodiscard]] inline Slot* cells_at(std::byte* frame, std::uint32_t offset) noexcept {
    return reinterpret_cast<Slot*>(frame + offset);
}

inline void copy_cells(Slot* to, const Slot* from, std::uint32_t count, bool wide) noexcept {
#pragma GCC unroll 1
    for (std::uint32_t i = 0; i < count; ++i) {
        to[i].low = from[i].low;
        if (wide) to[i].high = from[i].high;
    }
}

/// Into a memory or a table of this size.
[[nodiscard]] inline std::uint64_t read_address(const std::byte* from, const wasm::Size& size) noexcept {
    return size.is_64() ? read<std::uint64_t>(from) : read<std::uint32_t>(from);
}

/// These return what a handler then returns.
[[gnu::cold]] const Step* trap(Machine& machine, TrapKind kind) noexcept;
[[gnu::cold]] const Step* trap_out_of_bounds(Machine& machine, const MemoryView& memory,
                                             std::uint64_t address) noexcept;

}  // namespace oribi::interpreter
