#pragma once

// Everything that generated code and the runtime must agree on. The compiler takes its offsets from these structs.

#include <oribi/memory_view.hpp>

#include <atomic>
#include <stdexcept>
#include <type_traits>

namespace oribi {
class Caller;
}

namespace oribi::layout {

/// An access is an unchecked 32-bit address plus a static offset below this. Larger offsets are checked in code.
inline constexpr std::uint64_t max_unchecked_offset = 64 << 20;

/// Address space after the GS base that belongs to the memory: its pages, and then a guard up to here.
inline constexpr std::uint64_t window_bytes = (std::uint64_t{1} << 32) + max_unchecked_offset + page_size;

/// The most that a 64-bit memory can hold. Code tests an address against this, and leaves the rest to the guard.
inline constexpr std::uint64_t max_memory_bytes = std::uint64_t{16} << 30;
inline constexpr std::uint32_t max_memory_pages = max_memory_bytes / page_size;

[[nodiscard]] constexpr std::uint64_t window_bytes_of(bool is_64) {
    return is_64 ? max_memory_bytes + max_unchecked_offset + page_size : window_bytes;
}

/// A 64-bit address below this bound, plus the static offset, is in the window. Any other is out of bounds.
[[nodiscard]] constexpr std::uint64_t address_bound(std::uint64_t offset) {
    if (offset < max_unchecked_offset) return max_memory_bytes;
    return offset < max_memory_bytes ? max_memory_bytes - offset : 0;
}

/// A contract's native code assumes that its memory never reaches this close to 4 GiB. A run whose limits would allow
/// that is interpreted.
inline constexpr std::uint64_t unused_top = 1 << 20;
inline constexpr std::uint32_t max_native_action_pages = ((std::uint64_t{1} << 32) - unused_top) / page_size;

/// Stores from one base that start within this many bytes above an address share a card mark. The marked address is
/// thus a little below the bytes written, and a marked card stands for itself and the `card_reach` bytes after it.
inline constexpr std::uint64_t card_offset_span = 256;
inline constexpr std::uint64_t max_store_bytes = 64;
inline constexpr std::uint64_t card_reach = card_offset_span + max_store_bytes;

/// The card table has a card for every 32-bit address. Code that marks cards finds it just before the `Instance`.
inline constexpr std::uint64_t card_table_bytes = (std::uint64_t{1} << (32 - MemoryView::card_shift)) + 4096;

/// Host functions and the runtime run on the guest's stack, and get as much of it as a main thread has. Outside
/// Antelope a guest can use up its stack, so code reads the byte this far below the stack pointer before it calls
/// either. A fault in the guard below the stack is thus always in guest code, where it is a trap.
inline constexpr std::size_t host_stack_bytes = 8 << 20;
/// Baseline code opens a frame in one step. Outside Antelope a frame has at most 33 MiB, and the stack probe reaches
/// below that, so the guard must cover both.
inline constexpr std::size_t stack_guard_bytes = 48 << 20;

/// The root stack has room for 64 million references, and a guard that is larger than any root frame.
inline constexpr std::size_t root_stack_bytes = 256 << 20, root_guard_bytes = 16 << 20;

struct Instance;

/// What a `funcref` points to.
struct FunctionRef {
    const void* code;  ///< Null if the instance is interpreted.
    Instance* instance;
    std::uint32_t type;  ///< The canonical index of its type in that instance's module.
    std::uint32_t index;
    /// The `wasm::Definition::base` of that type. Types with one base pass their values alike.
    std::uint32_t base_type;
    std::uint32_t header;  ///< Its type in the store. That of an import may be a subtype of what it is imported as.
    std::uint32_t number;  ///< What stands for it in the heap.
};

/// An imported function. It finds its arguments in `cells` and writes its results over them.
struct Import {
    void (*call)(void* state, Caller& caller, Slot* cells) noexcept;
    void* state;
};

struct Table {
    std::uint64_t* elements;  ///< References; 0 is null.
    std::uint64_t size;
};

/// GS points to an instance's first memory, and the others are reached from there. None of them ever moves.
struct Memory {
    const MemoryView* view;
    std::int64_t distance;  ///< The offset of this memory's base from that of the first memory.
};

/// Where a function has saved the registers that it must preserve.
struct SavedRegisters {
    /// `rbx`, `rbp` and `r12` to `r15`, in that order.
    static constexpr std::size_t count = 6;

