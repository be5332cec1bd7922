#include "compiler/wasm/dialect.hpp"

#include "compiler/wasm/module.hpp"

#include <algorithm>

namespace oribi::wasm {
namespace {

struct FeatureText {
    std::string_view name;
    std::string_view flag;  ///< The name that LLVM, and so clang and rustc, know it by.
};

constexpr std::array<FeatureText, 18> feature_texts{{
    {"WebAssembly 1.0", ""},
    {"sign extension", "sign-ext"},
    {"saturating conversion", "nontrapping-fptoint"},
    {"multi-value", "multivalue"},
    {"bulk memory", "bulk-memory"},
    {"reference types", "reference-types"},
    {"SIMD", "simd128"},
    {"tail calls", "tail-call"},
    {"exception handling", "exception-handling"},
    {"typed function references", ""},
    {"memory64", ""},
    {"multiple memories", "multimemory"},
    {"relaxed SIMD", "relaxed-simd"},
    {"extended constant expressions", "extended-const"},
    {"garbage collection", ""},
    {"threads", "atomics"},
    {"legacy exception handling", "exception-handling"},
    {"the component model", ""},
}};
static_assert(feature_texts.size() == static_cast<std::size_t>(Feature::components) + 1);

struct AbstractType {
    std::uint8_t code;
    Type type;
};

/// Those that are no `ValueType`.
constexpr std::array<AbstractType, 8> abstract_types{{
    {0x6a, {ValueType::anyref, Abstract::array}},
    {0x6b, {ValueType::anyref, Abstract::struct_}},
    {0x6c, {ValueType::anyref, Abstract::i31}},
    {0x6d, {ValueType::anyref, Abstract::eq}},
    {0x71, {ValueType::anyref, Abstract::bottom}},
    {0x72, {ValueType::externref, Abstract::bottom}},
    {0x73, {ValueType::funcref, Abstract::bottom}},
    {0x74, {ValueType::exnref, Abstract::bottom}},
}};

}  // namespace

Dialect::Dialect(Rules rules, const Limits& limits) {
    if (semantics_of(rules) != Semantics::antelope) {
        latest = rules == Rules::wasm2 ? Feature::simd : Feature::legacy_exceptions;
        imports_only_functions = false;
        // The implementation limits that engines on the web agree on.
        module_bytes = 1 << 30;
        section_elements = functions = 1'000'000;
        signature_types = 1'000;
        locals = 50'000;
        // 3.0 calls a table of any size valid, so there it is refused when it is to be made.
        if (rules == Rules::wasm2) table_elements = max_table_elements;
        // Ours: a call of two bytes can push a thousand results.
        operands = 1'000'000;
        limits_values_passed = true;
        return;
    }
    lax_encodings = rules != Rules::antelope;
    any_data_memory_index = rules == Rules::antelope || rules == Rules::antelope_deployed;
    if (rules == Rules::antelope_deployed) return;

    const Limits& bounds = rules == Rules::antelope ? limits : Limits{};
    module_bytes = bounds.max_module_bytes;
    section_elements = functions = bounds.max_section_elements;
    symbol_bytes = bounds.max_symbol_bytes;
    mutable_global_bytes = bounds.max_mutable_global_bytes;
    table_elements = bounds.max_table_elements;
    pages = bounds.max_pages;
    data_end = bounds.max_linear_memory_init;
    body_bytes = bounds.max_code_bytes;
    local_bytes = bounds.max_func_local_bytes;
    if (rules == Rules::antelope) {
        control_depth = bounds.max_nested_structures;
        return;
    }

    // Where the fixed limits are not today's defaults.
    code_after_end = true;
    mutable_global_exports = false;
    params_are_local_bytes = true;
    section_elements = list_elements = signature_types = symbol_bytes = custom_name_bytes = 8191;
    functions = local_groups = 1023;
    custom_payload_bytes = 65535;
    body_bytes -= 1;
    static_offset = pages * 65536 - 1;
    if (rules == Rules::antelope_legacy_producer) producer_nesting = 1023;
}

void Dialect::refuse(const Reader& in, Feature feature) {
    const auto& [name, flag] = feature_texts.at(static_cast<std::size_t>(feature));
    std::string cause = "it uses " + std::string{name};
    if (feature > Feature::legacy_exceptions)
        cause += ", which Oribi does not run";
    else
        cause +=
            feature <= Feature::simd ? ", which Antelope does not allow" : ", a proposal later than WebAssembly 2.0";
    if (!flag.empty())
        cause.append("; build with clang -mno-").append(flag).append(" or rustc -Ctarget-feature=-").append(flag);
    in.refuse(cause);
}

void Dialect::refuse(const Reader& in, std::string_view what, std::uint64_t count, std::uint64_t bound, Limit which) {
    throw ModuleError{
        which, in.offset(),
        std::string{what} + ": " + std::to_string(count) + " is above the limit of " + std::to_string(bound)};
}

Type Dialect::value_type(Reader& in, const Module& module) const {
    constexpr std::uint8_t nullable = 0x63, non_null = 0x64;
    const std::uint8_t code = in.byte();
    const auto type = static_cast<ValueType>(code);
    switch (type) {
    case ValueType::i32:
    case ValueType::i64:
    case ValueType::f32:
    case ValueType::f64: return type;
    case ValueType::v128: require(in, Feature::simd); return type;
    case ValueType::funcref:
    case ValueType::externref: require(in, Feature::reference_types); return type;
    case ValueType::anyref: require(in, Feature::garbage_collection); return type;
    case ValueType::exnref: require(in, Feature::exceptions); return type;
    }
    if (code == nullable || code == non_null) {
        require(in, Feature::function_references);
        const Type reference = heap_type(in, module);
        return code == nullable ? reference : reference.non_null();
    }
    const auto* const found = std::ranges::find(abstract_types, code, &AbstractType::code);
    if (found == abstract_types.end()) in.malformed("unknown value type");
    require(in, found->type.kind() == ValueType::exnref ? Feature::exceptions : Feature::garbage_collection);
    return found->type;
}

Type Dialect::reference_type(Reader& in, const Module& module) const {
    if (in.peek() == static_cast<std::uint8_t>(ValueType::funcref)) return static_cast<ValueType>(in.byte());
    const Type type = value_type(in, module);
    if (!type.is_reference()) in.malformed("not a reference type");
    return type;
}

Type Dialect::heap_type(Reader& in, const Module& module) const {
    // An abstract one has the code of its reference type.
    if (const std::uint8_t code = in.peek(); !has(Feature::function_references) || (code >= 0x69 && code < 0x80))
        return reference_type(in, module);
    const std::int64_t index = in.signed_leb(33);
    if (index < 0) in.malformed("unknown heap type");
    if (static_cast<std::uint64_t>(index) >= module.canonical_types.size())
        in.invalid("unknown type " + std::to_string(index));
    return module.reference_to(module.canonical_types[index]);
}

}  // namespace oribi::wasm
