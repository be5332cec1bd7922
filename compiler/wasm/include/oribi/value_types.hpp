#pragma once

#include <oribi/api.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace oribi {

/// Each value is the type's code in the binary format. A typed reference, such as `(ref $t)`, has that of its kind.
enum class ValueType : std::uint8_t {
    i32 = 0x7f,
    i64 = 0x7e,
    f32 = 0x7d,
    f64 = 0x7c,
    v128 = 0x7b,
    funcref = 0x70,
    externref = 0x6f,
    anyref = 0x6e,
    exnref = 0x69,
};

struct FunctionType {
    std::vector<ValueType> params;
    std::vector<ValueType> results;

    friend auto operator<=>(const FunctionType&, const FunctionType&) = default;
};

enum class ExternKind : std::uint8_t { function, table, memory, global, tag };

[[nodiscard]] ORIBI_API std::string_view to_string(ValueType type) noexcept;
/// For example `(i32, i64) -> (f32)`.
[[nodiscard]] ORIBI_API std::string to_string(const FunctionType& type);

}  // namespace oribi
