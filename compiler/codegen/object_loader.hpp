#pragma once

#include "compiler/service/image.hpp"

#include <string_view>

namespace oribi::codegen {

/// Lays out an ELF object that `Backend` made. Throws on any section or relocation that should not be in one.
[[nodiscard]] service::Image load_object(std::string_view object, std::uint32_t imported_functions);

}  // namespace oribi::codegen
