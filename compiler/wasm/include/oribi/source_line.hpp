#pragma once

#include <cstdint>
#include <string>

namespace oribi {

/// A place in the source of a module, as its DWARF gives it. The text is the module's own, and is not escaped.
struct SourceLine {
    std::string function;  ///< It may be empty.
    std::string file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;  ///< 0 if it is not known.
};

}  // namespace oribi
