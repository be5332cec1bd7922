#include "tools/devnode/row_edit.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;
using antelope::row_bytes, antelope::table_bytes;

void put_entry(State& state, const TableName& name, Index index, const Row& row) {
    Tables& tables = state.tables;
    TableHandle table = tables.find_table(name);
    if (table == TableHandle::none) {
        charge_directly(state, row.payer, table_bytes);
        table = tables.create_table(name, row.payer);
    }
    charge_directly(state, row.payer, row_bytes(index, row.value));
    const RowHandle handle = tables.find(table, index, row.primary);
    if (handle == RowHandle::none) return void(tables.insert(table, index, row));
    const Row old = tables.read(index, handle);
    charge_directly(state, old.payer, -row_bytes(index, old.value));
    tables.update(table, index, handle, row.payer, row.value);
}

void erase_entry(State& state, const TableName& name, Index index, std::uint64_t primary) {
    Tables& tables = state.tables;
    const TableHandle table = tables.find_table(name);
    const RowHandle handle = table != TableHandle::none ? tables.find(table, index, primary) : RowHandle::none;
    if (handle == RowHandle::none) return;
    const Row old = tables.read(index, handle);
    charge_directly(state, old.payer, -row_bytes(index, old.value));
    tables.erase(table, index, handle);
    if (const std::optional<Name> payer = tables.drop_if_empty(table)) charge_directly(state, *payer, -table_bytes);
}

}  // namespace

void charge_directly(State& state, Name account, std::int64_t bytes) {
    const Account& payer = state.account(account);
    state.modifying(payer, AccountPart::usage);
    state.edit(payer.ram_usage) += bytes;
}

TableName RowEdit::table_of_index(std::uint8_t number) const {
    return {table.code, table.scope, Name{static_cast<std::uint64_t>(table.table) | number}};
}

void RowEdit::for_each_index(TableReader tables, const std::function<void(std::uint8_t, Index)>& visit) const {
    // A name that uses its last four bits is no `multi_index` table's, and the names beside it are other tables.
    const std::uint8_t count = static_cast<std::uint64_t>(table.table) % most_indexes == 0 ? most_indexes : 1;
    for (std::uint8_t number = 0; number < count; ++number) {
        const TableHandle found = tables.find_table(table_of_index(number));
        for (std::size_t kind = 1; found != TableHandle::none && kind < antelope::index_kinds; ++kind)
            if (const auto index = static_cast<Index>(kind);
                tables.previous(found, index, RowHandle::none) != RowHandle::none)
                visit(number, index);
    }
}

void RowEdit::apply(State& state) const {
    TableReader reader{state.tables};
    std::vector<Key> entries;
    for_each_index(reader, [&](std::uint8_t number, Index index) {
        if (const std::optional<Row> row = reader.find_row(table_of_index(number), primary, index))
            entries.push_back({number, index, {row->value.begin(), row->value.end()}});
    });
    if (!value) {
        for (const Key& key : entries) erase_entry(state, table_of_index(key.number), key.index, primary);
        return erase_entry(state, table, Index::primary, primary);
    }
    put_entry(state, table, Index::primary, {primary, payer, *value});
    // The entries that keep their keys still change their payer with the row.
    entries.insert(entries.end(), keys.begin(), keys.end());
    for (const Key& key : entries) put_entry(state, table_of_index(key.number), key.index, {primary, payer, key.bytes});
}

}  // namespace oribi::devnode
