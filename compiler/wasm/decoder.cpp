// The sections of the binary format.
#include "compiler/wasm/constants.hpp"
#include "compiler/wasm/instruction.hpp"
#include "compiler/wasm/type_section.hpp"
#include "compiler/wasm/validator.hpp"

#include <algorithm>

namespace oribi::wasm {
namespace {

// clang-format off
enum class Section : std::uint8_t {
    custom, type, import, function, table, memory, global, export_, start, element, code, data, data_count, tag,
};
// clang-format on

/// Sections come in the order of their ids, except that the tags precede the globals, and the data count the code.
constexpr unsigned rank_of(Section id) {
    if (id == Section::tag) return 2 * static_cast<unsigned>(Section::global) - 1;
    return id == Section::data_count ? 2 * static_cast<unsigned>(Section::code) - 1 : 2 * static_cast<unsigned>(id);
}

class Decoder {
public:
    Decoder(Bytes binary, Rules rules, const Limits& limits) : dialect_{rules, limits} {
        module_.binary = binary;
        module_.semantics = semantics_of(rules);
    }

    Module decode() && {
        Reader in{module_.binary};
        Dialect::limit(in, "module bytes", in.remaining(), dialect_.module_bytes);
        preamble(in);
        for (unsigned last_rank = 0; !in.done();) {
            const auto id = static_cast<Section>(in.byte());
            if (id == Section::tag) dialect_.require(in, Feature::exceptions);
            if (id > Section::tag) in.malformed("unknown section id");
            if (id != Section::custom && rank_of(id) <= last_rank)
                in.malformed("a section is repeated or out of order");
            last_rank = std::max(last_rank, rank_of(id));
            Reader content = in.sized();
            if (id == Section::code) module_.code_start = static_cast<std::uint32_t>(content.offset());
            section(id, content);
            if (!content.done()) content.malformed("a section is longer than its content");
        }
        if (module_.imported_functions + module_.bodies.size() != module_.functions.size())
            in.malformed("the function and code sections differ in length");
        if (module_.data_count && *module_.data_count != module_.data.size())
            in.malformed("the data count and the data section differ in length");
        if (names_) function_names(*names_);
        return std::move(module_);
    }

private:
    using Entry = void (Decoder::*)(Reader&);

    static void preamble(Reader& in) {
        const auto next_is = [&](std::string_view text) {
            return in.remaining() >= 4 && std::memcmp(Reader{in}.bytes(4).data(), text.data(), 4) == 0;
        };
        if (!next_is({"\0asm", 4})) in.malformed("not WebAssembly: the magic number is missing");
        in.bytes(4);
        if (next_is({"\x0d\0\1\0", 4})) Dialect::refuse(in, Feature::components);
        if (!next_is({"\1\0\0\0", 4})) in.malformed("unknown binary version");
        in.bytes(4);
    }

    void section(Section id, Reader& in) {
        const auto each = [&](std::string_view what, std::uint64_t bound, Entry entry) {
            std::uint32_t count = in.count();
            Dialect::limit(in, what, count, bound);
            while (count-- > 0) (this->*entry)(in);
        };
        const std::uint64_t elements = dialect_.section_elements;
        switch (id) {
        case Section::type: return each("types", elements, &Decoder::type);
        case Section::import: return each("imports", dialect_.functions, &Decoder::import);
        case Section::function: return each("functions", dialect_.functions, &Decoder::function);
        case Section::table: return each("tables", elements, &Decoder::table);
        case Section::memory: return each("memories", elements, &Decoder::memory);
        case Section::tag: return each("tags", elements, &Decoder::tag);
        case Section::global: return each("globals", elements, &Decoder::global);
        case Section::export_: return each("exports", elements, &Decoder::export_);
        case Section::start: return start(in);
        case Section::element: return each("element segments", elements, &Decoder::element);
        case Section::code: return each("function bodies", dialect_.functions, &Decoder::body);
        case Section::data: return each("data segments", elements, &Decoder::data);
        case Section::data_count:
            dialect_.require(in, Feature::bulk_memory);
            module_.data_count = in.u32();
            return;
        default: return custom(in);
        }
    }

