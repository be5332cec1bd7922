#pragma once

#include "compiler/wasm/roots.hpp"
#include "executor/core/store/store_types.hpp"
#include "memory/mapping.hpp"

#include <atomic>

namespace oribi::core {

/// The places outside the heap that hold traced references.
struct RootSet {
    std::span<wasm::Root> stack;
    std::vector<std::uint64_t*> cells;
    std::vector<std::vector<std::uint64_t>*> lists;

    [[nodiscard]] std::size_t size() const noexcept;
};

/// Marks the live objects in the top part of a heap, and slides them down over the garbage. They keep their order, so
/// the heap is always one run of *old* objects, which have survived a collection, and then the *young* ones. A
/// collection of the young alone takes the marked cards of the old for roots too.
///
/// Marking changes nothing, so it can be given up. Sliding can be left and taken up again, and nothing may read the
/// heap in between.
class Collector {
public:
    /// The objects lie from `start` to `end`, and those from `from` on are collected.
    struct Extent {
        std::uint32_t start;
        std::uint32_t from;
        std::uint32_t end;
    };

    Collector(std::byte* heap, const StoreTypes& types);

    /// Returns false if `stop` was set first.
    [[nodiscard]] bool mark(const RootSet& roots, Extent extent, const std::atomic<bool>& stop);
    /// Gives the marked objects their places from `to` on, which is at most `from`, and changes the roots to match.
    /// Returns where the objects will end.
    std::uint32_t plan(const RootSet& roots, std::uint32_t to) noexcept;
    /// Moves the objects as planned, unless that is done. Returns false if `stop` was set first.
    [[nodiscard]] bool slide(const std::atomic<bool>& stop) noexcept;

    /// Gives back the memory that describes the heap between two offsets, which holds no object.
    void discard(std::uint64_t from, std::uint64_t to) const;

private:
    /// What is known of the bytes that one card stands for.
    struct Card {
        std::uint64_t live;          ///< A bit for each granule of a marked object.
        std::uint32_t destination;   ///< Where the first of those granules goes.
        std::uint32_t first_object;  ///< The old object that the card starts in.
    };

    struct Object {
        std::uint32_t at;
        std::uint32_t bytes;
        const StoreType* type;
        std::uint32_t padding;  ///< The bytes at its end that belong to no element.
    };

    [[nodiscard]] std::uint32_t& word(std::uint32_t at) const noexcept {
        return *reinterpret_cast<std::uint32_t*>(heap_ + at);
    }
    [[nodiscard]] std::uint8_t* marks() const noexcept;
    [[nodiscard]] Object object_at(std::uint32_t at) const noexcept;
    /// Calls `visit` with each traced field of an object that lies between two offsets in the heap.
    void for_each_field(const Object& object, std::uint32_t from, std::uint32_t to, auto visit) const;
    /// The same for the old objects in the marked cards from `card` on, which it advances.
    [[nodiscard]] bool for_each_marked_field(std::uint32_t& card, const std::atomic<bool>& stop, auto visit) const;

    void reach(std::uint32_t reference);
    void set_live(const Object& object) const noexcept;
    [[nodiscard]] bool mark_pending(const std::atomic<bool>& stop);
    [[nodiscard]] std::uint32_t forwarded(std::uint32_t reference) const noexcept;
    [[nodiscard]] std::uint32_t next_live(std::uint32_t at) const noexcept;
    [[nodiscard]] bool move_objects(const std::atomic<bool>& stop) noexcept;

    std::byte* heap_;
    const StoreTypes& types_;
    memory::Mapping table_;
    Card* cards_;
    std::vector<std::uint32_t> pending_;  ///< Objects that are reached, and whose fields are still to be followed.

    Extent extent_{};
    std::uint32_t first_moved_ = 0;  ///< The objects below this keep their places.

    // How far the sliding is.
    bool is_sliding_ = false;
    std::uint32_t next_card_ = 0;
    Object moving_{};
    std::uint32_t moved_bytes_ = 0;
    std::uint32_t destination_ = 0;
};

}  // namespace oribi::core
