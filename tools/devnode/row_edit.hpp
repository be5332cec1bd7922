#pragma once

#include "tools/chain/state/state.hpp"

namespace oribi::devnode {

/// Bills or refunds RAM without a look at the account's quota. Throws `Error` if there is no such account.
void charge_directly(chain::State& state, antelope::Name account, std::int64_t bytes);

/// A row of a `multi_index` table that is set or erased by hand, with its entries in the secondary indexes.
struct RowEdit {
    static constexpr std::uint8_t most_indexes = 16;

    struct Key {
        std::uint8_t number = 0;  ///< Which secondary index it is for, from 0.
        antelope::Index index{};
        antelope::Blob bytes;
    };

    antelope::TableName table;
    std::uint64_t primary = 0;
    antelope::Name payer{};
    std::optional<antelope::Blob> value;  ///< Without one the row is erased.
    std::vector<Key> keys;                ///< An entry that is not among these keeps its key.

    /// The table of a secondary index has the number in its last four bits.
    [[nodiscard]] antelope::TableName table_of_index(std::uint8_t number) const;
    /// Calls `visit` with the number and the kind of each secondary index that has entries.
    void for_each_index(chain::TableReader tables,
                        const std::function<void(std::uint8_t, antelope::Index)>& visit) const;

    /// Bills RAM as the host functions do. Throws `Error` if the payer does not exist.
    void apply(chain::State& state) const;
};

}  // namespace oribi::devnode
