#pragma once

#include <oribi/imports.hpp>

namespace oribi::antelope {

/// What a host function costs in fuel. docs/fuel.md lists the prices.
[[nodiscard]] Price price_of(std::string_view name);

}  // namespace oribi::antelope
