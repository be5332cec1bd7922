#include "executor/core/run/objects.hpp"

#include "compiler/wasm/bulk_fuel.hpp"
#include "compiler/wasm/objects.hpp"
#include "executor/core/run/steps.hpp"

namespace oribi::core {
namespace {

using wasm::Op;

/// One instruction that names a struct or an array.
class ObjectInstruction {
public:
    ObjectInstruction(Run& run, Instance& instance, std::uint32_t type, std::uint32_t second, Slot* cells) noexcept
        : run_{run},
          instance_{instance},
          heap_{*instance.heap},
          type_{type},
          definition_{instance.wasm().definitions[type]},
          second_{second},
          cells_{cells} {}

    void execute(Op op) {
        switch (op) {
        case Op::struct_new:
        case Op::struct_new_default:
        case Op::array_new_fixed: return make_from_operands(op);
        case Op::array_new: return make_filled(number(1), true);
        case Op::array_new_default: return make_filled(number(0), false);
        case Op::array_new_data:
        case Op::array_new_elem: return make_from_segment(op == Op::array_new_data);
        case Op::struct_get:
        case Op::struct_get_s:
        case Op::struct_get_u:
            if (is_present(0)) get(number(0), op == Op::struct_get_s);
            return;
        case Op::struct_set:
            if (is_present(0)) set(number(0), cells_[1]);
            return;
        case Op::array_get:
        case Op::array_get_s:
        case Op::array_get_u:
            if (is_present(0) && has_elements(0, 1)) get(shifted(number(0), number(1)), op == Op::array_get_s);
            return;
        case Op::array_set:
            if (is_present(0) && has_elements(0, 1)) set(shifted(number(0), number(1)), cells_[2]);
            return;
        case Op::array_fill:
            if (is_present(0) && has_elements(0, number(3))) fill(to_change(number(3)), cells_[2], number(3));
            return;
        case Op::array_copy:
            if (is_present(0) && is_present(2) && has_elements(0, number(4)) && has_elements(2, number(4)))
                copy(number(4));
            return;
        default:
            if (const bool is_data = op == Op::array_init_data;
                is_present(0) && has_elements(0, number(3)) && segment_has(is_data, number(2), number(3)))
                read_segment(is_data, to_change(number(3)), number(2), number(3));
        }
    }

private:
    [[nodiscard]] std::uint32_t number(std::size_t operand) const { return cells_[operand].get<std::uint32_t>(); }
    [[nodiscard]] const wasm::Field& field() const { return instance_.wasm().field(type_, second_); }

    /// An element is read and written as the first element of an array that starts so much further on.
    [[nodiscard]] std::uint32_t shifted(std::uint32_t array, std::uint64_t elements) const {
        return static_cast<std::uint32_t>(array + elements * field().bytes());
    }
    [[nodiscard]] std::byte* first_element(std::uint32_t array) const {
        return heap_.at(array) + wasm::elements_offset;
    }

    [[nodiscard]] bool holds(bool condition, TrapKind otherwise) const {
        if (!condition) run_.set_trap(otherwise);
        return condition;
    }
    [[nodiscard]] bool is_present(std::size_t operand) const {
        return holds(number(operand) != 0, TrapKind::null_reference);
    }

    /// Whether the array in an operand has so many elements from the index in the next. The second test fails for no
    /// array that was really made, and keeps a wrong length from leading out of the heap.
    [[nodiscard]] bool has_elements(std::size_t operand, std::uint32_t count) const {
        const std::uint64_t end = std::uint64_t{number(operand + 1)} + count;
        return holds(end <= heap_.word(number(operand) + wasm::length_offset) &&
                         (number(operand) + field().array_bytes(end)) >> 32 == 0,
                     TrapKind::array_out_of_bounds);
    }

    [[nodiscard]] bool segment_has(bool is_data, std::uint64_t start, std::uint64_t count) const {
        return is_data ? holds(start + count * field().bytes() <= instance_.data_segment(second_).size(),
                               TrapKind::out_of_bounds)
                       : holds(start + count <= instance_.element_count(second_), TrapKind::table_out_of_bounds);
    }

