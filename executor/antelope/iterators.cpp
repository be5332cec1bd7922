#include "executor/antelope/iterators.hpp"

#include "executor/antelope/fail.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

namespace oribi::antelope {

struct Numbering::Map : boost::unordered_flat_map<std::uintptr_t, std::uint32_t> {};

Numbering::Numbering() : map_{std::make_unique<Map>()} {}
Numbering::~Numbering() = default;

std::uint32_t Numbering::append(std::uintptr_t handle) {
    handles_.push_back(handle);
    if (size() > scan_limit) build_map();
    return size() - 1;
}

void Numbering::build_map() {
    // Clearing costs as much as the largest action so far, which must not slow down every later one.
    if (map_->bucket_count() > 4096) *map_ = {};
    map_->clear();
    for (std::uint32_t i = 0; i < size(); ++i)
        if (handles_[i] != 0) map_->emplace(handles_[i], i);
}

std::uint32_t Numbering::look_up(std::uintptr_t handle) {
    const auto [entry, added] = map_->try_emplace(handle, size());
    if (added) handles_.push_back(handle);
    return entry->second;
}

std::optional<std::uint32_t> Numbering::find(std::uintptr_t handle) const {
    if (size() > scan_limit) {
        if (const auto entry = map_->find(handle); entry != map_->end()) return entry->second;
    } else {
        for (std::uint32_t i = 0; i < size(); ++i)
            if (handles_[i] == handle) return i;
    }
    return std::nullopt;
}

void Numbering::rebind(std::uint32_t number, std::uintptr_t handle) {
    if (size() > scan_limit) {
        map_->erase(handles_[number]);
        if (handle != 0) map_->emplace(handle, number);
    }
    handles_[number] = handle;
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
