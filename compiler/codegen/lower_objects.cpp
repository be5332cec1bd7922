// Structs, arrays, `i31` and casts, in the heap that heap_layout.hpp describes.
//
// A load from the heap cannot fault, so it is a plain one. Every store is volatile: a fault in linear memory or a
// deadline may end the run between any two instructions, and the heap outlives that. In the order of the source, the
// cursor moves and an object has its fields before anything refers to it, and a card is marked before its field
// changes.

#include "compiler/codegen/lowering.hpp"
#include "compiler/codegen/root_frame.hpp"
#include "compiler/wasm/bulk_fuel.hpp"
#include "compiler/wasm/objects.hpp"
#include "memory/heap_layout.hpp"

#include <llvm/IR/MDBuilder.h>

namespace oribi::codegen {
namespace {

using llvm::Value;
using wasm::Op;

Value* in_heap(Emitter& out, std::int64_t offset) {
    // In a module without types of its own, the base may be set while the function runs.
    Value* const field = out.at(out.instance(), offsetof(layout::Instance, heap));
    return out.at(
        out.unit.module.has_heap_types ? out.read_constant(out.getPtrTy(), field) : out.read(out.getPtrTy(), field),
        offset);
}

/// `index` is an i32, and counts in units of so many bytes.
Value* in_heap(Emitter& out, Value* index, std::int64_t offset, unsigned unit = 1) {
    return out.at(out.CreateGEP(out.getIntNTy(8 * unit), in_heap(out, 0), out.CreateZExt(index, out.getInt64Ty())),
                  offset);
}

Value* type_header(Emitter& out, std::uint32_t type) {
    return out.read_constant(out.getInt32Ty(), out.at(out.instance(), layout::type_header_offset(type)));
}

Value* has_bits(Emitter& out, Value* value, std::uint32_t bits) {
    return out.CreateIsNotNull(out.CreateAnd(value, bits));
}

/// Gives `then()` if the condition holds, as it mostly does, and `otherwise` if not.
Value* value_if(Emitter& out, Value* condition, llvm::function_ref<Value*()> then, Value* otherwise) {
    llvm::BasicBlock *const before = out.GetInsertBlock(), *const taken = out.new_block(),
                            *const after = out.new_block();
    out.CreateCondBr(condition, taken, after, llvm::MDBuilder{out.getContext()}.createLikelyBranchWeights());
    out.SetInsertPoint(taken);
    Value* const value = then();
    out.CreateBr(after);
    out.SetInsertPoint(after);
    llvm::PHINode* const result = out.CreatePHI(value->getType(), 2);
    result->addIncoming(value, taken);
    result->addIncoming(otherwise, before);
    return result;
}

Value* function_field(Emitter& out, Value* reference, std::size_t offset) {
    const auto read = [&]() -> Value* {
        return out.read_constant(out.getInt32Ty(), out.at(out.CreateIntToPtr(reference, out.getPtrTy()), offset));
    };
    return value_if(out, out.CreateIsNotNull(reference), read, out.getInt32(0));
}

/// The header of a reference's function or object, or 0 if it has neither.
Value* header_of(Emitter& out, Value* reference, ValueType kind) {
    if (kind == ValueType::funcref) return function_field(out, reference, offsetof(layout::FunctionRef, header));
    Value* const object = out.CreateTrunc(reference, out.getInt32Ty());
    Value* is_object = out.CreateNot(has_bits(out, object, layout::reference_tags));
    // Null has a header too, if there is a heap.
    if (!out.unit.module.has_heap_types) is_object = out.CreateAnd(is_object, out.CreateIsNotNull(object));
    const auto read = [&]() -> Value* {
        return out.read(out.getInt32Ty(), in_heap(out, object, 0), Region::object_head);
    };
    return value_if(out, is_object, read, out.getInt32(0));
}

/// Copies up to `wasm::bytes_in_price` bytes between two offsets in the heap. A length between two powers of two is
/// covered by the lower one twice, from the start and from the end, and all is read before anything is written.
void define_short_copy(Emitter& out) {
    static_assert(wasm::bytes_in_price <= 1 << layout::heap_card_shift, "such a copy touches at most two cards");
    const Values operands = out.parameters();
    for (unsigned half = wasm::bytes_in_price / 2; half > 0; half /= 2) {
        llvm::BasicBlock *const taken = out.new_block(), *const next = out.new_block();
        out.CreateCondBr(out.CreateICmpUGE(operands[2], out.getInt32(half)), taken, next);
        out.SetInsertPoint(taken);
        llvm::Type* const type = half > 8 ? llvm::FixedVectorType::get(out.getInt64Ty(), half / 8)
                                          : static_cast<llvm::Type*>(out.getIntNTy(8 * half));
        const auto first = [&](Value* start) { return in_heap(out, start, 0); };
        const auto last = [&](Value* start) {
            return first(out.CreateAdd(start, out.CreateSub(operands[2], out.getInt32(half))));
        };
        Value *const low = out.read(type, first(operands[1]), Region::elements), *const high =
                                                                                     out.read(type, last(operands[1]),
                                                                                              Region::elements);
        out.write(low, first(operands[0]), Region::elements)->setVolatile(true);
        out.write(high, last(operands[0]), Region::elements)->setVolatile(true);
        out.return_({});
        out.SetInsertPoint(next);
    }
    out.return_({});
}

class ObjectLowering {
public:
    ObjectLowering(Emitter& out, RootFrame& roots, const wasm::Instruction& instruction, Operands operands)
        : out_{out}, roots_{roots}, instruction_{instruction}, op_{instruction.info->op}, operands_{operands} {}