    void custom(Reader& in) {
        const std::string_view name = in.name();
        Dialect::limit(in, "bytes in a custom section's name", name.size(), dialect_.custom_name_bytes);
        Dialect::limit(in, "bytes in a custom section", in.remaining(), dialect_.custom_payload_bytes);
        if (name == "name") names_ = in;
        const Bytes content = in.rest();
        constexpr std::size_t most_dwarf_sections = 64;
        if (name.starts_with(".debug_") && module_.dwarf.size() < most_dwarf_sections) module_.dwarf[name] = content;
    }

    /// A damaged name section does not make a module invalid, so this keeps what comes before the damage.
    void function_names(Reader in) try {
        constexpr std::uint8_t function_subsection = 1;
        while (in.byte() != function_subsection) in.sized();
        Reader map = in.sized();
        for (std::uint32_t count = map.count(); count > 0; --count) {
            const std::uint32_t function = map.index(module_.functions.size(), "function");
            module_.functions[function].name = map.name();
        }
    } catch (const ModuleError&) {
        return;
    }

    std::string_view symbol(Reader& in) const {
        const std::string_view name = in.name();
        Dialect::limit(in, "bytes in a name", name.size(), dialect_.symbol_bytes);
        return name;
    }

    Type value_type(Reader& in) const { return dialect_.value_type(in, module_); }
    Type reference_type(Reader& in) const { return dialect_.reference_type(in, module_); }
    Initializer initializer(Reader& in, Type expected) { return read_constant(module_, dialect_, in, expected); }

    void type(Reader& in) { types_.read_group(in); }

    ExternKind extern_kind(Reader& in) const {
        const std::uint8_t kind = in.byte();
        if (kind == 4) dialect_.require(in, Feature::exceptions);
        if (kind > 4) in.malformed("unknown kind of import or export");
        return static_cast<ExternKind>(kind);
    }

    void import(Reader& in) {
        Import entry{symbol(in), symbol(in), extern_kind(in), 0};
        if (entry.kind != ExternKind::function && dialect_.imports_only_functions)
            in.refuse("a contract can import only functions");
        switch (entry.kind) {
        case ExternKind::function:
            entry.index = module_.imported_functions++;
            function(in);
            module_.functions.back().name = entry.name;
            break;
        case ExternKind::table:
            entry.index = module_.imported_tables++;
            table_type(in);
            break;
        case ExternKind::memory:
            entry.index = module_.imported_memories++;
            memory(in);
            break;
        case ExternKind::tag:
            entry.index = module_.imported_tags++;
            tag(in);
            break;
        case ExternKind::global:
            entry.index = module_.imported_globals++;
            module_.globals.push_back(global_type(in));
            break;
        }
        module_.imports.push_back(entry);
    }

    void function(Reader& in) { module_.functions.push_back({read_type_index(module_, in, Form::function)}); }

    Size size(Reader& in) const {
        constexpr std::uint32_t bounded = 1, shared = 2, wide = 4;
        const std::uint32_t flags = dialect_.lax_encodings ? in.u32() & bounded : in.byte();
        if (flags > (bounded | shared | wide)) in.malformed("unknown limits flag");
        if ((flags & wide) != 0) dialect_.require(in, Feature::memory64);
        if ((flags & shared) != 0) dialect_.require(in, Feature::threads);
        const auto number = [&] { return dialect_.has(Feature::memory64) ? in.u64() : in.u32(); };
        Size size{.initial = number(),
                  .address = (flags & wide) != 0 ? ValueType::i64 : ValueType::i32,
                  .is_shared = (flags & shared) != 0};
        if ((flags & bounded) != 0) size.maximum = number();
        if (size.initial > size.maximum.value_or(size.initial)) in.invalid("the initial size is above the maximum");
        return size;
    }

