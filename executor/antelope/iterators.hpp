#pragma once

#include <oribi/antelope/database.hpp>

#include <memory>

namespace oribi::antelope {

/// Numbers handles from 0 in order of first appearance. A number is never given twice.
class Numbering {
public:
    Numbering() : entries_(std::size_t{1} << smallest_bits) {}

    /// The handle's number, which is the old `size()` if it is new.
    [[gnu::always_inline]] std::uint32_t number(std::uintptr_t handle) {
        Entry& entry = entry_of(handle);
        if (entry.round == round_) return entry.number;
        const std::uint32_t added = size();
        handles_.push_back(handle);
        enter(entry, added);
        return added;
    }

    [[nodiscard]] std::optional<std::uint32_t> find(std::uintptr_t handle);

    /// Gives a number to another handle, which has none, or with 0 to none.
    void rebind(std::uint32_t number, std::uintptr_t handle);

    void clear() noexcept {
        if (handles_.empty()) return;
        handles_.clear();
        start_round(smallest_bits);
    }
    [[nodiscard]] std::uint32_t size() const noexcept { return static_cast<std::uint32_t>(handles_.size()); }
    [[nodiscard]] std::uintptr_t operator[](std::uint32_t number) const noexcept { return handles_[number]; }

private:
    /// A place in an open hash table. Only those of this round are in use, so that clearing it takes no time. One
    /// whose number was rebound no longer matches its old handle, and stays in use.
    struct Entry {
        std::uint32_t round = 0;
        std::uint32_t number = 0;
    };
    static constexpr int smallest_bits = 8;

    /// The handle's entry, or the free one that it would take.
    [[gnu::always_inline]] Entry& entry_of(std::uintptr_t handle) noexcept {
        const std::size_t mask = (std::size_t{1} << bits_) - 1;
        for (std::size_t place = handle * 0x9e37'79b9'7f4a'7c15 >> (64 - bits_);; place = (place + 1) & mask)
            if (Entry& entry = entries_[place]; entry.round != round_ || handles_[entry.number] == handle) return entry;
    }

    void enter(Entry& entry, std::uint32_t number) {
        entry = {round_, number};
        if (++used_ >> (bits_ - 1) != 0) [[unlikely]]
            rebuild();
    }

    void rebuild();
    void start_round(int bits) noexcept;

    std::vector<std::uintptr_t> handles_;
    std::vector<Entry> entries_;  ///< The table is the first `2^bits_` of them, and under half full.
    int bits_ = smallest_bits;
    std::uint32_t used_ = 0;
    std::uint32_t round_ = 1;
};

/// The iterators of one index kind. Rows count up from 0, and the ends of tables count down from -2.
class Iterators {
public:
    static constexpr std::int32_t none = -1;

    struct Table {
        TableHandle handle;
        Name code;
        std::int32_t end;
    };

    struct Position {
        Table table;
        RowHandle row;
    };

    Table open(TableHandle table, Name code) {
        const std::uint32_t number = tables_.number(static_cast<std::uintptr_t>(table));
        if (number == codes_.size()) codes_.push_back(code);
        return {table, code, -2 - static_cast<std::int32_t>(number)};
    }

    /// The iterator of a row, or with `RowHandle::none` the end of its table.
    std::int32_t at(const Table& table, RowHandle row) {
        if (row == RowHandle::none) return table.end;
        const std::uint32_t number = rows_.number(static_cast<std::uintptr_t>(row));
        if (number == ends_.size()) ends_.push_back(table.end);
        return static_cast<std::int32_t>(number);
    }

    /// Fails unless the iterator stands on a row.
    [[nodiscard]] Position row(std::int32_t iterator) const {
        const auto number = static_cast<std::uint32_t>(iterator);
        if (number >= rows_.size() || rows_[number] == 0) [[unlikely]]
            no_row(iterator);
        return {issued(ends_[number]), RowHandle{rows_[number]}};
    }

    /// Fails unless that end iterator was issued. The handle is `TableHandle::none` if the table has vanished.
    [[nodiscard]] Table table(std::int32_t end) const;

    void rebind(std::int32_t iterator, RowHandle row) {
        rows_.rebind(static_cast<std::uint32_t>(iterator), static_cast<std::uintptr_t>(row));
    }

    /// A table of the same name will be a new one, whatever its handle.
    void forget(TableHandle table);

    void clear() noexcept {
        tables_.clear();
        codes_.clear();
        rows_.clear();
        ends_.clear();
    }

private:
    [[nodiscard]] Table issued(std::int32_t end) const noexcept {
        const auto number = static_cast<std::uint32_t>(-2 - end);
        return {TableHandle{tables_[number]}, codes_[number], end};
    }

    [[noreturn]] void no_row(std::int32_t iterator) const;

    Numbering tables_;
    std::vector<Name> codes_;  ///< For each table.
    Numbering rows_;
    std::vector<std::int32_t> ends_;  ///< For each row, the end of its table.
};

}  // namespace oribi::antelope
