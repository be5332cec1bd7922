#include "tests/worst_cases/shapes.hpp"

#include "tests/differential/writer.hpp"

#include <map>

namespace oribi::worst_cases {
namespace {

using differential::Writer;
using enum ValueType;
using Binary = std::vector<std::byte>;

/// In the order in which a module has them.
enum class Section : std::uint8_t { type, import, function, table, memory, tag, global, export_, element, code, data };

constexpr std::uint8_t no_result = 0x40;

/// A module whose type 0 is `() -> ()`.
class Builder {
public:
    Builder() { type(0); }

    /// Starts one more entry of a section.
    Writer& add(Section section) {
        auto& [count, content] = sections_[section];
        ++count;
        return content;
    }

    std::uint32_t type(std::uint32_t params, std::uint32_t results = 0) {
        Writer& out = add(Section::type).byte(0x60);
        for (const std::uint32_t count : {params, results})
            out.sized(Binary(count, static_cast<std::byte>(ValueType::i32)));
        return sections_[Section::type].count - 1;
    }

    /// A struct of so many mutable `anyref`s.
    std::uint32_t struct_type(std::uint32_t fields) {
        Writer& out = add(Section::type).byte(0x5f).number(fields);
        for (; fields > 0; --fields) out.type(anyref).byte(1);
        return sections_[Section::type].count - 1;
    }

    void import(std::string_view module, std::string_view name, std::uint32_t type) {
        add(Section::import).name(module).name(name).byte(0).number(type);
    }

    /// `code` lacks its `end`.
    std::uint32_t function(std::uint32_t type, const Writer& code, std::uint32_t locals = 0, ValueType of = i32) {
        add(Section::function).number(type);
        add(Section::code).sized(Writer{}.number(1).number(locals).type(of).raw(code.bytes).op("end").bytes);
        return sections_[Section::import].count + sections_[Section::function].count - 1;
    }

    void export_function(std::string_view name, std::uint32_t function) {
        add(Section::export_).name(name).byte(0).number(function);
    }

    /// `main` returns before it comes to this code, which no compiler can know.
    Binary finish(const Writer& code = {}, std::uint32_t locals = 0, ValueType of = i32) {
        const std::uint32_t skips = sections_[Section::global].count;
        add(Section::global).type(i32).byte(1).i32(1).op("end");
        export_function("main",
                        function(0, Writer{}.op("global.get", skips).op("br_if", 0).raw(code.bytes), locals, of));

        constexpr std::array ids{1, 2, 3, 4, 5, 13, 6, 7, 9, 10, 11};
        Writer module;
        module.raw(std::as_bytes(std::span{"\0asm\1\0\0", 8}));
        for (const auto& [section, entries] : sections_)
            module.byte(ids.at(static_cast<std::size_t>(section)))
                .sized(Writer{}.number(entries.count).raw(entries.content.bytes).bytes);
        return module.bytes;
    }

private:
    struct Entries {
        std::uint32_t count = 0;
        Writer content;
    };

