// Text for the public vocabulary.
#include <oribi/rules.hpp>
#include "compiler/wasm/type.hpp"

#include <array>
#include <charconv>

namespace oribi {
namespace {

std::string describe_stage(ModuleError::Stage stage) {
    constexpr std::array<std::string_view, 4> stages{"malformed", "invalid", "refused", "unlinkable"};
    return std::string{stages.at(static_cast<std::size_t>(stage))} + " module";
}

std::string hex(std::size_t value) {
    std::array<char, 16> digits{};
    return "0x" + std::string{digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr};
}

std::string list(const std::vector<ValueType>& types) {
    std::string text;
    for (const ValueType type : types) text.append(text.empty() ? "" : ", ").append(to_string(type));
    return '(' + text + ')';
}

}  // namespace

ModuleError::ModuleError(Stage stage, std::size_t offset, std::string_view cause)
    : std::runtime_error{describe_stage(stage) + " at offset " + hex(offset) + ": " + std::string{cause}},
      stage_{stage},
      offset_{offset} {}

ModuleError::ModuleError(Limit limit, std::size_t offset, std::string_view cause)
    : ModuleError{Stage::refused, offset, cause} {
    limit_ = limit;
}

ModuleError::ModuleError(Stage stage, std::string_view cause)
    : std::runtime_error{describe_stage(stage) + ": " + std::string{cause}}, stage_{stage} {}

std::string_view to_string(ValueType type) noexcept {
    switch (type) {
    case ValueType::i32: return "i32";
    case ValueType::i64: return "i64";
    case ValueType::f32: return "f32";
    case ValueType::f64: return "f64";
    case ValueType::v128: return "v128";
    case ValueType::funcref: return "funcref";
    case ValueType::externref: return "externref";
    case ValueType::anyref: return "anyref";
    case ValueType::exnref: return "exnref";
    }
    return "unknown";
}

std::string_view to_string(TrapKind kind) noexcept {
    switch (kind) {
    case TrapKind::out_of_bounds: return "out of bounds memory access";
    case TrapKind::unreachable: return "unreachable executed";
    case TrapKind::division_by_zero: return "integer divide by zero";
    case TrapKind::division_overflow: return "integer overflow in division";
    case TrapKind::invalid_conversion: return "invalid conversion to integer";
    case TrapKind::indirect_call: return "bad indirect call";
    case TrapKind::call_depth: return "call depth exceeded";
    case TrapKind::table_out_of_bounds: return "out of bounds table access";
    case TrapKind::memory_limit: return "initial memory over the page limit";
    case TrapKind::deadline: return "deadline passed";
    case TrapKind::interrupted: return "interrupted";
    case TrapKind::host: return "trap in a host function";
    case TrapKind::null_reference: return "null reference";
    case TrapKind::uncaught_exception: return "uncaught exception";
    case TrapKind::exception_limit: return "too many live exceptions";
    case TrapKind::out_of_fuel: return "out of fuel";
    case TrapKind::heap_limit: return "heap limit exceeded";
    case TrapKind::array_out_of_bounds: return "out of bounds array access";
    case TrapKind::failed_cast: return "failed cast";
    case TrapKind::unaligned_atomic: return "unaligned atomic access";
    case TrapKind::invalid_wait: return "invalid atomic wait";
    }
    return "unknown trap";
}

std::string to_string(const FunctionType& type) { return list(type.params) + " -> " + list(type.results); }

std::string wasm::describe(Type type) {
    const std::string_view kind = to_string(type.kind());
    if (type == type.kind()) return std::string{kind};
    std::string heap{kind.substr(0, kind.rfind("ref"))};
    if (type.is(Abstract::bottom)) heap = type.kind() == ValueType::anyref ? "none" : "no" + heap;
    if (type.is(Abstract::eq)) heap = "eq";
    if (type.is(Abstract::i31)) heap = "i31";
    if (type.is(Abstract::struct_)) heap = "struct";
    if (type.is(Abstract::array)) heap = "array";
    if (const auto index = type.index()) heap = std::to_string(*index);
    return (type.has_default() ? "(ref null " : "(ref ") + heap + ')';
}

}  // namespace oribi