    void table_type(Reader& in) {
        if (!module_.tables.empty()) dialect_.require(in, Feature::reference_types);
        const Size& elements = module_.tables.emplace_back(Table{reference_type(in), size(in)}).size;
        if (elements.is_shared) in.malformed("a table cannot be shared");
        if (!elements.is_64() && elements.maximum.value_or(elements.initial) >> 32 != 0)
            in.invalid("a table with 32-bit indexes has fewer than 2^32 elements");
    }

    void table(Reader& in) {
        const bool has_initializer = in.peek() == 0x40 && dialect_.has(Feature::function_references);
        if (has_initializer && in.bytes(2)[1] != std::byte{0}) in.malformed("unknown form of table");
        table_type(in);
        Table& table = module_.tables.back();
        if (has_initializer)
            table.initial = initializer(in, table.type);
        else if (!table.type.has_default())
            in.invalid("type mismatch: a table of non-null references needs an initial value");
        table_elements_ += table.size.initial;
        Dialect::limit(in, "table elements", table_elements_, dialect_.table_elements, Limit::table_elements);
    }

    void memory(Reader& in) {
        if (!module_.memories.empty()) dialect_.require(in, Feature::multi_memory);
        Dialect::limit(in, "memories", module_.memories.size() + 1, max_memories);
        const Size pages = size(in);
        if (pages.is_shared && !pages.maximum) in.invalid("a shared memory must have a maximum");
        const std::uint64_t most = pages.maximum.value_or(pages.initial);
        if (!pages.is_64() && most > max_pages) in.invalid("a memory has at most 65536 pages (4 GiB)");
        if (most > std::uint64_t{1} << 48) in.invalid("a 64-bit memory has at most 2^48 pages");
        Dialect::limit(in, "initial pages", pages.initial, dialect_.pages, Limit::initial_pages);
        module_.memories.push_back(pages);
    }

    void tag(Reader& in) {
        if (in.byte() != 0) in.malformed("unknown kind of tag");
        const std::uint32_t type = read_type_index(module_, in, Form::function);
        if (!module_.types[type].results.empty()) in.invalid("the type of a tag has results");
        module_.tags.push_back(type);
    }

    Global global_type(Reader& in) const {
        const Type type = value_type(in);
        return {type, in.mutability(), {}};
    }

    void global(Reader& in) {
        Global global = global_type(in);
        if (global.is_mutable) mutable_global_bytes_ += billed_bytes(global.type.kind());
        Dialect::limit(in, "bytes of mutable globals", mutable_global_bytes_, dialect_.mutable_global_bytes,
                       Limit::mutable_global_bytes);
        global.initial = initializer(in, global.type);
        module_.globals.push_back(global);
    }

    void export_(Reader& in) {
        Export entry{symbol(in), extern_kind(in), 0};
        switch (entry.kind) {
        case ExternKind::function:
            entry.index = reference_to(module_, in.index(module_.functions.size(), "function")).u32();
            module_.functions[entry.index].name = entry.name;
            break;
        case ExternKind::table: entry.index = in.index(module_.tables.size(), "table"); break;
        case ExternKind::memory: entry.index = in.index(module_.memories.size(), "memory"); break;
        case ExternKind::tag: entry.index = in.index(module_.tags.size(), "tag"); break;
        case ExternKind::global:
            entry.index = in.index(module_.globals.size(), "global");
            if (module_.globals[entry.index].is_mutable && !dialect_.mutable_global_exports)
                in.refuse("a mutable global is exported");
            break;
        }
        if (!module_.exports_by_name.emplace(entry.name, module_.exports.size()).second)
            in.invalid("two exports have one name");
        module_.exports.push_back(entry);
    }

    void start(Reader& in) {
        module_.start = in.index(module_.functions.size(), "function");
        if (module_.type_of(*module_.start) != FunctionType{}) in.invalid("the start function takes or returns values");
        module_.functions[*module_.start].escapes = true;
    }

