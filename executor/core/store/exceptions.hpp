#pragma once

#include "compiler/wasm/module.hpp"
#include "memory/layout.hpp"

#include <unordered_map>
#include <utility>

namespace oribi::core {

/// A tag is identified by its address, so two instances of one module have different tags.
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
/// an integer and a stale one is harmless. A conservative mark and sweep frees those that nothing holds: every word on
/// the stack that looks like a reference counts as one.
///
/// Which dead words lie on the stack differs between engines, so no result may depend on that marking. The guest's
/// limit therefore counts only what the roots outside the stack reach, and is checked at points that depend on nothing
/// but the guest's own actions.
class ExceptionHeap {
public:
    /// An exception weighs 1, and 1 more for each of its values.
    static constexpr std::size_t max_weight = 1'000'000;
    /// The most weight that the host keeps, including the exceptions that the stack holds or seems to hold.
    static constexpr std::size_t max_kept_weight = 8 * max_weight;

    /// A call from the host, whose stack starts at `stack_top`. The stacks of the calls around it are not read: they
    /// hold only references below `first`, and all of those are kept.
    struct Call {
        const std::byte* stack_top = nullptr;
        std::uint64_t first = 0;
    };

    /// Starts a call from the host. Returns the enclosing call, which `end_call` takes.
    [[nodiscard]] Call begin_call(const std::byte* stack_top) noexcept {
        return std::exchange(call_, {stack_top, is_in_call() ? next_ : 0});
    }
    void end_call(Call outer) noexcept { call_ = outer; }
    [[nodiscard]] bool is_in_call() const noexcept { return call_.stack_top != nullptr; }

    /// Registers a global or a table that may hold references. It must live as long as the heap.
    void add_root(const Slot& global) { globals_.push_back(&global); }
    void add_root(const layout::Table& table) { tables_.push_back(&table); }

    /// Gives the exception its reference. Returns false past `max_weight`, and throws `ResourceError` past
    /// `max_kept_weight`.
    [[nodiscard]] bool add(Exception& exception);
    [[nodiscard]] const Exception* find(std::uint64_t reference) const noexcept;
    /// Keeps the exceptions among these values for good, since the host has seen their references.
    void pin(std::span<const ValueType> types, const Slot* values) noexcept;

private:
    /// References start at a value that is unlike an address or a common number, so few stack words match by chance.
    static constexpr std::uint64_t first_reference = 0x6578'6e00'0000'0001;
    static constexpr std::size_t least_between_collections = 4096;

    struct Entry {
        Exception exception;
        bool pinned = false;
        bool marked = false;
    };

    /// Marks only the exceptions that globals, tables, the host and the newest exception reach, and returns their
    /// weight.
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
    std::uint64_t weight_made_ = 0;  ///< The total weight of all exceptions that were ever added.
    std::uint64_t weigh_after_ = max_weight;
};

}  // namespace oribi::core
