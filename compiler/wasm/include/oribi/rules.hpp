#pragma once

#include <oribi/types.hpp>

#include <stdexcept>

namespace oribi {

/// Which modules are admitted. The rule set also picks the semantics.
enum class Rules : std::uint8_t {
    wasm2,                     ///< WebAssembly 2.0.
    antelope,                  ///< `setcode` once CONFIGURABLE_WASM_LIMITS2 is active, under `Limits`.
    antelope_legacy,           ///< `setcode` before that, under fixed limits.
    antelope_legacy_producer,  ///< The same on a producing node, which also limits nesting.
    antelope_deployed,  ///< Code that is on a chain already: no limits, and every encoding that was once allowed.
    wasm3,              ///< WebAssembly 3.0, with the legacy `try` and atomic instructions.
};

/// Which instructions there are, and how they behave where Antelope departs from the specification.
enum class Semantics : std::uint8_t { wasm2, antelope, wasm3 };

[[nodiscard]] constexpr Semantics semantics_of(Rules rules) noexcept {
    return rules == Rules::wasm2 ? Semantics::wasm2 : rules == Rules::wasm3 ? Semantics::wasm3 : Semantics::antelope;
}

/// Antelope's `wasm_config`, in its serialised order and with its defaults. Every bound is inclusive.
struct Limits {
    std::uint32_t max_mutable_global_bytes = 1024;
    std::uint32_t max_table_elements = 1024;
    std::uint32_t max_section_elements = 8192;
    std::uint32_t max_linear_memory_init = 64 * 1024;
    std::uint32_t max_func_local_bytes = 8192;
    std::uint32_t max_nested_structures = 1024;
    std::uint32_t max_symbol_bytes = 8192;
    std::uint32_t max_module_bytes = 20 * 1024 * 1024;
    std::uint32_t max_code_bytes = 20 * 1024 * 1024;
    std::uint32_t max_pages = 528;
    std::uint32_t max_call_depth = 251;

    friend bool operator==(const Limits&, const Limits&) = default;
};

/// A module was refused. `what()` gives the cause and, where there is one, the offset.
class ORIBI_API ModuleError : public std::runtime_error {
public:
    enum class Stage : std::uint8_t {
        malformed,   ///< Not the binary format.
        invalid,     ///< Breaks a typing rule.
        refused,     ///< Uses a feature or passes a limit that the rule set forbids.
        unlinkable,  ///< An import is missing or has another type, or a required export is missing.
    };

    /// What a refused module has too much of.
    enum class Limit : std::uint8_t {
        none,      ///< The cause is no limit.
        encoding,  ///< A length or a count in the binary format, other than those below.
        static_offset,
        initial_pages,
        data_end,
        table_elements,
        mutable_global_bytes,
        local_bytes,
        operands,
        nesting,
    };

    ModuleError(Limit limit, std::size_t offset, std::string_view cause);
    ModuleError(Stage stage, std::size_t offset, std::string_view cause);
    ModuleError(Stage stage, std::string_view cause);

    [[nodiscard]] Stage stage() const noexcept { return stage_; }
    [[nodiscard]] Limit limit() const noexcept { return limit_; }
    [[nodiscard]] std::size_t offset() const noexcept { return offset_; }

private:
    Stage stage_;
    Limit limit_ = Limit::none;
    std::size_t offset_ = 0;
};

}  // namespace oribi