    Value* lower() {
        switch (op_) {
        case Op::struct_new:
        case Op::struct_new_default:
        case Op::array_new_fixed: return make_from_operands();
        case Op::array_new:
        case Op::array_new_default: return make_filled();
        case Op::struct_get:
        case Op::struct_get_s:
        case Op::struct_get_u: return get(object());
        case Op::array_get:
        case Op::array_get_s:
        case Op::array_get_u: return get(element());
        case Op::struct_set: return set(object());
        case Op::array_set: return set(element());
        case Op::array_copy: return copy();
        case Op::array_len: return length(object());
        case Op::ref_test:
            return out_.CreateZExt(is_instance(out_, operands_[0], instruction_.type), out_.getInt32Ty());
        case Op::ref_cast:
            out_.trap_if(out_.CreateNot(is_instance(out_, operands_[0], instruction_.type)), TrapKind::failed_cast);
            return operands_[0];
        case Op::ref_eq: return out_.CreateZExt(out_.CreateICmpEQ(operands_[0], operands_[1]), out_.getInt32Ty());
        case Op::ref_i31: return reference(out_.CreateOr(out_.CreateShl(operands_[0], 1), layout::i31_tag));
        case Op::i31_get_s: return out_.CreateAShr(object(), 1);
        case Op::i31_get_u: return out_.CreateLShr(object(), 1);
        case Op::any_convert_extern:
        case Op::extern_convert_any: return operands_[0];
        default: return wasm::allocates(op_) ? reference(allocate_in_runtime()) : execute();
        }
    }

private:
    [[nodiscard]] const wasm::Definition& definition() const {
        return out_.unit.module.definitions[instruction_.index];
    }
    [[nodiscard]] const wasm::Field& field() const {
        return out_.unit.module.field(instruction_.index, instruction_.second);
    }
    [[nodiscard]] Region region(const wasm::Field& field) const {
        return definition().form == wasm::Form::array ? Region::elements : region_of_field(field.offset);
    }

    Value* reference(Value* bits) { return out_.CreateZExt(bits, out_.getInt64Ty()); }

    /// The 32 bits of the first operand, after a trap if it is null.
    Value* object() {
        Value* const bits = out_.CreateTrunc(operands_[0], out_.getInt32Ty());
        out_.trap_if(out_.CreateIsNull(bits), TrapKind::null_reference);
        return bits;
    }

