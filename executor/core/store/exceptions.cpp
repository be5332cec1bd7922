#include "executor/core/store/exceptions.hpp"

#include "executor/core/run/run.hpp"

namespace oribi::core {
namespace {

/// An exception is laid out as a struct of its tag's number and its values.
struct ExceptionLayout {
    explicit ExceptionLayout(const Tag& tag) : fields{wasm::Field::of(ValueType::i32)} {
        for (const ValueType type : tag.payload()) fields.push_back(wasm::Field::of(type));
        bytes = lay_out(fields);
    }

    std::vector<wasm::Field> fields;
    std::uint32_t bytes;
};

}  // namespace

void Exception::load(const Heap& heap, std::uint32_t object) {
    reference = object;
    tag = &heap.tag(heap.word(object + wasm::length_offset));
    const ExceptionLayout layout{*tag};
    payload.clear();
    for (const wasm::Field& field : std::span{layout.fields}.subspan(1)) payload.push_back(heap.read(object, field));
}

bool Exception::save(Run& run, Heap& heap) {
    const ExceptionLayout layout{*tag};
    // A function type learns the layout from its first exception.
    if (StoreType& type = heap.types()[tag->type]; type.bytes != layout.bytes)
        type.set_fields(layout.fields, layout.bytes);
    Heap::Held held{heap};
    for (std::size_t i = 0; i < payload.size(); ++i)
        if (wasm::is_traced(tag->payload()[i])) held.add(payload[i]);
    if (!run.make_room(heap, layout.bytes, TrapKind::exception_limit)) return false;

    reference = heap.allocate(heap.types().header_of(tag->type), layout.bytes);
    heap.write(reference, layout.fields[0], {tag->number, 0});
    for (std::size_t i = 0; i < payload.size(); ++i) heap.write(reference, layout.fields[i + 1], payload[i]);
    return true;
}

}  // namespace oribi::core
