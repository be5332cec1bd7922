// Structs, arrays, `i31` and casts. A variable is an `anyref`, so code casts it before it reads an object.
#include "tests/differential/body.hpp"

namespace oribi::differential {

using enum ValueType;
using wasm::Definition;
using wasm::Field;
using wasm::Form;

namespace {

constexpr std::uint8_t i31_code = 0x6c, eq_code = 0x6d, non_null_code = 0x64;

/// Most arrays have at least this many elements, and most indexes are below it.
constexpr std::uint32_t usual_length = 4;

Field some_field(Random& random, const Plan& plan) {
    Field field = random.percent(25) ? Field{i32, random.pick({wasm::Shape::i8, wasm::Shape::i16})}
                                     : Field::of(random.pick(plan.value_types));
    field.is_mutable = random.percent(85);
    return field;
}

/// The row of a cast, to a type with null or without.
const wasm::OpInfo& cast_row(wasm::Op op, bool is_nullable) {
    return *std::ranges::find_if(wasm::op_table, [&](const wasm::OpInfo& row) {
        return row.op == op && (row.immediate == wasm::Immediate::heap_type) == is_nullable;
    });
}

}  // namespace

void plan_heap_types(Random& random, Plan& plan) {
    for (std::uint32_t index = 0, count = random.between(2, 7); index < count; ++index) {
        Definition type;
        type.form = index == 0 || (index > 1 && random.percent(50)) ? Form::struct_ : Form::array;
        if (const std::uint32_t above = random.below(index + 1);
            index > 1 && above < index && !plan.heap_types[above].is_final) {
            type = plan.heap_types[above];
            type.supertype = above;
            ++type.depth;
        }
        type.is_final = random.percent(35);
        const unsigned more =
            type.form == Form::array ? 1 - type.fields.size() : random.between(1, random.percent(3) ? 50 : 4);
        for (unsigned i = 0; i < more; ++i) type.fields.push_back(some_field(random, plan));
        plan.heap_types.push_back(type);
        plan.types.push_back({{ValueType{}}, {}});
    }
}

void write_heap_types(Random& random, const Plan& plan, Writer& out) {
    const bool is_one_group = !plan.heap_types.empty() && random.percent(50);
    out.number(plan.types.size() - (is_one_group ? plan.heap_types.size() - 1 : 0));
    if (is_one_group) out.byte(0x4e).number(plan.heap_types.size());
    const auto write_field = [&](const Field& field) {
        field.is_packed() ? out.byte(field.bytes() == 1 ? 0x78 : 0x77) : out.type(field.type.kind());
        out.byte(field.is_mutable ? 1 : 0);
    };
    for (const Definition& type : plan.heap_types) {
        out.byte(type.is_final ? 0x4f : 0x50).number(type.depth != 0 ? 1 : 0);
        if (type.depth != 0) out.number(type.supertype);
        type.form == Form::array ? (out.byte(0x5e), write_field(type.fields[0]))
                                 : void(out.byte(0x5f).list(type.fields, write_field));
    }
}

void write_constant_object(Random& random, const Plan& plan, Writer& out, unsigned depth) {
    if (depth > 1 || random.percent(15)) return void(out.constant(random.edgy(i32)).op("ref.i31"));
    const std::uint32_t index = random.below(plan.heap_types.size());
    const Definition& type = plan.heap_types[index];
    for (const Field& field : type.fields) {
        if (field.type == anyref)
            write_constant_object(random, plan, out, depth + 1);
        else if (field.type == funcref)
            out.op("ref.func", random.below(plan.functions.size() - 1));
        else
            out.constant(random.edgy(field.type.kind()));
    }
    type.form == Form::array ? out.i32(usual_length).op("array.new", index) : out.op("struct.new", index);
}

std::optional<std::uint32_t> Body::some_array(const std::function<bool(const Field&)>& wanted) {
    std::vector<std::uint32_t> found;
    for (std::uint32_t index = 0; const Definition& type : plan_.heap_types) {
        if (type.form == Form::array && wanted(type.fields[0])) found.push_back(index);
        ++index;
    }
    return found.empty() ? std::nullopt : std::optional{random_.pick(found)};
}

void Body::allocation(std::uint32_t type) {
    const Definition& definition = plan_.heap_types[type];
    const Field& first = definition.fields[0];
    if (definition.form == Form::struct_) {
        if (random_.percent(20)) return void(out_.op("struct.new_default", type));
        for (const Field& field : definition.fields) expression(field.type.kind());
        return void(out_.op("struct.new", type));
    }
    // The longer ones cross cards, and pass the size that native code fills itself.
    const auto length = [&] {
        dare() && random_.percent(10) ? masked(random_.pick({3, 255}))
                                      : void(out_.i32(random_.pick({4, 4, 5, 7, 17, 33, 150})));
    };
    choose({
        {4, [&] { expression(first.type.kind()), length(), out_.op("array.new", type); }},
        {2, [&] { length(), out_.op("array.new_default", type); }},
        {2,
         [&] {
             const std::uint32_t count = dare() && random_.percent(20) ? random_.pick({0U, 5U, 40U}) : usual_length;
             expressions(Types(count, first.type.kind()));
             out_.op("array.new_fixed", type).number(count);
         }},
        {when(plan_.data_segments != 0 && !first.type.is_reference(), 1),
         [&] { masked(dare() ? 255 : 31), out_.i32(usual_length).op("array.new_data", type).number(0); }},
        {when(first.type == funcref, 2),
         [&] { masked(dare() ? 15 : 7), out_.i32(usual_length).op("array.new_elem", type).number(0); }},
    });
}

void Body::object(std::uint32_t type) {
    if (!holders_.contains(type)) holders_[type] = add_local(anyref);
    if (dare() && random_.percent(3)) {
        out_.op("local.get", holders_[type]).op(cast_row(wasm::Op::ref_cast, random_.percent(70))).signed_number(type);
        return;
    }
    if (random_.percent(10)) return allocation(type);
    out_.op("block").byte(non_null_code).signed_number(type);
    labels_.push_back({{}, false});
    // Any object of the type will do. Failing that, the holder has one, or gets one.
    for (const bool is_holder : {false, true}) {
        if (!is_holder && !spend()) continue;
        is_holder ? void(out_.op("local.get", holders_[type])) : expression(anyref);
        out_.op("br_on_cast").byte(1).number(0).type(anyref).signed_number(type).op("drop");
    }
    allocation(type);
    out_.op("local.tee", holders_[type]).op(cast_row(wasm::Op::ref_cast, false)).signed_number(type);
    close();
}

void Body::any_reference() {
    const auto some_type = [&] { return random_.below(plan_.heap_types.size()); };
    choose({
        {6, [&] { allocation(some_type()); }},
        {4, [&] { object(some_type()); }},
        {1, [&] { expression(i32), out_.op("ref.i31"); }},
        {when(themes_.references, 2), [&] { expression(externref), out_.op("any.convert_extern"); }},
    });
}

void Body::cast_target() {
    if (random_.percent(60)) return void(out_.signed_number(random_.below(plan_.heap_types.size())));
    out_.byte(random_.pick<std::uint8_t>({0x6a, 0x6b, i31_code, eq_code, 0x6e, 0x71}));
}

void Body::element_index() { dare() && random_.percent(5) ? leaf(i32) : masked(usual_length - 1); }

void Body::read_field(std::uint32_t type, std::uint32_t field) {
    const Definition& definition = plan_.heap_types[type];
    const bool is_signed = random_.percent(50), is_packed = definition.fields[field].is_packed();
    if (definition.form == Form::array)
        out_.op(!is_packed ? Named{"array.get"} : is_signed ? Named{"array.get_s"} : Named{"array.get_u"}, type);
    else
        out_.op(!is_packed  ? Named{"struct.get"}
                : is_signed ? Named{"struct.get_s"}
                            : Named{"struct.get_u"},
                type)
            .number(field);
}

void Body::from_object(ValueType type) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> fields;
    for (std::uint32_t index = 0; index < plan_.heap_types.size(); ++index)
        for (std::uint32_t field = 0; field < plan_.heap_types[index].fields.size(); ++field)
            if (plan_.heap_types[index].fields[field].type == type) fields.emplace_back(index, field);
    const auto some_object = [&] { object(random_.below(plan_.heap_types.size())); };
    choose({
        {1, [&] { leaf(type); }},
        {when(!fields.empty(), 16),
         [&] {
             const auto [index, field] = random_.pick(fields);
             object(index);
             if (plan_.heap_types[index].form == Form::array) element_index();
             read_field(index, field);
         }},
        {when(type == i32, 2), [&] { some_object(), some_object(), out_.op("ref.eq"); }},
        {when(type == i32, 4),
         [&] { expression(anyref), out_.op(cast_row(wasm::Op::ref_test, random_.percent(50))), cast_target(); }},
        {when(type == i32 && themes_.references, 2),
         [&] {
             expression(funcref);
             out_.op(cast_row(wasm::Op::ref_test, random_.percent(50)))
                 .signed_number(random_.pick(plan_.functions).type);
         }},
        {when(type == i32, 2),
         [&] {
             dare() && random_.percent(10) ? void(out_.op("ref.null").byte(i31_code))
                                           : (expression(i32), void(out_.op("ref.i31")));
             out_.op(random_.pick<Named>({"i31.get_s", "i31.get_u"}));
         }},
    });
}

