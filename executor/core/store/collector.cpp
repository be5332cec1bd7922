#include "executor/core/store/collector.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace oribi::core {
namespace {

using layout::heap_card_shift;
using wasm::granule_bytes;

constexpr std::uint32_t card_bytes = 1 << heap_card_shift;
constexpr std::uint32_t granules_per_card = card_bytes / granule_bytes;
static_assert(granules_per_card == 64, "a card's granules are the bits of a word");

/// A large array is marked and moved in parts of this size, and a deadline can stop the work between two.
constexpr std::uint32_t part_bytes = 256 << 10;
constexpr std::uint32_t anywhere = ~std::uint32_t{0};

constexpr std::uint32_t card_of(std::uint32_t at) { return at >> heap_card_shift; }
constexpr std::uint32_t cards_below(std::uint32_t end) { return card_of(end + card_bytes - 1); }
constexpr std::uint32_t granule_in_card(std::uint32_t at) { return at / granule_bytes % granules_per_card; }
constexpr std::uint64_t bits_below(std::uint32_t at) { return (std::uint64_t{1} << granule_in_card(at)) - 1; }

constexpr bool is_object_between(std::uint32_t reference, std::uint32_t from, std::uint32_t end) {
    return (reference & layout::reference_tags) == 0 && reference - from < end - from;
}

void move_down(std::byte* to, const std::byte* from, std::uint32_t bytes) {
    constexpr std::uint32_t most_without_call = 64;
    if (bytes > most_without_call) return void(std::memmove(to, from, bytes));
    for (std::uint32_t at = 0; at < bytes; at += granule_bytes) {
        std::memmove(to + at, from + at, granule_bytes);
        asm("");  // This keeps the loop from becoming that call.
    }
}

bool is_set(const std::atomic<bool>& flag) { return flag.load(std::memory_order_relaxed); }

/// Calls `visit` with each root, which is 32 or 64 bits wide, while it returns true.
bool for_each_root(const RootSet& roots, auto visit) {
    return std::ranges::all_of(roots.stack, visit) &&
           std::ranges::all_of(roots.cells, [&](std::uint64_t* cell) { return visit(*cell); }) &&
           std::ranges::all_of(roots.lists, [&](auto* list) { return std::ranges::all_of(*list, visit); });
}

}  // namespace

std::size_t RootSet::size() const noexcept {
    std::size_t count = stack.size() + cells.size() + lists.size();
    for (const std::vector<std::uint64_t>* const list : lists) count += list->size();
    return count;
}

Collector::Collector(std::byte* heap, const StoreTypes& types)
    : heap_{heap},
      types_{types},
      table_{memory::whole_host_pages(layout::heap_reach / card_bytes * sizeof(Card)),
             memory::Mapping::Access::read_write, "the collector's table"},
      cards_{reinterpret_cast<Card*>(table_.data())} {}

std::uint8_t* Collector::marks() const noexcept {
    return reinterpret_cast<std::uint8_t*>(heap_ + layout::heap_cards_offset);
}

// The size is cut at the end of the objects, so that no content of the heap can lead the collector out of it.
inline Collector::Object Collector::object_at(std::uint32_t at) const noexcept {
    const StoreType& type = types_[types_.number_of(word(at))];
    const std::uint64_t used = type.bytes + std::uint64_t{word(at + wasm::length_offset)} * type.element_bytes;
    const std::uint64_t bytes = wasm::whole_granules(used);
    return {at, static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, extent_.end - at)), &type,
            static_cast<std::uint32_t>(bytes - used)};
}

[[gnu::always_inline]] inline void Collector::for_each_field(const Object& object, std::uint32_t from, std::uint32_t to,
                                                             auto visit) const {
    if (!object.type->has_traced_elements) [[likely]] {
        for (const std::uint32_t offset : object.type->traced_offsets)
            if (const std::uint32_t at = object.at + offset; at >= from && at < to) visit(word(at));
        return;
    }
    const std::uint32_t end = std::min(to, object.at + object.bytes - object.padding);
    for (std::uint32_t at = std::max(from, object.at + wasm::elements_offset); at < end; at += sizeof(wasm::Root))
        visit(word(at));
}

bool Collector::for_each_marked_field(std::uint32_t& card, const std::atomic<bool>& stop, auto visit) const {
    const std::uint32_t end = extent_.from != extent_.start ? cards_below(extent_.from) : 0;
    for (; card < end; ++card) {
        const auto* const found = static_cast<const std::uint8_t*>(std::memchr(marks() + card, 1, end - card));
        if (found == nullptr) break;
        card = static_cast<std::uint32_t>(found - marks());
        if (is_set(stop)) return false;
        const std::uint32_t from = card * card_bytes, to = std::min(from + card_bytes, extent_.from);
        for (std::uint32_t at = std::max(cards_[card].first_object, extent_.start); at < to;) {
            const Object object = object_at(at);
            for_each_field(object, from, to, visit);
            at += object.bytes;
        }
    }
    card = end;
    return true;
}

inline void Collector::reach(std::uint32_t reference) {
    if (!is_object_between(reference, extent_.from, extent_.end)) return;
    std::uint64_t& live = cards_[card_of(reference)].live;
    const std::uint64_t bit = std::uint64_t{1} << granule_in_card(reference);
    if ((live & bit) != 0) return;
    live |= bit;
    pending_.push_back(reference);
}

