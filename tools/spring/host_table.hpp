#pragma once

#include <oribi/antelope/contract.hpp>

#include <map>

namespace oribi::spring {

/// Which of Spring's checks a function gets, besides those that follow from its parameters.
struct Checks {
    antelope::Access access;
    bool float_key;
};

/// Throws `std::logic_error` for a name that is no host function.
[[nodiscard]] Checks checks_of(std::string_view name);

/// A node's own host functions as imports, with the common cases inline as they are for Oribi's. Throws
/// `std::logic_error` unless the node has each of Oribi's, with its type.
[[nodiscard]] Imports imports_from(std::map<std::string_view, HostFunction> bound);

}  // namespace oribi::spring