    Value* length(Value* array) {
        return out_.read(out_.getInt32Ty(), in_heap(out_, array, wasm::length_offset), Region::object_head);
    }

    /// The array, shifted so that the element is its first. The sum has 32 bits, and so stays in the heap.
    Value* element() {
        Value* const array = object();
        out_.trap_if(out_.CreateICmpUGE(operands_[1], length(array)), TrapKind::array_out_of_bounds);
        return out_.CreateAdd(array, out_.CreateMul(operands_[1], out_.getInt32(field().bytes())));
    }

    Value* get(Value* object) {
        Value* const stored =
            out_.read(out_.unit.type(field().stored), in_heap(out_, object, field().offset), region(field()));
        if (field().type.kind() == ValueType::funcref) {
            Value* const number = out_.CreateAnd(stored, layout::max_store_functions - 1);
            Value* const function = out_.read_constant(
                out_.getInt64Ty(), in_heap(out_, number, layout::heap_functions_offset, sizeof(void*)));
            if (op_ == Op::struct_get)
                out_.likely_callees[function] =
                    out_.unit.likely_callees.in_field(instruction_.index, instruction_.second);
            return function;
        }
        if (!stored->getType()->isIntegerTy()) return stored;
        return out_.CreateIntCast(stored, out_.unit.type(field().type.kind()), instruction_.info->is_signed());
    }

    Value* stored_form(const wasm::Field& field, Value* value) {
        if (field.type.kind() == ValueType::funcref)
            return function_field(out_, value, offsetof(layout::FunctionRef, number));
        return value->getType()->isIntegerTy() ? out_.CreateTrunc(value, out_.unit.type(field.stored)) : value;
    }

    void write(Value* value, Value* pointer, Region region) { out_.write(value, pointer, region)->setVolatile(true); }

    void write_field(Value* object, const wasm::Field& field, Value* value) {
        Value* const stored = stored_form(field, value);
        write(stored, in_heap(out_, object, field.offset), region(field));
    }

    void mark_card(Value* offset) {
        Value* const card = out_.CreateLShr(offset, layout::heap_card_shift);
        write(out_.getInt8(1), in_heap(out_, card, layout::heap_cards_offset), Region::heap_cards);
    }

    Value* set(Value* object) {
        // A constant is null or an `i31`, and refers to nothing that could move.
        if (field().type.is_traced() && !llvm::isa<llvm::Constant>(operands_.back()))
            mark_card(out_.CreateAdd(object, out_.getInt32(field().offset)));
        write_field(object, field(), operands_.back());
        return nullptr;
    }

    Value* execute() {
        out_.store_cells(out_.transfer_cell(0), operands_);
        llvm::CallInst* const call = out_.execute(op_, instruction_.index, instruction_.second, out_.transfer_cell(0));
        // Beside the stores of the operands, there are the probe, the load of the target, and the test that follows.
        if (is_rare_) out_.discount(*call, operands_.size() + 6);
        out_.check_stop();
        return nullptr;
    }

