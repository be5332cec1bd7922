#pragma once

#include "compiler/service/image.hpp"
#include "compiler/wasm/module.hpp"

#include <string_view>

namespace oribi::codegen {

/// Lays out an ELF object that `Backend` made. Throws on any section or relocation that should not be in one.
[[nodiscard]] service::Image load_object(std::string_view object, const wasm::Module& module);

}  // namespace oribi::codegen
