#include "tools/devnode/row_changes.hpp"

namespace oribi::node {

using namespace chain;

void RowChanges::on_change(Change change, TableHandle table, Index index, RowHandle handle) {
    wrote_tables = true;
    if (index != Index::primary) return;
    const TableName name = Tables::info(table).name;
    const Row row = Tables::row(handle);
    const auto [entry, is_new] = rows_.try_emplace({name, row.primary}, RowChange{name, row.primary, row.payer});
    if (is_new && change != Change::created) entry->second.before.emplace(row.value.begin(), row.value.end());
}

std::vector<RowChange> RowChanges::list() const {
    std::vector<RowChange> changes;
    for (const auto& [key, first] : rows_) {
        RowChange change = first;
        const TableHandle table = state_.tables.find_table(change.table);
        const RowHandle row =
            table == TableHandle::none ? RowHandle::none : state_.tables.find(table, Index::primary, change.primary);
        if (row != RowHandle::none) {
            const Row now = Tables::row(row);
            change.payer = now.payer;
            change.after.emplace(now.value.begin(), now.value.end());
        }
        if (change.before != change.after || change.payer != first.payer) changes.push_back(std::move(change));
    }
    return changes;
}

Json rows_json(std::span<const RowChange> changes, const std::function<const abi::Abi&(Name)>& abi_of) {
    const auto text = [](Name name) { return Json::string(to_string(name)); };
    Json list = Json::array();
    for (const RowChange& change : changes) {
        const TableName& name = change.table;
        const auto value = [&](const std::optional<Blob>& bytes) {
            return bytes ? abi_of(name.code).decode(&abi::Abi::tables, name.table, *bytes) : Json{};
        };
        Json& row = list.items.emplace_back(Json::object());
        row.add("code", text(name.code)).add("scope", text(name.scope)).add("table", text(name.table));
        row.add("primary_key", Json::string(std::to_string(change.primary))).add("payer", text(change.payer));
        row.add("before", value(change.before)).add("after", value(change.after));
    }
    return list;
}

}  // namespace oribi::node
