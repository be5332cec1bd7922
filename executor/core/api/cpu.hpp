#pragma once

#include <string>

namespace oribi::core {

/// The features of this processor that native code may use beyond x86-64-v2, in LLVM's spelling.
/// Throws `ResourceError` if it is older than that.
[[nodiscard]] const std::string& cpu_features();

}  // namespace oribi::core
