#pragma once

#include <oribi/antelope/database.hpp>

#include <memory>

namespace oribi::antelope {

/// Numbers handles from 0 in order of first appearance. A number is never given twice.
class Numbering {
public:
    Numbering();
    ~Numbering();

    /// The handle's number, which is the old `size()` if it is new.
    [[gnu::always_inline]] std::uint32_t number(std::uintptr_t handle) {
        if (size() > scan_limit) return look_up(handle);
        for (std::uint32_t i = 0; i < size(); ++i)
            if (handles_[i] == handle) return i;
        return append(handle);
    }

    [[nodiscard]] std::optional<std::uint32_t> find(std::uintptr_t handle) const;

    /// Gives a number to another handle, or with 0 to none.
    void rebind(std::uint32_t number, std::uintptr_t handle);

    void clear() noexcept { handles_.clear(); }
    [[nodiscard]] std::uint32_t size() const noexcept { return static_cast<std::uint32_t>(handles_.size()); }
    [[nodiscard]] std::uintptr_t operator[](std::uint32_t number) const noexcept { return handles_[number]; }

private:
    /// Most actions touch a few rows, and a scan finds those sooner than a map.
    static constexpr std::uint32_t scan_limit = 16;
    struct Map;

    std::uint32_t append(std::uintptr_t handle);
    void build_map();
    std::uint32_t look_up(std::uintptr_t handle);

    std::vector<std::uintptr_t> handles_;
    std::unique_ptr<Map> map_;  ///< In step with `handles_` only past the scan limit.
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