    void get(std::uint32_t object, bool is_signed) const {
        *cells_ = heap_.read(object, field());
        if (is_signed)
            cells_->set(field().bytes() == 1 ? std::int32_t{cells_->get<std::int8_t>()} : cells_->get<std::int16_t>());
    }

    void set(std::uint32_t object, const Slot& value) const {
        if (field().type.is_traced()) heap_.mark_written(object + field().offset, field().bytes());
        heap_.write(object, field(), value);
    }

    /// Returns the array in the first operand, shifted to the index in the second, with the cards marked.
    [[nodiscard]] std::uint32_t to_change(std::uint32_t count) const {
        const std::uint32_t array = shifted(number(0), number(1));
        if (field().type.is_traced()) heap_.mark_written(array + wasm::elements_offset, count * field().bytes());
        return array;
    }

    void fill(std::uint32_t array, const Slot& value, std::uint32_t count) const {
        in_steps(run_, count, false, [&](std::uint64_t done, std::uint64_t length) {
            heap_.write(shifted(array, done), field(), value);
            std::byte* const first = first_element(shifted(array, done));
            switch (field().bytes()) {
            case 1: return repeat<1>(first, length);
            case 2: return repeat<2>(first, length);
            case 4: return repeat<4>(first, length);
            case 8: return repeat<8>(first, length);
            default: return repeat<sizeof(Slot)>(first, length);
            }
        });
    }

    template <std::size_t bytes>
    static void repeat(std::byte* first, std::uint64_t count) {
        std::array<std::byte, bytes> element{};
        std::memcpy(element.data(), first, bytes);
        for (std::uint64_t i = 1; i < count; ++i) std::memcpy(first + i * bytes, element.data(), bytes);
    }

    void copy(std::uint32_t count) const {
        const std::uint32_t to = to_change(count), from = shifted(number(2), number(3));
        in_steps(run_, count, to > from, [&](std::uint64_t done, std::uint64_t length) {
            std::memmove(first_element(shifted(to, done)), first_element(shifted(from, done)),
                         length * field().bytes());
        });
    }

    void read_segment(bool is_data, std::uint32_t array, std::uint64_t start, std::uint32_t count) const {
        in_steps(run_, count, false, [&](std::uint64_t done, std::uint64_t length) {
            if (is_data) {
                const Bytes part =
                    instance_.data_segment(second_).subspan(start + done * field().bytes(), length * field().bytes());
                std::ranges::copy(part, first_element(shifted(array, done)));
                return;
            }
            for (std::uint64_t i = done; i < done + length; ++i)
                heap_.write(shifted(array, i), field(), {instance_.element(second_, start + i), 0});
        });
    }

    /// Returns a new object, or 0 if the run has stopped. The first operands are its fields, and stay up to date.
    [[nodiscard]] std::uint32_t allocate(std::uint64_t bytes, std::uint32_t fields) const {
        if (!heap_.has_room(bytes)) [[unlikely]] {
            Heap::Held held{heap_};
            for (std::uint32_t i = 0; i < fields; ++i)
                if (initialised_field(definition_, i).type.is_traced()) held.add(cells_[i]);
            if (!run_.make_room(heap_, bytes)) return 0;
        }
        return heap_.allocate(instance_.type_header(type_), bytes);
    }

    [[nodiscard]] std::uint32_t allocate_array(std::uint32_t length, std::uint32_t fields) const {
        const std::uint32_t array = allocate(field().array_bytes(length), fields);
        if (array != 0) std::memcpy(heap_.at(array + wasm::length_offset), &length, sizeof length);
        return array;
    }

