#include "executor/core/store/heap.hpp"

namespace oribi::core {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

/// With its slack and the start of the objects, this stays within 32 bits.
constexpr std::uint64_t highest_limit = 3840 * mebibyte;
/// A guest that makes garbage while its live objects are close to the limit may pass that by this fraction, as it would
/// otherwise do nothing but collect.
constexpr std::uint64_t slack_divisor = 16;

/// No object has the offset of null, and the header there stays 0.
constexpr std::uint32_t usual_start = 4096;
/// In the test mode each collection of all objects moves them down by a granule, for as long as there is room.
constexpr std::uint32_t start_in_test_mode = mebibyte;

/// The young objects stay in the processor's cache while few of them survive, and get more room when many do.
constexpr std::uint64_t least_young_bytes = mebibyte / 2, usual_most_young_bytes = 4 * mebibyte;
constexpr std::uint64_t most_young_bytes = 64 * mebibyte;

constexpr std::size_t bytes_below_base = memory::whole_host_pages(-layout::heap_functions_offset);
constexpr std::size_t huge_page_bytes = 2 * mebibyte;

static_assert(wasm::max_subtype_depth < layout::supertype_tables);
static_assert(wasm::elements_offset + wasm::max_fields * sizeof(Slot) <= layout::heap_reach - (std::uint64_t{1} << 32));

}  // namespace

void Heap::add_instance(layout::Instance& instance, std::span<layout::FunctionRef> functions, bool has_heap_types) {
    if (functions.size() > layout::max_store_functions - functions_)
        throw ResourceError{"a store has too many functions"};
    if (has_heap_types && base_ == nullptr) open();
    for (layout::FunctionRef& function : functions) function.number = functions_++;
    members_.push_back({&instance, functions});
    if (base_ != nullptr) show(members_.back());
}

std::uint32_t Heap::add_tag(const Tag& tag) {
    tags_.push_back(&tag);
    return static_cast<std::uint32_t>(tags_.size() - 1);
}

const layout::FunctionRef* Heap::find_function(std::uint64_t reference) const noexcept {
    for (const auto& [instance, functions] : members_)
        if (const std::uint64_t offset = reference - reinterpret_cast<std::uintptr_t>(functions.data());
            offset < functions.size_bytes() && offset % sizeof(layout::FunctionRef) == 0)
            return &functions[offset / sizeof(layout::FunctionRef)];
    return nullptr;
}

void Heap::open() {
    region_ = {bytes_below_base + layout::heap_reach, memory::Mapping::Access::read_write, "a heap"};
    // A small heap would pay more to clear a huge page than it gains from it.
    region_.prefer_huge_pages(bytes_below_base + huge_page_bytes, layout::heap_reach - huge_page_bytes);
    collector_.emplace(region_.data() + bytes_below_base, types_);
    base_ = region_.data() + bytes_below_base;
    room().cursor = young_ = start_ = usual_start;
    young_bytes_ = least_young_bytes;
    young_end_ = young_ + young_bytes_;
    set_limit();
    for (const Member& member : members_) show(member);
}

void Heap::show(const Member& member) noexcept {
    member.instance->heap = base_;
    for (const layout::FunctionRef& function : member.functions)
        reinterpret_cast<const layout::FunctionRef**>(base_ + layout::heap_functions_offset)[function.number] =
            &function;
    for (; shown_types_ < types_.size(); ++shown_types_) {
        for (std::uint32_t above = shown_types_;; above = types_[above].supertype) {
            reinterpret_cast<std::uint32_t*>(base_ + layout::supertypes_offset(types_[above].depth))[shown_types_] =
                types_.header_of(above);
            if (types_[above].depth == 0) break;
        }
    }
}

void Heap::set_bounds(Bounds bounds) noexcept {
    bounds_ = {std::min(bounds.max_bytes, highest_limit), bounds.collects_always};
    if (base_ != nullptr) set_limit();
}

std::uint64_t Heap::ceiling() const noexcept {
    const std::uint64_t most = bounds_.max_bytes;
    return has_slack_ && live_bytes_ <= most ? std::max(most, live_bytes_ + most / slack_divisor) : most;
}

void Heap::set_limit() noexcept {
    room().limit = bounds_.collects_always ? 0 : std::min(young_end_, start_ + ceiling());
}

bool Heap::collect(std::uint32_t from, std::uint32_t to, const std::atomic<bool>& stop) {
    const auto end = static_cast<std::uint32_t>(room().cursor);
    high_water_ = std::max<std::uint64_t>(high_water_, end);
    if (!collector_->mark(roots_, {start_, from, end}, stop)) return false;
    ++collections_;
    room().cursor = young_ = collector_->plan(roots_, to);
    if (from == start_) {
        start_ = to;
        live_bytes_ = used_bytes();
    }
    if (!collector_->slide(stop)) return false;
    if (bounds_.collects_always) std::memset(at(young_), 0xda, end - young_);
    return true;
}

