#pragma once

#include "compiler/service/image.hpp"

namespace llvm {
class StringRef;
namespace dwarf {
class FDE;
}
}  // namespace llvm

namespace oribi::codegen {

/// Offsets into an image have 32 bits.
[[nodiscard]] inline std::uint32_t narrow(std::uint64_t value) { return static_cast<std::uint32_t>(value); }

/// Adds a function's frame sizes to the image and, if `with_saves`, where it saves registers.
void record_frames(service::Image& image, const llvm::dwarf::FDE& function, bool with_saves);

/// Adds the handlers of the function at `offset`. `table` starts with what LLVM wrote for its personality routine.
void record_handlers(service::Image& image, std::uint32_t offset, llvm::StringRef table);

}  // namespace oribi::codegen
