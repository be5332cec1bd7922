#pragma once

#include <oribi/rules.hpp>

#include <array>
#include <optional>

namespace oribi::wasm {

inline constexpr std::uint32_t max_pages = 65536;
/// In all the tables that a module defines, and in one table however it grows.
inline constexpr std::uint32_t max_table_elements = 10'000'000;

[[nodiscard]] constexpr bool is_reference(ValueType type) {
    return type == ValueType::funcref || type == ValueType::externref;
}

struct Size {
    std::uint32_t initial = 0;
    std::optional<std::uint32_t> maximum;
};

/// A constant expression.
struct Initializer {
    enum class Kind : std::uint8_t { bits, global, function };

    Kind kind = Kind::bits;
    std::array<std::uint64_t, 2> bits{};  ///< The value, 0 for a null reference; or the index.

    [[nodiscard]] std::uint32_t u32() const noexcept { return static_cast<std::uint32_t>(bits[0]); }
};

struct Import {
    std::string_view module;
    std::string_view name;
    ExternKind kind;
    std::uint32_t index;  ///< Among those of its kind.
};

struct Export {
    std::string_view name;
    ExternKind kind;
    std::uint32_t index;
};

struct Function {
    std::uint32_t type = 0;  ///< Canonical.
    bool escapes = false;    ///< Exported, the start function, or named by a reference.
    bool referable = false;  ///< `ref.func` may name it.
    std::string_view name;
};

struct Table {
    ValueType type;
    Size size;
};

struct Global {
    ValueType type;
    bool is_mutable;
    Initializer initial;  ///< Unless imported.
};

enum class SegmentMode : std::uint8_t { active, passive, declared };

struct ElementSegment {
    SegmentMode mode = SegmentMode::active;
    ValueType type = ValueType::funcref;
    std::uint32_t table = 0;
    Initializer offset;
    std::vector<Initializer> elements;
};

struct DataSegment {
    SegmentMode mode = SegmentMode::active;
    Initializer offset;
    Bytes bytes;
};

struct Body {
    /// The locals from the previous group's `end` up to this one's have this type. Parameters come first.
    struct LocalGroup {
        std::uint32_t end;
        ValueType type;
    };

    std::vector<LocalGroup> locals;
    Bytes code;
    std::size_t max_operands = 0;     ///< The greatest height of its operand stack.
    std::uint64_t values_passed = 0;  ///< By its calls, blocks and branches.
    bool has_vectors = false;         ///< A v128 is on that stack at some point.

    [[nodiscard]] std::uint32_t local_count() const noexcept { return locals.empty() ? 0 : locals.back().end; }
};

/// A valid module. It points into its binary, which must outlive it. Every index space has its imports first.
struct Module {
    Bytes binary;
    Profile profile = Profile::wasm2;

    std::vector<FunctionType> types;
    std::vector<std::uint32_t> canonical_types;  ///< For each type, the first index with an equal one.
    std::vector<Import> imports;
    std::vector<Export> exports;
    std::vector<Function> functions;
    std::vector<Table> tables;
    std::optional<Size> memory;
    std::vector<Global> globals;
    std::optional<std::uint32_t> start;
    std::vector<ElementSegment> elements;
    std::optional<std::uint32_t> data_count;
    std::vector<DataSegment> data;
    std::vector<Body> bodies;

    std::uint32_t imported_functions = 0;
    std::uint32_t imported_tables = 0;
    std::uint32_t imported_globals = 0;

    [[nodiscard]] const FunctionType& type_of(std::uint32_t function) const { return types[functions[function].type]; }
    [[nodiscard]] const Body& body_of(std::uint32_t function) const { return bodies[function - imported_functions]; }
    [[nodiscard]] ValueType local_type(std::uint32_t function, std::uint32_t local) const;
    /// Its value is in the module, so an engine need not read it from the instance.
    [[nodiscard]] bool is_constant_global(std::uint32_t index) const {
        return index >= imported_globals && !globals[index].is_mutable &&
               globals[index].initial.kind == Initializer::Kind::bits;
    }
    [[nodiscard]] const Export* find_export(std::string_view name) const;

    /// Under the Antelope profile the table never changes: this is the function in each slot. Nothing if a segment
    /// does not fit.
    [[nodiscard]] std::optional<std::vector<std::optional<std::uint32_t>>> constant_table() const;
};

/// Decodes and validates, or throws `ModuleError`.
[[nodiscard]] Module decode(Bytes binary, Rules rules, const Limits& limits = {});

/// The rules that admit every module that may run under a profile.
[[nodiscard]] constexpr Rules widest_rules(Profile profile) {
    return profile == Profile::wasm2 ? Rules::wasm2 : Rules::antelope_deployed;
}

}  // namespace oribi::wasm