    /// A copy that costs no more fuel and is in bounds is made without the runtime, which raises every trap.
    Value* copy() {
        const auto number = [&](std::size_t operand) {
            return out_.CreateTrunc(operands_[operand], out_.getInt32Ty());
        };
        Value* const count = operands_[4];
        Value* is_simple = out_.CreateICmpULE(count, out_.getInt32(wasm::bytes_in_price / field().bytes()));
        Values starts;
        for (const std::size_t array : {0, 2}) {
            Value* const end = out_.CreateAdd(reference(number(array + 1)), reference(count));
            is_simple = out_.CreateAnd({is_simple, out_.CreateIsNotNull(number(array)),
                                        out_.CreateICmpULE(end, reference(length(number(array))))});
            Value* const offset = out_.CreateMul(number(array + 1), out_.getInt32(field().bytes()));
            starts.push_back(
                out_.CreateAdd(number(array), out_.CreateAdd(offset, out_.getInt32(wasm::elements_offset))));
        }
        llvm::BasicBlock* const after = out_.new_block();
        is_rare_ = true;
        out_.leave_if(out_.CreateNot(is_simple), [&] {
            execute();
            out_.CreateBr(after);
        });
        Value* const bytes = out_.CreateMul(count, out_.getInt32(field().bytes()));
        if (field().type.is_traced()) {
            mark_card(starts[0]);
            mark_card(out_.CreateAdd(starts[0], bytes));
        }
        using enum ValueType;
        out_.call(out_.unit.helper("array.copy.short", {{i32, i32, i32}, {}}, define_short_copy),
                  {starts[0], starts[1], bytes});
        out_.CreateBr(after);
        after->moveAfter(out_.GetInsertBlock());
        out_.SetInsertPoint(after);
        return nullptr;
    }

    /// Reads the offset of a new object from a place that no guest can reach.
    Value* read_new_object(Value* pointer, Region region) {
        llvm::LoadInst* const object = out_.read(out_.getInt32Ty(), pointer, region);
        object->setMetadata(llvm::LLVMContext::MD_range,
                            llvm::MDBuilder{out_.getContext()}.createRange(llvm::APInt{32, 1}, llvm::APInt{32, 0}));
        return object;
    }

    Value* allocate_in_runtime() {
        roots_.around_collection([&] { execute(); });
        return read_new_object(out_.transfer_cell(0), Region::runtime);
    }

    /// Takes so many bytes at the cursor and lets `initialise` fill them, unless they do not fit or are `too_many`.
    Value* allocate(Value* bytes, Value* too_many, llvm::function_ref<void(Value*)> initialise) {
        Value* const cursor = in_heap(out_, layout::heap_cursor_offset);
        Value* const object = read_new_object(cursor, Region::heap_room);
        Value* const end = out_.CreateAdd(reference(object), bytes);
        Value* const limit = out_.read(out_.getInt64Ty(), in_heap(out_, layout::heap_limit_offset), Region::heap_room);
        llvm::BasicBlock* const after = out_.new_block();
        llvm::PHINode* const made = llvm::IRBuilder<>{after}.CreatePHI(out_.getInt32Ty(), 2);
        const auto join = [&](Value* value) {
            made->addIncoming(value, out_.GetInsertBlock());
            out_.CreateBr(after);
        };
        is_rare_ = true;
        out_.leave_if(out_.CreateOr(out_.CreateICmpUGT(end, limit), too_many), [&] { join(allocate_in_runtime()); });
        write(out_.CreateTrunc(end, out_.getInt32Ty()), cursor, Region::heap_room);
        write(type_header(out_, instruction_.index), in_heap(out_, object, 0), Region::object_head);
        initialise(object);
        join(object);
        after->moveAfter(out_.GetInsertBlock());
        out_.SetInsertPoint(after);
        return reference(made);
    }

    void write_length(Value* array, Value* length) {
        write(length, in_heap(out_, array, wasm::length_offset), Region::object_head);
    }

    Value* make_from_operands() {
        constexpr std::uint64_t most_bytes_inline = 256;
        const std::uint64_t bytes = fixed_bytes(out_.unit.module, op_, instruction_.index, instruction_.second).value();
        if (bytes > most_bytes_inline) return reference(allocate_in_runtime());
        return allocate(out_.getInt64(bytes), out_.getFalse(), [&](Value* object) {
            if (op_ == Op::array_new_fixed) write_length(object, out_.getInt32(instruction_.second));
            if (op_ == Op::struct_new_default)
                for (const wasm::Field& field : definition().fields)
                    write_field(object, field, out_.constant(field.type.kind(), {}));
            for (const auto [position, value] : llvm::enumerate(operands_))
                write_field(object, initialised_field(definition(), position), value);
        });
    }

