#pragma once

#include <oribi/rules.hpp>
#include "compiler/wasm/definition.hpp"
#include "compiler/wasm/roots.hpp"
#include "compiler/wasm/traits.hpp"

#include <array>
#include <map>
#include <optional>

namespace oribi::wasm {

/// What 32-bit addresses reach.
inline constexpr std::uint32_t max_pages = 65536;
inline constexpr std::uint32_t max_memories = 100;
/// In all the tables that an instance defines, however they grow.
inline constexpr std::uint32_t max_table_elements = 10'000'000;

/// The declared size of a memory, in pages, or of a table, in elements.
struct Size {
    std::uint64_t initial = 0;
    std::optional<std::uint64_t> maximum;
    ValueType address = ValueType::i32;  ///< The type of its addresses, and of its size.
    bool is_shared = false;

    [[nodiscard]] bool is_64() const noexcept { return address == ValueType::i64; }
};

/// A constant expression.
struct Initializer {
    enum class Kind : std::uint8_t { bits, global, function, expression };

    Kind kind = Kind::bits;
    /// The value, 0 for a null reference; the index; or where an expression starts and ends in `Module::terms`.
    std::array<std::uint64_t, 2> bits{};

    [[nodiscard]] std::uint32_t u32() const noexcept { return static_cast<std::uint32_t>(bits[0]); }
};

/// One step of a constant expression that computes. `constant` pushes the operand, and the others are as in code.
struct Term {
    Op op;
    ValueType result;
    std::uint32_t index = 0;
    std::uint32_t second = 0;
    Initializer operand;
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
    /// What a direct call pays ahead for this host function, besides its own instruction. Only a metered module has
    /// any.
    std::uint32_t price = 0;
    bool tests_fuel =
        false;  ///< So it is with an import that is no builtin, since native code may not call those at all.
    std::string_view name;
};

struct Table {
    Type type;
    Size size;
    Initializer initial;  ///< The first value of every element, unless the table is imported.
};

struct Global {
    Type type;
    bool is_mutable;
    Initializer initial;  ///< Unless imported.
};

enum class SegmentMode : std::uint8_t { active, passive, declared };

struct ElementSegment {
    SegmentMode mode = SegmentMode::active;
    Type type = ValueType::funcref;
    std::uint32_t table = 0;
    Initializer offset;
    std::vector<Initializer> elements;
};

struct DataSegment {
    SegmentMode mode = SegmentMode::active;
    std::uint32_t memory = 0;
    Initializer offset;
    Bytes bytes;
};

struct Body {
    /// The locals from the previous group's `end` up to this one's have this type. Parameters come first.
    struct LocalGroup {
        std::uint32_t end;
        Type type;
    };

    std::vector<LocalGroup> locals;
    Bytes code;
    std::size_t max_operands = 0;     ///< The greatest height of its operand stack.
    std::uint64_t values_passed = 0;  ///< By its calls, blocks and branches.
    bool has_vectors = false;         ///< A v128 is on that stack at some point.
    bool calls_guest = false;         ///< It has a call that is not a direct one of an import.
    // `Module` has the same three for all its bodies.
    bool has_tail_calls = false;
    bool has_code_after_end = false;
    bool has_handlers = false;
    Roots roots;

    /// A `catch` of the legacy `try` keeps its exception in a local if a `rethrow` needs it. Those locals follow the
    /// declared ones, one for each depth of `catch`. This gives the local for the site of either instruction.
    std::map<std::uint32_t, std::uint32_t> exception_locals;
    std::uint32_t exception_local_count = 0;

    [[nodiscard]] std::optional<std::uint32_t> exception_local(std::uint32_t site) const {
        const auto found = exception_locals.find(site);
        return found != exception_locals.end() ? std::optional{found->second} : std::nullopt;
    }
    [[nodiscard]] std::uint32_t declared_locals() const noexcept { return locals.empty() ? 0 : locals.back().end; }
    [[nodiscard]] std::uint32_t local_count() const noexcept { return declared_locals() + exception_local_count; }
};

/// Whether code counts its fuel. The choice is the embedder's, and no part of a binary.
enum class Metering : std::uint8_t { none, total, by_function };

/// A valid module. It points into its binary, which must outlive it. Every index space has its imports first.
struct Module {
    Bytes binary;
    Semantics semantics = Semantics::wasm2;