bool Heap::collect_young(const std::atomic<bool>& stop) {
    const std::uint32_t from = young_;
    const std::uint64_t made = room().cursor - from;
    if (made == 0) return true;
    if (!collect(from, from, stop)) return false;
    const std::uint64_t survived = young_ - from;
    if (survived > made / 32) young_bytes_ *= 2;
    if (survived < made / 256) young_bytes_ -= young_bytes_ / 8;
    young_bytes_ = std::clamp(young_bytes_, least_young_bytes,
                              std::clamp(live_bytes_ / 2, usual_most_young_bytes, most_young_bytes));
    return true;
}

bool Heap::collect_all(const std::atomic<bool>& stop) {
    if (bounds_.collects_always && used_bytes() == 0) room().cursor = young_ = start_ = start_in_test_mode;
    const bool shifts = bounds_.collects_always && start_ > usual_start;
    if (!collect(start_, shifts ? start_ - wasm::granule_bytes : start_, stop)) return false;
    give_back(young_ + 2 * live_bytes_ + 2 * usual_most_young_bytes);
    return true;
}

void Heap::give_back(std::uint64_t kept_end) {
    if (high_water_ <= kept_end) return;
    const std::size_t from = memory::whole_host_pages(kept_end), to = memory::whole_host_pages(high_water_);
    region_.discard(bytes_below_base + from, to - from);
    collector_->discard(from, to);
    high_water_ = kept_end;
}

Heap::Room Heap::make_room(std::uint64_t bytes, std::span<wasm::Root> stack, const std::atomic<bool>& stop) {
    if (bytes > bounds_.max_bytes) return Room::lacking;
    if (base_ == nullptr) open();
    if (has_room(bytes)) return Room::made;
    roots_.stack = stack;
    const std::uint64_t used_before = used_bytes();
    if (!collect_young(stop)) return Room::stopped;

    // Each collection reads every root and every card, so the work between two is in proportion to those.
    const std::uint64_t wanted =
        std::max({bytes, young_bytes_, 8 * roots_.size() * sizeof(wasm::Root), used_bytes() / 128});
    const bool has_doubled = used_bytes() + bytes > 2 * live_bytes_ + least_young_bytes;
    const std::uint64_t least = std::max(bytes, std::min(wanted, bounds_.max_bytes / slack_divisor / 2));
    if (has_doubled || used_bytes() + least > ceiling() || bounds_.collects_always) {
        if (!collect_all(stop)) return Room::stopped;
        has_slack_ = live_bytes_ < used_before;
        if (live_bytes_ + bytes > bounds_.max_bytes) {
            set_limit();
            return Room::lacking;
        }
    }
    // In the test mode a gap before the new object makes that move too.
    if (bounds_.collects_always) room().cursor += wasm::granule_bytes;
    young_end_ = room().cursor + wanted;
    set_limit();
    return Room::made;
}

std::uint32_t Heap::allocate(std::uint32_t header, std::uint64_t bytes) noexcept {
    const auto object = static_cast<std::uint32_t>(std::exchange(room().cursor, room().cursor + bytes));
    std::memcpy(at(object), &header, sizeof header);
    return object;
}

std::uint32_t Heap::word(std::uint32_t offset) const noexcept {
    std::uint32_t value = 0;
    std::memcpy(&value, at(offset), sizeof value);
    return value;
}

Slot Heap::read(std::uint32_t object, const wasm::Field& field) const noexcept {
    Slot value{};
    std::memcpy(&value, at(object) + field.offset, field.bytes());
    if (field.type.kind() == ValueType::funcref)
        value.low = reinterpret_cast<const std::uint64_t*>(
            base_ + layout::heap_functions_offset)[value.low % layout::max_store_functions];
    return value;
}

void Heap::write(std::uint32_t object, const wasm::Field& field, const Slot& value) const noexcept {
    const bool is_function = field.type.kind() == ValueType::funcref && value.low != 0;
    std::memcpy(at(object) + field.offset,
                is_function ? static_cast<const void*>(&value.get<const layout::FunctionRef*>()->number) : &value,
                field.bytes());
}

void Heap::mark_written(std::uint32_t offset, std::uint32_t bytes) const noexcept {
    const std::uint32_t first = offset >> layout::heap_card_shift;
    const std::uint32_t last = std::max(offset, offset + bytes - 1) >> layout::heap_card_shift;
    if (bytes != 0) std::memset(base_ + layout::heap_cards_offset + first, 1, last - first + 1);
}

}  // namespace oribi::core
