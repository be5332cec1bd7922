#include "tools/devnode/row_changes.hpp"

namespace oribi::devnode {

using namespace chain;

void RowChanges::on_change(Change change, TableHandle table, Index index, RowHandle handle) {
    if (index != Index::primary) return;
    const TableName name = Tables::info(table).name;
    const Row row = Tables::row(handle);
    const auto [entry, is_new] = rows_.try_emplace({name, row.primary}, RowChange{name, row.primary, row.payer});
    if (is_new && change != Change::created) entry->second.before.emplace(row.value.begin(), row.value.end());
}

std::vector<RowChange> RowChanges::list() {
    std::vector<RowChange> changes;
    for (const auto& [key, first] : rows_) {
        RowChange change = first;
        if (const std::optional<Row> now = tables_.find_row(change.table, change.primary)) {
            change.payer = now->payer;
            change.after.emplace(now->value.begin(), now->value.end());
        }
        if (change.before != change.after || change.payer != first.payer) changes.push_back(std::move(change));
    }
    return changes;
}

void write_rows(JsonWriter& out, std::span<const RowChange> changes, const abi::AbiOf& abi_of) {
    out.objects(changes, [&](const RowChange& change) {
        const TableName& name = change.table;
        const auto add = [&](std::string_view key, const std::optional<Blob>& bytes) {
            bytes ? abi_of(name.code).write(out.key(key), &abi::Abi::tables, name.table, *bytes)
                  : void(out.add(key, nullptr));
        };
        out.add("code", name.code).add("scope", name.scope).add("table", name.table);
        out.add("primary_key", std::to_string(change.primary)).add("payer", change.payer);
        add("before", change.before);
        add("after", change.after);
    });
}

}  // namespace oribi::devnode
