#pragma once

#include "support/json.hpp"
#include "tools/chain/chain_state.hpp"

namespace oribi::diff {

/// An object that is not the same in two states.
struct RowDifference {
    std::string key;  ///< Such as an account, or a table and a primary key.
    /// The fields that differ, or all of them if the other state lacks it. Null where it is absent.
    Json first;
    Json second;
};

struct SectionDifference {
    std::string_view section;
    std::uint64_t count = 0;          ///< With 0, the same rows are in another order.
    std::vector<RowDifference> rows;  ///< The first ones.
};

/// It is empty exactly when the two have the same integrity hash.
[[nodiscard]] std::vector<SectionDifference> compare_states(const chain::ChainState& first,
                                                            const chain::ChainState& second, std::size_t most_rows);

}  // namespace oribi::diff