    /// An array that is short enough to cost no more fuel is filled here, a granule at a time.
    Value* make_filled() {
        const unsigned size = field().bytes();
        if (size > wasm::granule_bytes) return reference(allocate_in_runtime());
        Value* const length = operands_.back();
        Value* const content = out_.CreateMul(reference(length), out_.getInt64(size));
        Value* const bytes =
            out_.CreateAnd(out_.CreateAdd(content, out_.getInt64(wasm::elements_offset + wasm::granule_bytes - 1)),
                           -std::uint64_t{wasm::granule_bytes});
        return allocate(bytes, out_.CreateICmpUGT(content, out_.getInt64(wasm::bytes_in_price)), [&](Value* array) {
            write_length(array, length);
            Value* granule = out_.getInt64(0);
            if (op_ == Op::array_new) {
                Value* const stored = out_.CreateBitCast(stored_form(field(), operands_[0]), out_.getIntNTy(8 * size));
                granule =
                    out_.CreateMul(reference(stored), out_.getInt(llvm::APInt::getSplat(64, llvm::APInt{8 * size, 1})));
            }
            fill(in_heap(out_, array, 0), bytes, granule);
        });
    }

    void fill(Value* array, Value* bytes, Value* granule) {
        llvm::BasicBlock *const before = out_.GetInsertBlock(), *const head = out_.new_block();
        llvm::BasicBlock *const body = out_.new_block(), *const after = out_.new_block();
        out_.CreateBr(head);
        out_.SetInsertPoint(head);
        llvm::PHINode* const offset = out_.CreatePHI(out_.getInt64Ty(), 2);
        offset->addIncoming(out_.getInt64(wasm::elements_offset), before);
        out_.CreateCondBr(out_.CreateICmpULT(offset, bytes), body, after);
        out_.SetInsertPoint(body);
        write(granule, out_.CreateGEP(out_.getInt8Ty(), array, offset), Region::elements);
        offset->addIncoming(out_.CreateAdd(offset, out_.getInt64(wasm::granule_bytes)), body);
        out_.CreateBr(head);
        out_.SetInsertPoint(after);
    }

    Emitter& out_;
    RootFrame& roots_;
    const wasm::Instruction& instruction_;
    Op op_;
    Operands operands_;
    bool is_rare_ = false;  ///< The usual case of the instruction does without the runtime.
};

/// The same as `is_instance`, for a type without null.
Value* is_present_instance(Emitter& out, Value* reference, wasm::Type type) {
    using wasm::Cast;
    const Cast cast = cast_to(out.unit.module, type);
    if (cast == Cast::always) return out.CreateIsNotNull(reference);
    if (cast == Cast::never) return out.getFalse();
    if (cast == Cast::i31) return has_bits(out, reference, layout::i31_tag);
    // The header 0 has no form, and is that of no type that a module defines.
    Value* header = header_of(out, reference, type.kind());
    if (cast == Cast::eq)
        return out.CreateOr(has_bits(out, reference, layout::i31_tag), has_bits(out, header, layout::form_mask));
    if (cast == Cast::form) return has_bits(out, header, static_cast<std::uint32_t>(form_of(type)));
    if (cast == Cast::supertype) {
        const std::int64_t table = layout::supertypes_offset(out.unit.module.definitions[*type.index()].depth);
        header = out.read_constant(out.getInt32Ty(), in_heap(out, out.CreateAnd(header, layout::header_mask), table));
    }
    return out.CreateICmpEQ(header, type_header(out, *type.index()));
}

}  // namespace

Value* is_instance(Emitter& out, Value* reference, wasm::Type type) {
    Value* const is_present = is_present_instance(out, reference, type);
    return type.has_default() ? out.CreateOr(is_present, out.CreateIsNull(reference)) : is_present;
}

Value* lower_on_objects(Emitter& out, RootFrame& roots, const wasm::Instruction& instruction, Operands operands) {
    return ObjectLowering{out, roots, instruction, operands}.lower();
}

}  // namespace oribi::codegen