void Body::object_statement() {
    const std::uint32_t type = random_.below(plan_.heap_types.size());
    const Definition& definition = plan_.heap_types[type];
    const std::uint32_t field = random_.below(definition.fields.size());
    choose({
        {when(definition.fields[field].is_mutable, 12),
         [&] {
             object(type);
             if (definition.form == Form::array) element_index();
             expression(definition.fields[field].type.kind());
             definition.form == Form::array ? out_.op("array.set", type) : out_.op("struct.set", type).number(field);
         }},
        {4, [&] { any_reference(), consume({anyref}); }},
        {4, [&] { array_statement(); }},
        {3, [&] { cast_statement(); }},
    });
}

void Body::array_statement() {
    const std::optional<std::uint32_t> type = some_array([](const Field& field) { return field.is_mutable; });
    if (!type) return void(out_.op("nop"));
    const Field& element = plan_.heap_types[*type].fields[0];
    const auto start = [&](std::uint32_t array) { object(array), masked(1); };
    const auto count = [&] { dare() && random_.percent(10) ? masked(random_.pick({7, 255})) : masked(3); };
    start(*type);
    choose({
        {3, [&] { expression(element.type.kind()), count(), out_.op("array.fill", *type); }},
        {3,
         [&] {
             const std::uint32_t from = some_array([&](const Field& field) {
                                            return field.type == element.type && field.stored == element.stored;
                                        }).value();
             start(from), count(), out_.op("array.copy", *type).number(from);
         }},
        {when(plan_.data_segments != 0 && !element.type.is_reference(), 2),
         [&] { masked(dare() ? 255 : 63), count(), out_.op("array.init_data", *type).number(0); }},
        {when(element.type == funcref, 3), [&] { masked(7), count(), out_.op("array.init_elem", *type).number(0); }},
    });
}

