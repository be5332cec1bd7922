#pragma once

// Everything that generated code and the runtime must agree on. The compiler takes its offsets from these structs.

#include <oribi/memory_view.hpp>

#include <atomic>
#include <type_traits>

namespace oribi {
class Caller;
}

namespace oribi::layout {

/// An access is an unchecked 32-bit address plus a static offset below this. Larger offsets are checked in code.
inline constexpr std::uint64_t max_unchecked_offset = 64 << 20;

/// Address space after the GS base that belongs to the memory: its pages, and then a guard up to here.
inline constexpr std::uint64_t window_bytes = (std::uint64_t{1} << 32) + max_unchecked_offset + page_size;

/// Under the Antelope profile, native code relies on no memory reaching this close to 4 GiB. A run that allows one to
/// is interpreted.
inline constexpr std::uint64_t unused_top = 1 << 20;
inline constexpr std::uint32_t max_native_action_pages = ((std::uint64_t{1} << 32) - unused_top) / page_size;

/// Stores from one base that start within this many bytes above an address share a card mark. The marked address is
/// thus a little below the bytes written, and a marked card stands for itself and the `card_reach` bytes after it.
inline constexpr std::uint64_t card_offset_span = 256;
inline constexpr std::uint64_t max_store_bytes = 64;
inline constexpr std::uint64_t card_reach = card_offset_span + max_store_bytes;

/// Under the Antelope profile, this many bytes before the `Instance` are a card for every 32-bit address.
inline constexpr std::uint64_t card_table_bytes = (std::uint64_t{1} << (32 - MemoryView::card_shift)) + 4096;

struct Instance;

/// What a `funcref` points to.
struct FunctionRef {
    const void* code;  ///< Null if the instance is interpreted.
    Instance* instance;
    std::uint32_t type;  ///< Canonical within that instance's module.
    std::uint32_t index;
};

/// An imported function. It finds its arguments in `slots` and writes its results over them.
struct Import {
    void (*call)(void* state, Caller& caller, Slot* slots) noexcept;
    void* state;
};

struct Table {
    std::uint64_t* elements;  ///< References; 0 is null.
    std::uint32_t size;
};

/// What generated code asks of the runtime. After any call that returns, it tests `*Instance::stop`.
struct Runtime {
    /// Leaves guest code with a `TrapKind`, or with 0 for whatever set `stop`. It does not return.
    void (*unwind)(Instance*, std::uint32_t trap) noexcept;
    /// Executes an instruction that is rare or long: a `wasm::Op`, its two indexes, and its operands.
    void (*execute)(Instance*, std::uint32_t op, std::uint32_t index, std::uint32_t second, Slot* slots) noexcept;
    /// Finishes a `call_indirect` whose target has another type index or is in another instance.
    void (*call_reference)(Instance*, const FunctionRef*, std::uint32_t type, Slot* slots) noexcept;
};

/// The first argument of every function. One `Slot` for each global follows; that of an imported global holds the
/// address of the real one.
struct alignas(Slot) Instance {
    Runtime runtime;
    const std::atomic<bool>* stop;
    Caller* caller;
    const Import* imports;
    const MemoryView* memory;
    const FunctionRef* functions;
    Table* const* tables;
    std::uint32_t depth;  ///< Frames left, stored before a call that may enter another instance.
    std::int32_t fuel;    ///< Baseline code counts its work down in this, and so finds out what is hot.
    Slot* results;        ///< Where a function leaves its results, if it has several.
    void* owner;          ///< The runtime's own record of this instance.

    [[nodiscard]] Slot* globals() noexcept { return reinterpret_cast<Slot*>(this + 1); }
};
static_assert(std::is_standard_layout_v<Instance>);

/// How the host calls `code`, with `depth` frames left. The image has one for each type of function that escapes.
using Entry = void (*)(Instance*, std::uint32_t depth, const void* code, Slot* slots);

}  // namespace oribi::layout
