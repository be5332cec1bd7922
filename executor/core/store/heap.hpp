#pragma once

#include "executor/core/store/collector.hpp"
#include "memory/layout.hpp"

namespace oribi::core {

struct Tag;

/// A store's objects, in the address space that heap_layout.hpp describes. It decides when to collect, from nothing but
/// what the guest has allocated and kept, so every engine meets the limit at the same allocation.
class Heap {
public:
    /// What the run in progress allows. See `RunOptions`.
    struct Bounds {
        std::uint64_t max_bytes = 0;
        bool collects_always = false;
    };

    enum class Room : std::uint8_t { made, lacking, stopped };

    /// Keeps some of the runtime's own cells up to date while objects move. Those that are made later end sooner.
    class Held {
    public:
        explicit Held(Heap& heap) noexcept : cells_{heap.roots_.cells}, size_before_{cells_.size()} {}
        Held(const Held&) = delete;
        Held& operator=(const Held&) = delete;
        ~Held() { cells_.resize(size_before_); }

        void add(Slot& cell) { cells_.push_back(&cell.low); }
        /// Lets go of the cells from this one on, in an array whose cells were added in order.
        void drop_from(const Slot& cell) noexcept {
            while (cells_.size() > size_before_ && cells_.back() >= &cell.low) cells_.pop_back();
        }

    private:
        std::vector<std::uint64_t*>& cells_;
        std::size_t size_before_;
    };

    Heap() = default;
    Heap(const Heap&) = delete;
    Heap& operator=(const Heap&) = delete;

    [[nodiscard]] StoreTypes& types() noexcept { return types_; }
    [[nodiscard]] const StoreTypes& types() const noexcept { return types_; }

    // What these are given must live as long as the heap.
    /// Numbers the functions. If the instance `has_heap_types`, it finds the heap's base from now on.
    void add_instance(layout::Instance& instance, std::span<layout::FunctionRef> functions, bool has_heap_types);
    void add_root(Slot& global) { roots_.cells.push_back(&global.low); }
    void add_roots(std::vector<std::uint64_t>& references) { roots_.lists.push_back(&references); }
    /// Returns the tag's number.
    [[nodiscard]] std::uint32_t add_tag(const Tag& tag);

    [[nodiscard]] const Tag& tag(std::uint32_t number) const { return *tags_.at(number); }
    /// Returns null unless these bits are a `funcref` of the store.
    [[nodiscard]] const layout::FunctionRef* find_function(std::uint64_t reference) const noexcept;

    void set_bounds(Bounds bounds) noexcept;
    [[nodiscard]] std::uint64_t max_bytes() const noexcept { return bounds_.max_bytes; }
    [[nodiscard]] bool has_room(std::uint64_t bytes) const noexcept {
        return base_ != nullptr && room().cursor + bytes <= room().limit;
    }
    /// Collects garbage, if it must, until objects of so many bytes fit. `stack` is the used part of the root stack.
    [[nodiscard]] Room make_room(std::uint64_t bytes, std::span<wasm::Root> stack, const std::atomic<bool>& stop);
    /// A collection that was stopped must be finished before anything reads an object. Returns false if it is stopped
    /// again.
    [[nodiscard]] bool finish_collection(const std::atomic<bool>& stop) noexcept {
        return !collector_ || collector_->slide(stop);
    }
    /// Takes bytes for which room was made.
    [[nodiscard]] std::uint32_t allocate(std::uint32_t header, std::uint64_t bytes) noexcept;

    [[nodiscard]] std::uint64_t used_bytes() const noexcept { return base_ != nullptr ? room().cursor - start_ : 0; }
    [[nodiscard]] std::uint64_t collections() const noexcept { return collections_; }

    [[nodiscard]] std::byte* at(std::uint32_t offset) const noexcept { return base_ + offset; }
    [[nodiscard]] std::uint32_t word(std::uint32_t offset) const noexcept;
    /// Reads a field of the object at an offset. A packed one gets zeros above it.
    [[nodiscard]] Slot read(std::uint32_t object, const wasm::Field& field) const noexcept;
    /// Writes a field. Unless the object is new, `mark_written` must come first.
    void write(std::uint32_t object, const wasm::Field& field, const Slot& value) const noexcept;
    /// Marks the cards of some bytes that are to get traced references.
    void mark_written(std::uint32_t offset, std::uint32_t bytes) const noexcept;

private:
    struct Member {
        layout::Instance* instance;
        std::span<layout::FunctionRef> functions;
    };

    [[nodiscard]] layout::HeapRoom& room() const noexcept {
        return *reinterpret_cast<layout::HeapRoom*>(base_ + layout::heap_cursor_offset);
    }
    void open();
    void show(const Member& member) noexcept;
    /// The most bytes that the heap may take before the limit is tested again.
    [[nodiscard]] std::uint64_t ceiling() const noexcept;
    void set_limit() noexcept;
    [[nodiscard]] bool collect(std::uint32_t from, std::uint32_t to, const std::atomic<bool>& stop);
    [[nodiscard]] bool collect_young(const std::atomic<bool>& stop);
    [[nodiscard]] bool collect_all(const std::atomic<bool>& stop);
    void give_back(std::uint64_t kept_end);

    StoreTypes types_;
    std::vector<Member> members_;
    std::vector<const Tag*> tags_;
    RootSet roots_;
    std::uint32_t functions_ = 1;
    std::uint32_t shown_types_ = 0;
    Bounds bounds_;

    memory::Mapping region_;
    std::byte* base_ = nullptr;  ///< Null until an object or a table is needed.
    std::optional<Collector> collector_;
    std::uint32_t start_ = 0;        ///< Where the objects start.
    std::uint32_t young_ = 0;        ///< Where the young ones do.
    std::uint64_t young_end_ = 0;    ///< Where they may end before the next collection.
    std::uint64_t young_bytes_ = 0;  ///< The room that they get after one.
    std::uint64_t live_bytes_ = 0;   ///< What the last collection of all objects kept.
    std::uint64_t high_water_ = 0;   ///< The end of the pages that may be in memory.
    std::uint64_t collections_ = 0;
    bool has_slack_ =
        false;  ///< The last collection of all objects, or that of the young just before it, found garbage.
};

}  // namespace oribi::core
