#pragma once

// What every public header needs.

#include <cstddef>
#include <cstdint>
#include <span>

#define ORIBI_API __attribute__((visibility("default")))

namespace oribi {

using Bytes = std::span<const std::byte>;

}  // namespace oribi
