#include "compiler/codegen/loop_entries.hpp"

namespace oribi::codegen {

LoopEntries::LoopEntries(Emitter& out, const service::Excerpt& excerpt)
    : out_{out}, excerpt_{excerpt}, site_{out.variable(out.getInt32Ty(), true)} {
    std::vector<std::uint32_t> open;
    for (wasm::InstructionReader code{out.unit.module, excerpt.function}; !code.done();) {
        const wasm::Op op = code.next().info->op;
        if (op == wasm::Op::loop && is_entered(code.site())) around_.insert(open.begin(), open.end());
        if (wasm::opens_block(op)) open.push_back(code.site());
        if (wasm::closes_block(op) && !open.empty()) open.pop_back();
    }

    llvm::Value* const field = out.at(out.instance(), offsetof(layout::Instance, handed_over));
    frame_ = out.read(out.getPtrTy(), field);
    llvm::BasicBlock *const entered = out.new_block(), *const next = out.new_block();
    out.CreateCondBr(out.CreateIsNotNull(frame_), entered, next);
    out.SetInsertPoint(entered);
    out.write(llvm::Constant::getNullValue(out.getPtrTy()), field);
    out.CreateStore(out.read(out.getInt32Ty(), frame_), site_);
    first_gate_ = emit_gate();
    out.CreateBr(next);
    out.SetInsertPoint(next);
}

llvm::SwitchInst* LoopEntries::emit_gate() {
    llvm::BasicBlock* const next = out_.new_block();
    llvm::SwitchInst* const gate = out_.CreateSwitch(out_.CreateLoad(out_.getInt32Ty(), site_), next);
    out_.SetInsertPoint(next);
    return gate;
}

llvm::SwitchInst* LoopEntries::gate_of(std::uint32_t loop) { return around_.contains(loop) ? emit_gate() : nullptr; }

void LoopEntries::pass(llvm::SwitchInst& gate, std::uint32_t site) {
    out_.SetInsertPoint(out_.new_block());
    gate.addCase(out_.getInt32(site), out_.GetInsertBlock());
}

llvm::Value* LoopEntries::load_cell(std::size_t cell, llvm::Type* type) {
    const bool has_vectors = out_.unit.module.body_of(excerpt_.function).has_vectors;
    return out_.read(type, out_.at(frame_, layout::handed_over_offset(cell, has_vectors)));
}

void LoopEntries::load_locals(llvm::function_ref<void(std::uint32_t, llvm::Value*)> set) {
    const wasm::Module& module = out_.unit.module;
    const std::uint64_t locals =
        module.type_of(excerpt_.function).params.size() + module.body_of(excerpt_.function).local_count();
    for (const auto [cell, local] : llvm::enumerate(excerpt_.locals)) {
        if (local >= locals) throw std::invalid_argument{"no such local"};
        set(local, load_cell(cell, out_.unit.type(module.local_type(excerpt_.function, local).kind())));
    }
}

llvm::Value* LoopEntries::load_operand(std::size_t height, llvm::Type* type) {
    return load_cell(excerpt_.locals.size() + height, type);
}

}  // namespace oribi::codegen