    std::map<Section, Entries> sections_;
};

Writer repeated(std::uint32_t count, const Writer& piece) {
    Writer out;
    for (; count > 0; --count) out.raw(piece.bytes);
    return out;
}

/// A value that no compiler knows.
Writer unknown() { return Writer{}.op("global.get", 0); }

/// Outside Antelope a type has at most a thousand values.
std::uint32_t width(std::uint32_t n) { return std::clamp(n / 500, 2U, 1000U); }

Binary one_long_function(std::uint32_t n) {
    Writer code;
    code.raw(unknown().bytes).op("i64.extend_i32_u");
    code.raw(repeated(n / 2, Writer{}.op("f64.convert_i64_u").op("i64.trunc_f64_u")).bytes);
    return Builder{}.finish(code.op("drop"));
}

Binary dead_calls_and_parameters(std::uint32_t n) {
    Builder module;
    const std::uint32_t wide = module.function(module.type(n / 2), {});
    return module.finish(Writer{}.op("return").raw(repeated(n / 4, Writer{}.op("call", wide)).bytes));
}

Binary exports_and_parameters(std::uint32_t n) {
    Builder module;
    const std::uint32_t wide = module.function(module.type(n), {});
    for (std::uint32_t i = 0; i < n / 100; ++i) module.export_function(std::to_string(i), wide);
    return module.finish();
}

Binary functions_and_parameters(std::uint32_t n) {
    Builder module;
    const std::uint32_t wide = module.type(n);
    for (std::uint32_t i = 0; i < n / 100; ++i) module.function(wide, Writer{}.op("local.get", n - 1).op("drop"));
    return module.finish();
}

Binary functions_and_locals(std::uint32_t n) {
    Builder module;
    const std::uint32_t locals = n / 10;
    for (std::uint32_t i = 0; i < n / 20; ++i)
        module.export_function(std::to_string(i),
                               module.function(0, Writer{}.op("local.get", locals - 1).op("drop"), locals));
    return module.finish();
}

Binary types_and_table(std::uint32_t n) {
    constexpr std::uint32_t elements = 1000, bits = 13;
    Builder module;
    const std::uint32_t callee = module.function(0, {});
    module.add(Section::table).type(funcref).byte(0).number(elements);
    for (std::uint32_t i = 0; i < n / elements; ++i)
        module.add(Section::element).byte(0).i32(0).op("end").number(elements).raw(Binary(elements, std::byte(callee)));
    // The parameters of each type spell its index, so no two are equal.
    Writer code;
    for (std::uint32_t type = 1; type <= n / 100; ++type) {
        Writer& params = module.add(Section::type).byte(0x60).number(bits);
        for (std::uint32_t bit = 0; bit < bits; ++bit) {
            const Value zero{(type >> bit & 1) != 0 ? i64 : i32, {}};
            params.type(zero.type());
            code.constant(zero);
        }
        params.number(0);
        code.raw(unknown().bytes).op("call_indirect", type).byte(0);
    }
    return module.finish(code);
}

Binary assertions_and_text(std::uint32_t n) {
    Builder module;
    module.import("env", "eosio_assert", module.type(2));
    module.add(Section::memory).byte(0).number(1);
    for (std::uint32_t i = 0; i < n / 100; ++i) module.add(Section::data).byte(0).i32(0).op("end").name("x");
    module.add(Section::data).byte(0).i32(1).op("end").name(std::string(n / 10, 'x'));
    return module.finish(repeated(n / 50, unknown().i32(1).op("call", 0)));
}

Binary calls_and_results(std::uint32_t n) {
    Builder module;
    const Writer values = repeated(width(n), unknown());
    const std::uint32_t wide = module.function(module.type(width(n), width(n)), values);
    return module.finish(Writer{values}.raw(repeated(n / 2, Writer{}.op("call", wide)).bytes).op("return"));
}

Binary labels_and_values(std::uint32_t n) {
    Builder module;
    Writer code;
    code.op("block").signed_number(module.type(0, width(n))).raw(repeated(width(n) + 1, unknown()).bytes);
    return module.finish(code.op("br_table", n).raw(Binary(n + 1)).op("end").op("return"));
}

Binary clauses_and_values(std::uint32_t n) {
    Builder module;
    module.add(Section::tag).byte(0).number(module.type(width(n)));
    const std::uint32_t callee = module.function(0, {});
    Writer code;
    code.op("block").signed_number(module.type(0, width(n)));
    code.op("try_table").byte(no_result).number(n / 3).raw(Binary(std::size_t{n} / 3 * 3));
    return module.finish(code.op("call", callee).op("end").op("return").op("end").op("return"));
}

/// `inner` in so many blocks that start with `opening`, each with `after` behind its end.
Writer nested(std::uint32_t depth, const Writer& opening, const Writer& inner, const Writer& after = {}) {
    return repeated(depth, opening).raw(inner.bytes).raw(repeated(depth, Writer{}.op("end").raw(after.bytes)).bytes);
}

Binary labels_and_nesting(std::uint32_t n) {
    const std::uint32_t depth = n / 10;
    Writer jump = unknown().op("br_table", depth - 1);
    for (std::uint32_t label = 0; label < depth; ++label) jump.number(label);
    return Builder{}.finish(
        nested(depth, Writer{}.op("block").byte(no_result), jump, Writer{}.i32(1).op("global.set", 0)));
}

Binary calls_and_handlers(std::uint32_t n) {
    Builder module;
    const std::uint32_t callee = module.function(0, unknown().op("br_if", 0).op("unreachable"));
    constexpr std::uint8_t catch_all = 2;
    return module.finish(nested(n / 20, Writer{}.op("try_table").byte(no_result).number(1).byte(catch_all).number(0),
                                repeated(n / 20, Writer{}.op("call", callee))));
}

Binary locals_and_loops(std::uint32_t n) {
    const std::uint32_t locals = n / 50;
    Writer sets;
    for (std::uint32_t local = 0; local < locals; ++local)
        sets.op("local.get", (local + 1) % locals).i32(1).op("i32.add").op("local.set", local);
    return Builder{}.finish(
        nested(n / 50, Writer{}.op("loop").byte(no_result), sets, Writer{}.op("local.get", 0).op("br_if", 0)), locals);
}

Binary operands_and_blocks(std::uint32_t n) {
    Builder module;
    const std::uint32_t callee = module.function(0, {});
    Writer code = repeated(n / 20, Writer{}.op("local.get", 0));
    code.raw(repeated(n / 20, unknown().op("if").byte(no_result).op("call", callee).i32(1).op("local.set", 0).op("end"))
                 .bytes);
    return module.finish(code.op("return"), 1);
}

/// Half of the references are operands and half are locals, and all outlast every call and every handler.
Binary references_and_calls(std::uint32_t n) {
    Builder module;
    const std::uint32_t count = n / 50, object = module.struct_type(1);
    const std::uint32_t callee = module.function(0, Writer{}.op("struct.new_default", object).op("drop"));
    Writer code;
    for (std::uint32_t local = 0; local < count; ++local) code.op("struct.new_default", object).op("local.tee", local);
    code.raw(repeated(count, Writer{}.op("try").byte(no_result).op("call", callee).op("catch_all").op("end")).bytes);
    for (std::uint32_t local = 0; local < count; ++local) code.op("local.get", local).op("ref.is_null").op("br_if", 0);
    return module.finish(code.raw(repeated(count, Writer{}.op("ref.is_null").op("br_if", 0)).bytes), count, anyref);
}

Binary allocations_and_fields(std::uint32_t n) {
    Builder module;
    const std::uint32_t wide = module.struct_type(std::min(n / 50, 10'000U));
    return module.finish(repeated(n / 10, Writer{}.op("struct.new_default", wide).op("drop")));
}

Binary delegates_and_nesting(std::uint32_t n) {
    Builder module;
    const std::uint32_t depth = n / 20, callee = module.function(0, unknown().op("br_if", 0).op("unreachable"));
    Writer code = repeated(depth, Writer{}.op("try").byte(no_result).op("call", callee));
    for (std::uint32_t level = depth; level > 0; --level) code.op("delegate", level / 2);
    return module.finish(code);
}

Binary globals_and_expressions(std::uint32_t n) {
    Builder module;
    module.add(Section::global).type(i32).byte(0).i32(1).op("end");
    for (std::uint32_t i = 0; i < n / 12; ++i)
        module.add(Section::global).type(i32).byte(0).op("global.get", i).op("global.get", i).op("i32.add").op("end");
    return module.finish();
}

Binary segments_and_table(std::uint32_t n) {
    Builder module;
    module.add(Section::table).type(funcref).byte(0).number(std::uint64_t{10} * n);
    for (std::uint32_t i = 0; i < n / 10; ++i)
        module.add(Section::element).byte(0).i32(100 * i).op("end").number(1).number(0);
    return module.finish();
}

Binary many_exports(std::uint32_t n) {
    Builder module;
    const std::uint32_t function = module.function(0, {});
    for (std::uint32_t i = 0; i < n / 20; ++i) module.export_function(std::to_string(i), function);
    return module.finish();
}

Binary imports_and_exports(std::uint32_t n) {
    Builder module;
    for (std::uint32_t i = 0; i < n / 20; ++i) module.import("library", std::to_string(i), 0);
    return module.finish();
}

constexpr Shape all_shapes[] = {
    {"one long function", Rules::antelope, one_long_function},
    {"dead calls × parameters", Rules::antelope, dead_calls_and_parameters},
    {"exports × parameters", Rules::antelope, exports_and_parameters},
    {"functions × parameters", Rules::antelope, functions_and_parameters},
    {"called types × elements", Rules::antelope, types_and_table},
    {"assertions × data", Rules::antelope, assertions_and_text},
    {"functions × locals", Rules::wasm3, functions_and_locals},
    {"calls × results", Rules::wasm3, calls_and_results},
    {"labels × values", Rules::wasm3, labels_and_values},
    {"clauses × values", Rules::wasm3, clauses_and_values},
    {"labels × nesting", Rules::wasm3, labels_and_nesting},
    {"calls × handlers", Rules::wasm3, calls_and_handlers},
    {"locals × loops", Rules::wasm3, locals_and_loops},
    {"operands × blocks", Rules::wasm3, operands_and_blocks},
    {"references × calls", Rules::wasm3, references_and_calls},
    {"allocations × fields", Rules::wasm3, allocations_and_fields},
    {"delegates × nesting", Rules::wasm3, delegates_and_nesting},
    {"globals × expressions", Rules::wasm3, globals_and_expressions},
    {"segments × table", Rules::wasm3, segments_and_table},
    {"imports × exports", Rules::wasm3, imports_and_exports, many_exports},
};

}  // namespace

std::span<const Shape> shapes() { return all_shapes; }

}  // namespace oribi::worst_cases
