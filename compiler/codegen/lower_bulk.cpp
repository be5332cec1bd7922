#include "compiler/codegen/lowering.hpp"
#include "compiler/wasm/bulk_fuel.hpp"

namespace oribi::codegen {
namespace {

using llvm::Value;

constexpr unsigned widest_move = 16;
constexpr std::uint64_t max_constant_length = 128;
constexpr std::uint64_t max_variable_length = 64;
static_assert(std::max(max_constant_length, max_variable_length) <= wasm::bytes_in_price, "inline moves pay no fuel");

/// `bytes` at `shift + offset` into both ranges. `shift` is an i64 or null.
struct Move {
    unsigned bytes;
    std::uint64_t offset;
    Value* shift = nullptr;
};

/// `moves` ascend. All is read before anything is written, so the ranges may overlap, and the last byte is written
/// first, so a range that ends out of bounds changes nothing.
void emit_moves(Emitter& out, Bulk kind, Operands operands, llvm::ArrayRef<Move> moves) {
    const auto address = [&](Value* start, const Move& move) {
        return move.shift == nullptr ? start : out.CreateAdd(out.CreateZExt(start, out.getInt64Ty()), move.shift);
    };
    Values values;
    for (const Move& move : moves) {
        llvm::Type* const type =
            move.bytes == widest_move ? out.unit.type(ValueType::v128) : out.getIntNTy(8 * move.bytes);
        if (kind == Bulk::copy) {
            values.push_back(out.load(type, address(operands[1], move), move.offset));
        } else {
            Value* const byte = out.CreateTrunc(operands[1], out.getInt8Ty());
            values.push_back(out.CreateBitCast(out.CreateVectorSplat(move.bytes, byte), type));
        }
    }
    for (std::size_t i = moves.size(); i-- > 0;) out.store(values[i], address(operands[0], moves[i]), moves[i].offset);
}

void emit_constant_length(Emitter& out, Bulk kind, Operands operands, std::uint64_t length) {
    // Contracts fill structures eight bytes at a time, and a wider load cannot be forwarded from such stores.
    const std::uint64_t widest = kind == Bulk::copy && length <= 32 ? 8 : widest_move;
    const auto bytes = static_cast<unsigned>(std::bit_floor(std::min(length, widest)));
    llvm::SmallVector<Move> moves;
    for (std::uint64_t offset = 0; offset < length; offset += bytes)
        moves.push_back({bytes, std::min(offset, length - bytes)});
    emit_moves(out, kind, operands, moves);
}

/// A length between two powers of two is covered by the lower one twice, from the start and from the end.
void define_variable_length(Emitter& out, Bulk kind, llvm::Function* general) {
    const Values operands = out.parameters();
    Value* const length = out.CreateZExt(operands[2], out.getInt64Ty());
    const auto when = [&](Value* condition, llvm::function_ref<void()> then) {
        llvm::BasicBlock *const taken = out.new_block(), *const next = out.new_block();
        out.CreateCondBr(condition, taken, next);
        out.SetInsertPoint(taken);
        then();
        out.return_({});
        out.SetInsertPoint(next);
    };
    when(out.CreateICmpUGT(length, out.getInt64(max_variable_length)), [&] { out.call(general, operands); });
    for (unsigned half = max_variable_length / 2; half > 0; half /= 2) {
        when(out.CreateICmpUGE(length, out.getInt64(half)), [&] {
            const unsigned bytes = std::min(half, widest_move);
            llvm::SmallVector<Move> moves;
            for (Value* const shift : {static_cast<Value*>(nullptr), out.CreateSub(length, out.getInt64(half))})
                for (unsigned offset = 0; offset < half; offset += bytes) moves.push_back({bytes, offset, shift});
            emit_moves(out, kind, operands, moves);
        });
    }
    out.call(general, operands);
    out.return_({});
}

}  // namespace

void lower_bulk(Emitter& out, Bulk kind, Operands operands, llvm::Function* general) {
    using enum ValueType;
    if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(operands[2])) {
        const std::uint64_t length = constant->getZExtValue();
        if (length > 0 && length <= max_constant_length) return emit_constant_length(out, kind, operands, length);
        out.call(general, operands);
        return;
    }
    // If inlining a caller later shows the length, this is inlined too and all but one case folds away.
    out.call(out.unit.helper(general->getName() + ".short", {{i32, i32, i32}, {}},
                             [kind, general](Emitter& body) { define_variable_length(body, kind, general); }),
             operands);
}

}  // namespace oribi::codegen
