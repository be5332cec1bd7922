#pragma once

#include "compiler/wasm/opcodes.hpp"
#include "compiler/wasm/reader.hpp"
#include "compiler/wasm/type.hpp"

#include <limits>

namespace oribi::wasm {

struct Module;

using Limit = ModuleError::Limit;

/// A rule set spelled out, so that the decoder asks about a rule and never about an era.
struct Dialect {
    static constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

    explicit Dialect(Rules rules, const Limits& limits = {});

    [[nodiscard]] bool has(Feature feature) const noexcept { return feature <= latest; }

    /// Refuses a feature that the rule set lacks, by name.
    void require(const Reader& in, Feature feature) const {
        if (!has(feature)) [[unlikely]]
            refuse(in, feature);
    }
    [[noreturn]] static void refuse(const Reader& in, Feature feature);

    /// Refuses `count` of `what` if that is above `bound`.
    static void limit(const Reader& in, std::string_view what, std::uint64_t count, std::uint64_t bound,
                      Limit which = Limit::encoding) {
        if (count > bound) [[unlikely]]
            refuse(in, what, count, bound, which);
    }

    // A reference may name the types that `module` has so far.
    [[nodiscard]] Type value_type(Reader& in, const Module& module) const;
    [[nodiscard]] Type reference_type(Reader& in, const Module& module) const;
    /// As a reference that may be null.
    [[nodiscard]] Type heap_type(Reader& in, const Module& module) const;
    /// What `ref.func` gives for a function of this type.
    [[nodiscard]] Type reference_to(std::uint32_t type) const noexcept {
        return has(Feature::function_references) ? Type::defined(ValueType::funcref, type).non_null()
                                                 : ValueType::funcref;
    }

    Feature latest = Feature::mvp;  ///< It has this one, and all before it.
    bool imports_only_functions = true;
    bool lax_encodings = false;  ///< Any limits flag, block type 0, and any type in an empty group of locals.
    bool code_after_end = false;
    bool mutable_global_exports = true;
    bool any_data_memory_index = false;
    bool params_are_local_bytes = false;  ///< Otherwise the operand stack counts in their place.

    std::uint64_t module_bytes = unlimited;
    std::uint64_t section_elements = unlimited;
    std::uint64_t functions = unlimited;  ///< Imported, and separately defined.
    std::uint64_t list_elements = unlimited;
    std::uint64_t signature_types = unlimited;
    std::uint64_t symbol_bytes = unlimited;
    std::uint64_t custom_name_bytes = unlimited;
    std::uint64_t custom_payload_bytes = unlimited;
    std::uint64_t mutable_global_bytes = unlimited;
    std::uint64_t table_elements = unlimited;
    std::uint64_t pages = unlimited;
    std::uint64_t data_end = unlimited;
    std::uint64_t body_bytes = unlimited;
    std::uint64_t locals = unlimited;
    std::uint64_t operands = unlimited;
    /// Whether the values that all the module's calls, blocks and branches pass must be in proportion to its size.
    /// Without multi-value they always are, since an instruction then pushes at most one.
    bool limits_values_passed = false;
    std::uint64_t local_groups = unlimited;
    std::uint64_t local_bytes = unlimited;
    std::uint64_t static_offset = unlimited;
    std::uint64_t control_depth = unlimited;
    std::uint64_t producer_nesting = unlimited;

private:
    [[noreturn]] static void refuse(const Reader& in, std::string_view what, std::uint64_t count, std::uint64_t bound,
                                    Limit which);
};

}  // namespace oribi::wasm