    void element(Reader& in) {
        const std::uint32_t flags = in.u32();
        if (flags > 7) in.malformed("unknown kind of element segment");
        if (flags != 0) dialect_.require(in, flags == 1 ? Feature::bulk_memory : Feature::reference_types);
        const bool inactive = (flags & 1) != 0, explicit_bit = (flags & 2) != 0, expressions = (flags & 4) != 0;

        ElementSegment segment;
        if (inactive) {
            segment.mode = explicit_bit ? SegmentMode::declared : SegmentMode::passive;
        } else {
            segment.table = explicit_bit ? in.u32() : 0;
            if (segment.table >= module_.tables.size()) in.invalid("unknown table");
            segment.offset = initializer(in, module_.tables[segment.table].size.address);
        }
        if (!expressions && dialect_.has(Feature::function_references)) segment.type = segment.type.non_null();
        if (inactive || explicit_bit) {
            if (expressions)
                segment.type = reference_type(in);
            else if (in.byte() != 0)
                in.malformed("unknown kind of element");
        }
        if (!inactive && !module_.matches(segment.type, module_.tables[segment.table].type))
            in.invalid("type mismatch between an element segment and its table");

        const std::uint32_t count = in.count();
        Dialect::limit(in, "elements in a segment", count, dialect_.list_elements);
        segment.elements.resize(count);
        for (Initializer& item : segment.elements)
            item = expressions ? initializer(in, segment.type)
                               : reference_to(module_, in.index(module_.functions.size(), "function"));
        module_.elements.push_back(std::move(segment));
    }

    void body(Reader& section) {
        const std::size_t function = module_.imported_functions + module_.bodies.size();
        if (function == module_.functions.size()) section.malformed("more bodies than functions");
        Reader in = section.sized();
        Dialect::limit(in, "bytes in a function", in.remaining(), dialect_.body_bytes);
        std::uint32_t groups = in.count();
        Dialect::limit(in, "groups of locals", groups, dialect_.local_groups);

        Body body;
        const std::size_t params = module_.type_of(static_cast<std::uint32_t>(function)).params.size();
        for (std::uint64_t locals = 0; groups > 0; --groups) {
            const std::uint32_t count = in.u32();
            if (count == 0 && dialect_.lax_encodings) {
                in.byte();
                continue;
            }
            locals += count;
            if (params + locals > std::numeric_limits<std::uint32_t>::max()) in.malformed("too many locals");
            Dialect::limit(in, "locals", params + locals, dialect_.locals);
            body.locals.push_back({static_cast<std::uint32_t>(locals), value_type(in)});
        }
        body.code = in.rest();
        module_.bodies.push_back(std::move(body));
    }

    void data(Reader& in) {
        // What 2.0 reads as flags was the memory's index, which Antelope no longer checks.
        std::uint32_t flags = in.u32();
        if (dialect_.any_data_memory_index) flags = 0;
        if (flags > 2) in.malformed("unknown kind of data segment");
        if (flags != 0) dialect_.require(in, Feature::bulk_memory);

        DataSegment segment;
        if (flags == 1) {
            segment.mode = SegmentMode::passive;
        } else {
            segment.memory = flags == 2 ? in.u32() : 0;
            if (segment.memory >= module_.memories.size()) in.invalid("unknown memory");
            segment.offset = initializer(in, module_.memories[segment.memory].address);
        }
        segment.bytes = in.bytes(in.u32());
        Dialect::limit(in, "bytes in a data segment", segment.bytes.size(), dialect_.list_elements);
        Dialect::limit(in, "end of a data segment", segment.offset.u32() + segment.bytes.size(), dialect_.data_end,
                       Limit::data_end);
        module_.data.push_back(segment);
    }

    Dialect dialect_;
    Module module_;
    TypeSection types_{module_, dialect_};
    std::uint64_t mutable_global_bytes_ = 0;
    std::uint64_t table_elements_ = 0;
    std::optional<Reader> names_;
};

}  // namespace

Module decode_sections(Bytes binary, Rules rules, const Limits& limits) {
    return Decoder{binary, rules, limits}.decode();
}

Module decode(Bytes binary, Rules rules, const Limits& limits) {
    Module module = decode_sections(binary, rules, limits);
    validate_bodies(module, Dialect{rules, limits});
    return module;
}

}  // namespace oribi::wasm