inline void Collector::set_live(const Object& object) const noexcept {
    const std::uint32_t end = object.at + object.bytes;
    std::uint64_t bits = ~bits_below(object.at);
    for (std::uint32_t card = card_of(object.at); card != card_of(end); ++card)
        cards_[card].live |= std::exchange(bits, ~std::uint64_t{0});
    cards_[card_of(end)].live |= bits & bits_below(end);
}

bool Collector::mark_pending(const std::atomic<bool>& stop) {
    const auto follow = [&](std::uint32_t reference) { reach(reference); };
    // Objects wait in a short queue while they are fetched, so that their cache misses overlap.
    std::array<std::uint32_t, 16> queue{};
    for (std::size_t taken = 0, added = 0; !is_set(stop);) {
        for (; added - taken < queue.size() && !pending_.empty(); pending_.pop_back()) {
            __builtin_prefetch(heap_ + pending_.back());
            queue[added++ % queue.size()] = pending_.back();
        }
        if (taken == added) return true;
        const Object object = object_at(queue[taken++ % queue.size()]);
        set_live(object);
        if (object.bytes <= part_bytes) [[likely]] {
            for_each_field(object, 0, anywhere, follow);
            continue;
        }
        for (std::uint32_t done = 0; done < object.bytes && !is_set(stop); done += part_bytes)
            for_each_field(object, object.at + done, object.at + done + part_bytes, follow);
    }
    return false;
}

bool Collector::mark(const RootSet& roots, Extent extent, const std::atomic<bool>& stop) {
    extent_ = extent;
    pending_.clear();
    for (std::uint32_t card = card_of(extent.from); card <= card_of(extent.end); ++card) cards_[card].live = 0;
    const auto reach_root = [&](std::uint64_t root) {
        reach(static_cast<std::uint32_t>(root));
        return !is_set(stop);
    };
    std::uint32_t card = 0;
    const bool is_done = for_each_root(roots, reach_root) &&
                         for_each_marked_field(card, stop, [&](std::uint32_t field) { reach(field); }) &&
                         mark_pending(stop);
    constexpr std::size_t most_kept = 64 << 10;
    if (pending_.capacity() > most_kept) pending_ = std::vector<std::uint32_t>{};
    return is_done;
}

inline std::uint32_t Collector::forwarded(std::uint32_t reference) const noexcept {
    if (!is_object_between(reference, first_moved_, extent_.end)) return reference;
    const Card& card = cards_[card_of(reference)];
    return card.destination +
           static_cast<std::uint32_t>(std::popcount(card.live & bits_below(reference))) * granule_bytes;
}

std::uint32_t Collector::plan(const RootSet& roots, std::uint32_t to) noexcept {
    is_sliding_ = true;
    next_card_ = moved_bytes_ = 0;
    moving_ = {extent_.from};
    destination_ = to;
    first_moved_ = extent_.from;
    for (std::uint32_t card = card_of(extent_.from); card <= card_of(extent_.end); ++card) {
        if (cards_[card].live == 0) continue;
        // The cards up to this one have had no gap.
        if (to == std::max(card * card_bytes, extent_.from)) first_moved_ = to;
        cards_[card].destination = to;
        to += static_cast<std::uint32_t>(std::popcount(cards_[card].live)) * granule_bytes;
    }
    for_each_root(roots, [&](auto& root) {
        root = forwarded(static_cast<std::uint32_t>(root));
        return true;
    });
    return to;
}

inline std::uint32_t Collector::next_live(std::uint32_t at) const noexcept {
    std::uint32_t card = card_of(at);
    std::uint64_t live = cards_[card].live & ~bits_below(at);
    while (live == 0) {
        if (++card > card_of(extent_.end)) return extent_.end;
        live = cards_[card].live;
    }
    return card * card_bytes + static_cast<std::uint32_t>(std::countr_zero(live)) * granule_bytes;
}

bool Collector::move_objects(const std::atomic<bool>& stop) noexcept {
    const auto forward = [&](std::uint32_t& field) { field = forwarded(field); };
    Object object = moving_;
    std::uint32_t done = moved_bytes_, to = destination_;
    while (!is_set(stop)) {
        if (done == object.bytes) [[likely]] {
            to += std::exchange(done, 0);
            const std::uint32_t next = next_live(object.at + object.bytes);
            if (next >= extent_.end) return true;
            object = object_at(next);
            for (std::uint32_t card = cards_below(to); card < cards_below(to + object.bytes); ++card)
                cards_[card].first_object = to;
        }
        const std::uint32_t from = object.at + done, bytes = std::min(object.bytes - done, part_bytes);
        for_each_field(object, from, from + bytes, forward);
        if (to != object.at) move_down(heap_ + to + done, heap_ + from, bytes);
        done += bytes;
    }
    moving_ = object;
    moved_bytes_ = done;
    destination_ = to;
    return false;
}

bool Collector::slide(const std::atomic<bool>& stop) noexcept {
    if (!is_sliding_) return true;
    if (!for_each_marked_field(next_card_, stop, [&](std::uint32_t& field) { field = forwarded(field); }) ||
        !move_objects(stop))
        return false;
    // Every object is old now, so no old one refers to a young one.
    std::memset(marks(), 0, cards_below(extent_.end));
    is_sliding_ = false;
    return true;
}

void Collector::discard(std::uint64_t from, std::uint64_t to) const {
    const auto page_of = [](std::uint64_t at) {
        return memory::whole_host_pages((at / card_bytes + 1) * sizeof(Card));
    };
    table_.discard(page_of(from), page_of(to) - page_of(from));
}

}  // namespace oribi::core
