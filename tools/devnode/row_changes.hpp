#pragma once

#include "tools/abi/trace_json.hpp"
#include "tools/chain/controller.hpp"

namespace oribi::devnode {

struct RowChange {
    antelope::TableName table;
    std::uint64_t primary = 0;
    antelope::Name payer{};
    std::optional<antelope::Blob> before;
    std::optional<antelope::Blob> after;
};

/// Watches a state while it lives, in time that depends on the changes and not on the state's size.
class RowChanges final : private chain::StateObserver {
public:
    explicit RowChanges(chain::Controller& controller)
        : tables_{controller.chain().state.tables}, subscription_{controller.watch(*this)} {}

    /// The primary rows that differ now.
    [[nodiscard]] std::vector<RowChange> list();

private:
    using StateObserver::on_change;
    void on_change(chain::Change change, antelope::TableHandle table, antelope::Index index,
                   antelope::RowHandle handle) override;

    chain::TableReader tables_;
    chain::Subscription<chain::StateObserver> subscription_;
    std::map<std::pair<antelope::TableName, std::uint64_t>, RowChange> rows_;
};

/// Writes them as docs/contracts.md describes.
void write_rows(JsonWriter& out, std::span<const RowChange> changes, const abi::AbiOf& abi_of);

}  // namespace oribi::devnode