    std::vector<Definition> definitions;
    std::vector<Signature> signatures;           ///< For each of those. It is empty unless the type is a function's.
    std::vector<FunctionType> types;             ///< The same, as engines and hosts see them.
    std::vector<std::uint32_t> canonical_types;  ///< For each type, the first index with an equal one.
    std::vector<Import> imports;
    std::vector<Export> exports;
    /// Places in `exports`. It is no hash table, since a module chooses the names.
    std::map<std::string_view, std::uint32_t> exports_by_name;
    std::vector<Function> functions;
    std::vector<Table> tables;
    std::vector<Size> memories;
    std::vector<std::uint32_t> tags;  ///< The canonical type of each.
    std::vector<Global> globals;
    std::optional<std::uint32_t> start;
    std::vector<ElementSegment> elements;
    std::optional<std::uint32_t> data_count;
    std::vector<DataSegment> data;
    std::vector<Body> bodies;
    std::vector<Term> terms;
    std::map<std::string_view, Bytes> dwarf;  ///< The custom sections whose names start with `.debug_`.
    std::uint32_t code_start = 0;             ///< The offset from which DWARF counts addresses.
    Metering metering = Metering::none;
    bool has_heap_types = false;  ///< It defines a struct or an array, or declares a subtype.

    std::uint32_t imported_functions = 0;
    std::uint32_t imported_tables = 0;
    std::uint32_t imported_memories = 0;
    std::uint32_t imported_globals = 0;
    std::uint32_t imported_tags = 0;

    // Known once the bodies are validated.
    bool has_tail_calls = false;
    bool has_code_after_end = false;  ///< The legacy `setcode` admits such a module, but it cannot run.
    bool has_handlers = false;        ///< Some `try_table` or `try` can catch.

    [[nodiscard]] const Traits& traits() const noexcept { return traits_of(semantics); }
    [[nodiscard]] bool is_metered() const noexcept { return metering != Metering::none; }
    /// If so, every engine keeps track of the site that each frame of a backtrace is at.
    [[nodiscard]] bool has_source_lines() const { return dwarf.contains(".debug_line"); }
    [[nodiscard]] const FunctionType& type_of(std::uint32_t function) const { return types[functions[function].type]; }
    [[nodiscard]] const Body& body_of(std::uint32_t function) const { return bodies[function - imported_functions]; }
    /// `(ref null $type)`, of a canonical index.
    [[nodiscard]] Type reference_to(std::uint32_t type) const { return Type::defined(definitions[type].kind(), type); }
    [[nodiscard]] bool matches(Type found, Type wanted) const { return wasm::matches(found, wanted, definitions); }
    /// The field that an instruction on a struct or an array names with its two indexes.
    [[nodiscard]] const Field& field(std::uint32_t type, std::uint32_t second) const {
        return definitions[type].fields[definitions[type].form == Form::struct_ ? second : 0];
    }
    /// What a call instruction with this index calls.
    [[nodiscard]] std::uint32_t called_type(Op call, std::uint32_t index) const {
        return is_direct_call(call) ? functions[index].type : index;
    }
    [[nodiscard]] const std::vector<ValueType>& payload_of(std::uint32_t tag) const { return types[tags[tag]].params; }
    [[nodiscard]] Type local_type(std::uint32_t function, std::uint32_t local) const;
    /// The first memory, if it has 32-bit addresses. Those need no check and no base.
    [[nodiscard]] bool is_plain(std::uint32_t memory) const { return memory == 0 && !memories[0].is_64(); }
    /// Its value is in the module, so an engine need not read it from the instance.
    [[nodiscard]] bool is_constant_global(std::uint32_t index) const {
        return index >= imported_globals && !globals[index].is_mutable &&
               globals[index].initial.kind == Initializer::Kind::bits;
    }
    /// The initial pages of all the module's memories. A huge size is clamped so that the sum cannot overflow, and is
    /// still above every limit.
    [[nodiscard]] std::uint64_t initial_pages() const;
    /// Throws `ModuleError` if its tables are too large to make. 3.0 calls such a module valid, so it decodes.
    void require_tables_to_fit() const;
    /// The most parameters or results that a type has.
    [[nodiscard]] std::size_t widest_type() const;
    [[nodiscard]] const Export* find_export(std::string_view name) const;

    /// Returns the function in each element of a table that never changes (see `Traits::constant_table`), or nothing if
    /// a segment does not fit.
    [[nodiscard]] std::optional<std::vector<std::optional<std::uint32_t>>> constant_table() const;
};

/// Decodes and validates, or throws `ModuleError`.
[[nodiscard]] Module decode(Bytes binary, Rules rules, const Limits& limits = {});

}  // namespace oribi::wasm
