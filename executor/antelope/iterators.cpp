#include "executor/antelope/iterators.hpp"

#include "executor/antelope/fail.hpp"

#include <algorithm>
#include <bit>

namespace oribi::antelope {

void Numbering::start_round(int bits) noexcept {
    bits_ = bits;
    used_ = 0;
    if (++round_ != 0) return;
    std::ranges::fill(entries_, Entry{});
    round_ = 1;
}

void Numbering::rebuild() {
    const int bits = std::max<int>(smallest_bits, std::bit_width(4 * std::size_t{size()} - 1));
    entries_.resize(std::max(entries_.size(), std::size_t{1} << bits));
    start_round(bits);
    for (std::uint32_t number = 0; number < size(); ++number)
        if (handles_[number] != 0) enter(entry_of(handles_[number]), number);
}

std::optional<std::uint32_t> Numbering::find(std::uintptr_t handle) {
    const Entry& entry = entry_of(handle);
    return entry.round == round_ ? std::optional{entry.number} : std::nullopt;
}

void Numbering::rebind(std::uint32_t number, std::uintptr_t handle) {
    handles_[number] = handle;
    if (handle == 0) return;
    if (Entry& entry = entry_of(handle); entry.round != round_) enter(entry, number);
}

Iterators::Table Iterators::table(std::int32_t end) const {
    require(static_cast<std::uint32_t>(-2 - end) < tables_.size(), ErrorCode::invalid_table_iterator,
            "the end iterator ", end, " was never issued");
    return issued(end);
}

void Iterators::forget(TableHandle table) {
    if (const auto number = tables_.find(static_cast<std::uintptr_t>(table))) tables_.rebind(*number, 0);
}

void Iterators::no_row(std::int32_t iterator) const {
    require(iterator >= none, ErrorCode::table_operation_not_permitted, "an end iterator has no row");
    require(static_cast<std::uint32_t>(iterator) < rows_.size(), ErrorCode::invalid_table_iterator, "the iterator ",
            iterator, " was never issued");
    fail(ErrorCode::table_operation_not_permitted, "the row of iterator ", iterator, " was removed");
}

}  // namespace oribi::antelope