    /// Returns how far below the top of the frame a register is saved, or 0 if it is not. The top is just above the
    /// return address.
    [[nodiscard]] constexpr std::size_t bytes_below_top(std::size_t which) const {
        return std::size_t{8} * (bits >> 4 * which & 15);
    }
    void set(std::size_t which, std::size_t bytes) {
        bits |= static_cast<std::uint32_t>(bytes / 8 % 16) << 4 * which;
        if (bytes_below_top(which) != bytes) throw std::logic_error{"a register is not saved at the top of its frame"};
    }

    std::uint32_t bits = 0;
};

/// What generated code asks of the runtime. After any call that returns, it tests `*Instance::stop`.
struct Runtime {
    /// Leaves guest code with a `TrapKind`, or with 0 for whatever set `stop`. If that is an exception, it goes on at
    /// the nearest landing instead. It does not return.
    void (*unwind)(Instance*, std::uint32_t trap) noexcept;
    /// Executes an instruction that is rare or long: a `wasm::Op`, its two indexes, and its operands.
    /// `throw` sets `stop`. `try_table` tries one clause, with its tag and whether it takes the reference: if that
    /// catches, it clears `stop` and leaves the values in `cells`.
    void (*execute)(Instance*, std::uint32_t op, std::uint32_t index, std::uint32_t second, Slot* cells) noexcept;
    /// Finishes a `call_indirect` whose target has another type index or is in another instance.
    void (*call_reference)(Instance*, const FunctionRef*, std::uint32_t type, Slot* cells) noexcept;
};

/// What a metered run has left.
struct Fuel {
    /// Each stretch subtracts its price. Optimised code may keep this in a register between calls, so a trap loses it.
    std::int64_t left;
    /// A test copies `left` here, and traps if it is negative.
    std::int64_t tested;
};

/// The first argument of every function. One `Slot` for each global follows; that of an imported global holds the
/// address of the real one. Then, except under Antelope, come the *transfer cells*. They carry what has no register:
/// several results, the values of an exception or of a new object, and arguments in a module with tail calls. The
/// receiver reads them before it calls anything.
struct alignas(Slot) Instance {
    Runtime runtime;
    const std::atomic<bool>* stop;
    Caller* caller;
    const Import* imports;
    const MemoryView* memory;  ///< The instance's first memory.
    const Memory* memories;
    const FunctionRef* functions;
    Table* const* tables;
    std::uint32_t depth;     ///< Frames left, stored before a call that may enter another instance.
    std::int32_t countdown;  ///< Baseline code subtracts its work from this, and reports a tick when it runs out.
    void* owner;             ///< The runtime's own record of this instance.
    /// Set only while a frame moves from baseline code to an excerpt. See `handed_over_offset`.
    std::byte* handed_over;
    /// One more than the index of a function whose frame should ask to move at its next outermost loop.
    std::uint32_t leaving;
    Fuel fuel;
    std::uint64_t* fuel_by_function;  ///< Under `Metering::by_function`, each stretch also adds its price here.
    std::byte* heap;                  ///< The base of its store's heap. It is null until something needs that.
    std::uint32_t* roots;             ///< The top of the root stack. See `wasm::Roots`.

    [[nodiscard]] Slot* globals() noexcept { return reinterpret_cast<Slot*>(this + 1); }
};
static_assert(std::is_standard_layout_v<Instance>);

/// After the instance and the depth, this many integers and this many floats or vectors are passed in registers. The
/// others go on the stack. In a module with tail calls they take the transfer cells in turn, since a function can then
/// jump to one that has more of them.
inline constexpr unsigned integer_argument_registers = 5, vector_argument_registers = 8;

/// How far a global's cell is from the instance. The transfer cells start where one more global would be.
[[nodiscard]] constexpr std::size_t cell_offset(std::size_t global) { return sizeof(Instance) + global * sizeof(Slot); }

/// The room that a local or an operand takes in a baseline frame.
[[nodiscard]] constexpr std::size_t frame_cell_bytes(bool has_vectors) { return has_vectors ? 16 : 8; }

/// A frame that moves hands over the 32 bits of its loop's site, and then cells for its locals and its operands.
[[nodiscard]] constexpr std::size_t handed_over_offset(std::size_t cell, bool has_vectors) {
    return sizeof(Slot) + cell * frame_cell_bytes(has_vectors);
}

/// How the host calls `code`, with `depth` frames left. The image has one for each type of function that escapes.
using Entry = void (*)(Instance*, std::uint32_t depth, const void* code, Slot* cells);

}  // namespace oribi::layout
