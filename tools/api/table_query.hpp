#pragma once

// A node's queries of contract tables, from the JSON of its request to that of its reply. A bad request throws
// `antelope::Error` with the node's code.

#include "tools/abi/abi.hpp"
#include "tools/chain/state/state.hpp"

namespace oribi::node {

/// `abi` is that of the request's `code`.
[[nodiscard]] Json get_table_rows(chain::State& state, const abi::Abi& abi, const Json& request);

[[nodiscard]] Json get_table_by_scope(chain::State& state, const Json& request);

}  // namespace oribi::node
