#include "compiler/wasm/type_section.hpp"

#include <algorithm>

namespace oribi::wasm {
namespace {

constexpr std::uint8_t group_code = 0x4e, final_code = 0x4f, open_code = 0x50;
constexpr std::uint8_t array_code = 0x5e, struct_code = 0x5f, function_code = 0x60;
constexpr std::uint8_t i16_code = 0x77, i8_code = 0x78;

std::vector<ValueType> kinds_of(const std::vector<Type>& types) {
    std::vector<ValueType> kinds(types.size());
    std::ranges::transform(types, kinds.begin(), &Type::kind);
    return kinds;
}

}  // namespace

GroupKey key_of_group(const Module& module, std::uint32_t first,
                      const std::function<std::uint32_t(std::uint32_t)>& number_of) {
    GroupKey key;
    // A group names only its own types and those before it. The two get odd and even numbers.
    const auto name = [&](std::uint32_t index) {
        return index >= first ? 2 * (index - first) + 1 : 2 * number_of(index);
    };
    const auto add = [&](std::size_t number) { key.push_back(static_cast<std::uint32_t>(number)); };
    for (std::uint32_t index = first; index < first + module.definitions[first].group_size; ++index) {
        const Definition& definition = module.definitions[index];
        add(2 * static_cast<std::size_t>(definition.form) + (definition.is_final ? 1 : 0));
        add(definition.depth == 0 ? 0 : 1 + name(definition.supertype));
        for (const std::vector<Type>* const list :
             {&module.signatures[index].params, &module.signatures[index].results}) {
            add(list->size());
            for (const Type type : *list) add(type.renumbered(name).bits());
        }
        add(definition.fields.size());
        for (const Field& field : definition.fields) {
            add(field.type.renumbered(name).bits());
            add(2 * static_cast<std::size_t>(field.stored) + (field.is_mutable ? 1 : 0));
        }
    }
    return key;
}

void TypeSection::read_group(Reader& in) {
    std::uint32_t count = 1;
    if (in.peek() == group_code) {
        in.byte();
        dialect_.require(in, Feature::garbage_collection);
        count = in.count();
    }
    if (count == 0) return;
    const auto first = static_cast<std::uint32_t>(module_.definitions.size());
    Dialect::limit(in, "types", std::uint64_t{first} + count, dialect_.section_elements);
    module_.definitions.resize(first + count);
    module_.signatures.resize(first + count);
    module_.definitions[first].group_size = count;
    for (std::uint32_t index = first; index < first + count; ++index) module_.canonical_types.push_back(index);
    for (std::uint32_t index = first; index < first + count; ++index) read_subtype(in, index);

    // A type may have named a later one, whose form was not known then.
    replace_types(
        first, [&](Type type) { return type.index() ? module_.reference_to(*type.index()).with_null_of(type) : type; });
    make_canonical(first);
    for (std::uint32_t index = first; index < first + count; ++index) {
        if (!fits_supertype(index)) in.invalid("a subtype does not match its supertype");
        module_.types.push_back(
            {kinds_of(module_.signatures[index].params), kinds_of(module_.signatures[index].results)});
    }
}

void TypeSection::read_subtype(Reader& in, std::uint32_t index) {
    Definition& definition = module_.definitions[index];
    std::uint8_t code = in.byte();
    if (code == final_code || code == open_code) {
        dialect_.require(in, Feature::garbage_collection);
        module_.has_heap_types = true;
        definition.is_final = code == final_code;
        const std::uint32_t supertypes = in.u32();
        if (supertypes > 1) in.invalid("a type has more than one supertype");
        if (supertypes == 1) {
            definition.supertype = module_.canonical_types[in.index(index, "type")];
            definition.depth = module_.definitions[definition.supertype].depth + 1;
            Dialect::limit(in, "supertypes of a type", definition.depth, max_subtype_depth);
        }
        code = in.byte();
    }
    if (code == function_code) {
        module_.signatures[index].params = read_value_types(in);
        // Antelope reads the number of results as one byte.
        if (in.peek() > 1) dialect_.require(in, Feature::multi_value);
        module_.signatures[index].results = read_value_types(in);
        return;
    }
    if (code != struct_code && code != array_code) in.malformed("unknown form of type");
    dialect_.require(in, Feature::garbage_collection);
    module_.has_heap_types = true;
    definition.form = code == struct_code ? Form::struct_ : Form::array;
    const std::uint32_t count = code == struct_code ? in.count() : 1;
    Dialect::limit(in, "fields of a struct", count, max_fields);
    definition.fields.resize(count);
    for (Field& field : definition.fields) {
        field = read_field(in);
        definition.has_default &= field.type.has_default();
    }
    if (code == struct_code)
        definition.bytes = lay_out(definition.fields);
    else
        definition.fields[0].offset = elements_offset;
}

std::vector<Type> TypeSection::read_value_types(Reader& in) const {
    const std::uint32_t count = in.count();
    Dialect::limit(in, "values in a function type", count, dialect_.signature_types);
    std::vector<Type> types(count);
    for (Type& type : types) type = dialect_.value_type(in, module_);
    return types;
}

Field TypeSection::read_field(Reader& in) const {
    const bool is_packed = in.peek() == i8_code || in.peek() == i16_code;
    Field field = is_packed ? Field{ValueType::i32, in.byte() == i8_code ? Shape::i8 : Shape::i16}
                            : Field::of(dialect_.value_type(in, module_));
    field.is_mutable = in.mutability();
    return field;
}

void TypeSection::replace_types(std::uint32_t first, const std::function<Type(Type)>& map) {
    for (std::size_t index = first; index < module_.definitions.size(); ++index) {
        for (Type& type : module_.signatures[index].params) type = map(type);
        for (Type& type : module_.signatures[index].results) type = map(type);
        for (Field& field : module_.definitions[index].fields) field.type = map(field.type);
    }
}

void TypeSection::make_canonical(std::uint32_t first) {
    const std::uint32_t earliest =
        first_index_.try_emplace(key_of_group(module_, first, std::identity{}), first).first->second;
    const auto canonical = [&](std::uint32_t index) { return index >= first ? index - first + earliest : index; };
    if (earliest != first) replace_types(first, [&](Type type) { return type.renumbered(canonical); });
    for (std::uint32_t index = first; index < module_.definitions.size(); ++index) {
        Definition& definition = module_.definitions[index];
        module_.canonical_types[index] = canonical(index);
        if (definition.depth != 0) definition.supertype = canonical(definition.supertype);
        definition.base = definition.depth != 0 ? module_.definitions[definition.supertype].base : canonical(index);
    }
}

bool TypeSection::fits_supertype(std::uint32_t index) const {
    const Definition& own = module_.definitions[index];
    if (own.depth == 0) return true;
    const Definition& above = module_.definitions[own.supertype];
    const Signature &ours = module_.signatures[index], &theirs = module_.signatures[own.supertype];
    const auto fits = [&](Type found, Type wanted) { return module_.matches(found, wanted); };
    const auto field_fits = [&](const Field& wanted, const Field& found) {
        return found.stored == wanted.stored && found.is_mutable == wanted.is_mutable &&
               (found.is_mutable ? found.type == wanted.type : fits(found.type, wanted.type));
    };
    return !above.is_final && own.form == above.form && own.fields.size() >= above.fields.size() &&
           std::equal(above.fields.begin(), above.fields.end(), own.fields.begin(), field_fits) &&
           std::ranges::equal(theirs.params, ours.params, fits) &&
           std::ranges::equal(ours.results, theirs.results, fits);
}

}  // namespace oribi::wasm
