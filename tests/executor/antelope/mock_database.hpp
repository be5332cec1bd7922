#pragma once

#include <oribi/antelope/database.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <list>
#include <map>

namespace oribi::antelope::mock {

/// The plainest database that keeps the contract of `Database`: sorted lists, searched from the start.
class MockDatabase final : public Database {
public:
    struct Entry {
        std::uint64_t primary;
        Name payer;
        std::vector<std::byte> value;

        friend bool operator==(const Entry&, const Entry&) = default;
    };

    struct Table {
        TableName name;
        Name payer;
        std::array<std::list<Entry>, index_kinds> rows;
    };

    TableHandle find_table(const TableName& name) override {
        return handle<TableHandle>(tables, std::ranges::find(tables, name, &Table::name));
    }
    TableHandle create_table(const TableName& name, Name payer) override {
        return handle<TableHandle>(tables, tables.insert(tables.end(), {name, payer, {}}));
    }
    std::optional<Name> drop_if_empty(TableHandle handle) override {
        const auto table = position(tables, handle);
        if (!std::ranges::all_of(table->rows, &std::list<Entry>::empty)) return std::nullopt;
        const Name payer = table->payer;
        tables.erase(table);
        return payer;
    }
    RowHandle find(TableHandle table, Index index, std::uint64_t primary) override {
        auto& list = rows(table, index);
        return handle<RowHandle>(list, std::ranges::find(list, primary, &Entry::primary));
    }
    RowHandle seek(TableHandle table, Index index, Bytes key, Bound bound) override {
        auto& list = rows(table, index);
        return handle<RowHandle>(list, std::ranges::find_if(list, [&](const Entry& row) {
                                     return bound == Bound::lower ? !less(index, key_of(index, row), key)
                                                                  : less(index, key, key_of(index, row));
                                 }));
    }
    RowHandle next(TableHandle table, Index index, RowHandle row) override {
        auto& list = rows(table, index);
        return handle<RowHandle>(list, std::next(position(list, row)));
    }
    RowHandle previous(TableHandle table, Index index, RowHandle row) override {
        auto& list = rows(table, index);
        const auto at = position(list, row);
        return at == list.begin() ? RowHandle::none : handle<RowHandle>(list, std::prev(at));
    }
    Row read(Index /*index*/, RowHandle row) override {
        const Entry& entry = *reinterpret_cast<const Entry*>(row);
        return {entry.primary, entry.payer, entry.value};
    }
    RowHandle insert(TableHandle table, Index index, const Row& row) override {
        if (find(table, index, row.primary) != RowHandle::none) return RowHandle::none;
        rows(table, index).push_back({row.primary, {}, {}});
        return update(table, index, find(table, index, row.primary), row.payer, row.value);
    }
    RowHandle update(TableHandle table, Index index, RowHandle row, Name payer, Bytes value) override {
        auto& list = rows(table, index);
        position(list, row)->payer = payer;
        position(list, row)->value.assign(value.begin(), value.end());
        list.sort([](const Entry& a, const Entry& b) { return a.primary < b.primary; });
        list.sort([&](const Entry& a, const Entry& b) { return less(index, key_of(index, a), key_of(index, b)); });
        return row;
    }
    void erase(TableHandle table, Index index, RowHandle row) override {
        rows(table, index).erase(position(rows(table, index), row));
    }

    std::list<Table> tables;

private:
    template <class Handle>
    static Handle handle(auto& list, auto position) {
        return position == list.end() ? Handle::none : Handle{reinterpret_cast<std::uintptr_t>(&*position)};
    }

    template <class T>
    static typename std::list<T>::iterator position(std::list<T>& list, auto handle) {
        return std::ranges::find_if(list,
                                    [&](const T& element) { return &element == reinterpret_cast<const T*>(handle); });
    }

    static std::list<Entry>& rows(TableHandle table, Index index) {
        return reinterpret_cast<Table*>(table)->rows[static_cast<std::size_t>(index)];
    }

    static Bytes key_of(Index index, const Entry& row) {
        return index == Index::primary ? std::as_bytes(std::span{&row.primary, 1}) : Bytes{row.value};
    }

    template <class T>
    static bool less_as(Bytes a, Bytes b) {
        std::array<T, 2> values{};
        std::memcpy(&values[0], a.data(), sizeof(T));
        std::memcpy(&values[1], b.data(), sizeof(T));
        return values[0] < values[1];
    }

    static bool less(Index index, Bytes a, Bytes b) {
        switch (index) {
        case Index::idx128: return less_as<__uint128_t>(a, b);
        case Index::idx256: return less_as<std::array<__uint128_t, 2>>(a, b);
        case Index::idx_double: return less_as<double>(a, b);
        case Index::idx_long_double: return less_as<__float128>(a, b);
        default: return less_as<std::uint64_t>(a, b);
        }
    }
};

}  // namespace oribi::antelope::mock