/// A branch carries the reference, and another value under it.
void Body::cast_statement() {
    const Types carried{random_.pick(plan_.value_types), anyref};
    open("block", {{}, carried});
    expressions(carried);
    out_.op(random_.pick<Named>({"br_on_cast", "br_on_cast_fail"})).byte(random_.pick({1, 3})).number(0).type(anyref);
    cast_target();
    consume({anyref});
    any_reference();
    if (dare() && random_.percent(10)) out_.op(cast_row(wasm::Op::ref_cast, random_.percent(50))), cast_target();
    close();
    consume(carried);
}

void Body::digest_object(unsigned depth, std::optional<std::uint32_t> likely) {
    const std::uint32_t local = add_local(anyref);
    out_.op("local.tee", local).op("ref.is_null").op("i64.extend_i32_u");
    const auto add_if = [&](const std::function<void()>& write_type, const std::function<void()>& write_digest) {
        out_.op("local.get", local).op(cast_row(wasm::Op::ref_test, false)), write_type();
        out_.op("if").type(i64).op("local.get", local).op(cast_row(wasm::Op::ref_cast, false)), write_type();
        write_digest();
        out_.op("else").op("i64.const", 0).op("end").op("i64.add").op("i64.const", 11).op("i64.rotl");
    };
    if (!likely && random_.percent(40))
        add_if([&] { out_.byte(i31_code); }, [&] { out_.op("i31.get_u"), to_i64(i32); });
    for (std::uint32_t type = 0; depth > 0 && type < plan_.heap_types.size(); ++type) {
        if (likely ? type != likely : random_.below(plan_.heap_types.size()) >= depth) continue;
        const Definition& definition = plan_.heap_types[type];
        const std::uint32_t field = random_.below(definition.fields.size());
        const auto digest_field = [&] {
            read_field(type, field);
            const ValueType kind = definition.fields[field].type.kind();
            if (kind == externref) out_.op("any.convert_extern");
            kind == anyref || kind == externref ? digest_object(depth - 1) : to_i64(kind);
        };
        const auto digest_array = [&] {
            out_.op("array.len").i32(usual_length).op("i32.ge_u").op("if").type(i64);
            out_.op("local.get", local)
                .op(cast_row(wasm::Op::ref_cast, true))
                .signed_number(type)
                .i32(random_.below(usual_length));
            digest_field();
            out_.op("else").op("i64.const", 5).op("end");
        };
        add_if([&] { out_.signed_number(type); },
               [&] { definition.form == Form::array ? digest_array() : digest_field(); });
    }
}

}  // namespace oribi::differential