    void make_from_operands(Op op) const {
        const std::uint32_t count = effect_on_objects(instance_.wasm(), op, type_, second_).operands;
        const std::uint32_t object =
            op == Op::array_new_fixed ? allocate_array(count, count) : allocate(definition_.bytes, count);
        if (object == 0) return;
        if (op == Op::struct_new_default)
            std::memset(heap_.at(object + wasm::length_offset), 0, definition_.bytes - wasm::length_offset);
        for (std::uint32_t i = 0; i < count; ++i) heap_.write(object, initialised_field(definition_, i), cells_[i]);
        cells_->low = object;
    }

    // If a deadline stops these two halfway, nothing refers to the array, and the collector reads no such object.
    void make_filled(std::uint32_t length, bool has_value) const {
        const std::uint32_t array = allocate_array(length, has_value ? 1 : 0);
        if (array != 0) fill(array, has_value ? cells_[0] : Slot{}, length);
        cells_->low = array;
    }

    void make_from_segment(bool is_data) const {
        const std::uint32_t array = segment_has(is_data, number(0), number(1)) ? allocate_array(number(1), 0) : 0;
        if (array != 0) read_segment(is_data, array, number(0), number(1));
        cells_->low = array;
    }

    Run& run_;
    Instance& instance_;
    Heap& heap_;
    std::uint32_t type_;
    const wasm::Definition& definition_;
    std::uint32_t second_;
    Slot* cells_;
};

bool is_instance_of(const Instance& instance, const Slot& value, wasm::Type wanted) {
    const ValueType kind = wanted.kind();
    if (value.low == 0) return wanted.has_default();
    const StoreTypes& types = instance.heap->types();
    wasm::Type found = wasm::Type{kind}.non_null();
    if (kind == ValueType::funcref)
        found = types.type_of(kind, value.get<const layout::FunctionRef*>()->header);
    else if (kind == ValueType::anyref && (value.low & layout::i31_tag) != 0)
        found = wasm::Type{kind, wasm::Abstract::i31}.non_null();
    else if ((value.low & layout::reference_tags) == 0)
        found = types.type_of(kind, instance.heap->word(value.get<std::uint32_t>()));
    return types.matches(found, instance.in_store(wanted));
}

}  // namespace

void execute_on_objects(Run& run, Instance& instance, Op op, std::uint32_t index, std::uint32_t second, Slot* cells) {
    const bool takes_null = op != Op::array_len && op != Op::i31_get_s && op != Op::i31_get_u;
    if (!takes_null && cells->low == 0) return run.set_trap(TrapKind::null_reference);
    switch (op) {
    case Op::array_len: cells->low = instance.heap->word(cells->get<std::uint32_t>() + wasm::length_offset); return;
    case Op::ref_test: cells->low = is_instance_of(instance, *cells, wasm::Type::from_bits(second)) ? 1 : 0; return;
    case Op::ref_cast:
        if (!is_instance_of(instance, *cells, wasm::Type::from_bits(second))) run.set_trap(TrapKind::failed_cast);
        return;
    case Op::ref_eq: cells->low = cells[0].low == cells[1].low ? 1 : 0; return;
    case Op::ref_i31: cells->low = cells->get<std::uint32_t>() << 1 | layout::i31_tag; return;
    case Op::i31_get_s: return cells->set(cells->get<std::int32_t>() >> 1);
    case Op::i31_get_u: return cells->set(cells->get<std::uint32_t>() >> 1);
    case Op::any_convert_extern:
    case Op::extern_convert_any: return;
    default: ObjectInstruction{run, instance, index, second, cells}.execute(op);
    }
}

std::uint64_t fuel_for_elements(const wasm::Module& module, Op op, std::uint32_t index, const Slot* operands) {
    const bool has_count =
        (op >= Op::array_new && op <= Op::array_new_elem) || (op >= Op::array_fill && op <= Op::array_init_elem);
    if (!has_count) return 0;
    const auto count = operands[effect_on_objects(module, op, index, 0).operands - 1].get<std::uint32_t>();
    return wasm::fuel_for_bytes(std::uint64_t{count} * module.field(index, 0).bytes());
}

}  // namespace oribi::core
