#pragma once

#include "compiler/wasm/module.hpp"
#include "memory/layout.hpp"

#include <unordered_map>
#include <utility>

namespace oribi::core {

/// Its address is its identity: each instance has its own, even of one module.
struct Tag {
    const wasm::Module* module;
    std::uint32_t index;

    [[nodiscard]] const std::vector<ValueType>& payload() const { return module->payload_of(index); }
};

struct Exception {
    const Tag* tag = nullptr;
    std::vector<Slot> payload;
    std::uint64_t reference = 0;  ///< Its `exnref`, once a handler has asked for one.
};

/// The exceptions that an `exnref` refers to. A reference is a number that is never used again, so engines copy it like
/// an integer and a stale one is harmless. Those that nothing holds are found by marking, in which every word of the
/// stack that looks like a reference counts as one.
///
/// Which dead words lie on the stack differs between engines, so no result may depend on that marking. The guest's
/// limit is on what the roots outside the stack reach, and that is weighed at moments which the guest alone decides.
class ExceptionHeap {
public:
    /// An exception weighs 1, and 1 more for each of its values.
    static constexpr std::size_t max_weight = 1'000'000;
    /// With what the stack holds, or seems to, this is the most that the host has room for.
    static constexpr std::size_t max_kept_weight = 8 * max_weight;

    /// A call from the host, whose stack starts at `stack_top`. The stacks of the calls around it are not read: they
    /// hold only references below `first`, and all of those are kept.
    struct Call {
        const std::byte* stack_top = nullptr;
        std::uint64_t first = 0;
    };

    /// Returns the call around it, for `end_call`.
    [[nodiscard]] Call begin_call(const std::byte* stack_top) noexcept {
        return std::exchange(call_, {stack_top, is_in_call() ? next_ : 0});
    }
    void end_call(Call outer) noexcept { call_ = outer; }
    [[nodiscard]] bool is_in_call() const noexcept { return call_.stack_top != nullptr; }

    /// A global or a table that may hold references. It lives as long as the heap.
    void add_root(const Slot& global) { globals_.push_back(&global); }
    void add_root(const layout::Table& table) { tables_.push_back(&table); }

    /// Gives the exception its reference. False past `max_weight`, and throws `ResourceError` past `max_kept_weight`.
    [[nodiscard]] bool add(Exception& exception);
    [[nodiscard]] const Exception* find(std::uint64_t reference) const noexcept;
    /// Keeps those among the values for good, since the host has seen them.
    void pin(std::span<const ValueType> types, const Slot* values) noexcept;

private:
    /// Unlike an address, and unlike a usual number.
    static constexpr std::uint64_t first_reference = 0x6578'6e00'0000'0001;
    static constexpr std::size_t least_between_collections = 4096;

    struct Entry {
        Exception exception;
        bool pinned = false;
        bool marked = false;
    };

    /// Marks what globals, tables, the host and the newest exception reach, and no other. Returns its weight.
    std::size_t mark_from_exact_roots(std::uint64_t newest);
    /// Marks what these reach, and returns the weight of those that were not marked yet.
    std::size_t mark(std::vector<std::uint64_t> pending);
    void collect(std::uint64_t newest);

    std::unordered_map<std::uint64_t, Entry> entries_;
    std::vector<const Slot*> globals_;
    std::vector<const layout::Table*> tables_;
    Call call_;
    std::uint64_t next_ = first_reference;
    std::size_t weight_ = 0;
    std::size_t collect_at_ = least_between_collections;
    std::uint64_t weight_made_ = 0;  ///< Of all that there ever were.
    std::uint64_t weigh_after_ = max_weight;
};

}  // namespace oribi::core
