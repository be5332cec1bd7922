#pragma once

#include "tools/abi/abi.hpp"
#include "tools/chain/state/state.hpp"

namespace oribi::node {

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
    explicit RowChanges(chain::State& state) noexcept : state_{state} { state.journal.observer = this; }
    ~RowChanges() override { state_.journal.observer = nullptr; }

    /// The primary rows that differ now.
    [[nodiscard]] std::vector<RowChange> list() const;

    bool wrote_tables = false;
    bool wrote_others = false;  ///< Apart from what is billed.

private:
    using Change = chain::Change;

    void on_change(Change /*change*/, const chain::Account& /*account*/, chain::AccountPart part) override {
        wrote_others |= part == chain::AccountPart::abi || part == chain::AccountPart::limits;
    }
    void on_change(Change /*change*/, const chain::Code& /*code*/) override { wrote_others = true; }
    void on_change(Change /*change*/, const chain::Deferred& /*deferred*/) override { wrote_others = true; }
    void on_change(Change /*change*/, const chain::Link& /*link*/) override { wrote_others = true; }
    void on_change(Change /*change*/, const chain::Permission& /*permission*/) override { wrote_others = true; }
    void on_change(Change /*change*/, chain::Singleton /*singleton*/) override { wrote_others = true; }
    void on_change(Change /*change*/, antelope::TableHandle /*table*/) override { wrote_tables = true; }
    void on_row_moved(antelope::TableHandle /*table*/, antelope::Index /*index*/, antelope::RowHandle /*from*/,
                      antelope::RowHandle /*to*/) override {}

    void on_change(Change change, antelope::TableHandle table, antelope::Index index,
                   antelope::RowHandle handle) override;

    chain::State& state_;
    std::map<std::pair<antelope::TableName, std::uint64_t>, RowChange> rows_;
};

/// As docs/contracts.md describes them.
[[nodiscard]] Json rows_json(std::span<const RowChange> changes,
                             const std::function<const abi::Abi&(antelope::Name)>& abi_of);

}  // namespace oribi::node
