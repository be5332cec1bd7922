#include "compiler/codegen/root_frame.hpp"

namespace oribi::codegen {
namespace {

/// Each allocation has code that stores and loads all of them.
constexpr std::size_t most_locals_in_variables = 12;

}  // namespace

RootFrame::RootFrame(Emitter& out, const wasm::Roots& roots, std::size_t params) : out_{out}, roots_{roots} {
    if (!roots.has_frame) return;
    if (roots.only_allocates && roots.locals.size() <= most_locals_in_variables) {
        while (variables_.size() < roots.locals.size()) variables_.push_back(out.variable(out.getInt64Ty(), true));
        return;
    }
    frame_ = frame();
    if (!roots.locals.empty()) set_top(frame_);
    for (const std::uint32_t local : roots.locals)
        if (local >= params) set(local, out.getInt64(0));
}

llvm::Value* RootFrame::top() { return out_.at(out_.instance(), offsetof(layout::Instance, roots)); }

llvm::Value* RootFrame::frame() {
    if (frame_ != nullptr) return frame_;
    return out_.at(out_.read(out_.getPtrTy(), top(), Region::root_top), -roots_.end_offset());
}

void RootFrame::set_top(llvm::Value* top) { out_.write(top, this->top(), Region::root_top); }

llvm::Value* RootFrame::load(llvm::Value* frame, std::int64_t offset) {
    return out_.CreateZExt(out_.read(out_.getInt32Ty(), out_.at(frame, offset), Region::root_slots), out_.getInt64Ty());
}

void RootFrame::store(llvm::Value* reference, llvm::Value* frame, std::int64_t offset) {
    out_.write(out_.CreateTrunc(reference, out_.getInt32Ty()), out_.at(frame, offset), Region::root_slots);
}

llvm::Value* RootFrame::get(std::uint32_t local) {
    const std::int64_t offset = roots_.local_offset(local).value();
    if (frame_ != nullptr) return load(frame_, offset);
    return out_.CreateLoad(out_.getInt64Ty(), variables_[offset / sizeof(wasm::Root)]);
}

void RootFrame::set(std::uint32_t local, llvm::Value* reference) {
    const std::int64_t offset = roots_.local_offset(local).value();
    if (frame_ != nullptr) return store(reference, frame_, offset);
    out_.CreateStore(reference, variables_[offset / sizeof(wasm::Root)]);
}

std::uint32_t RootFrame::follow(std::uint32_t site, llvm::MutableArrayRef<llvm::Value*> stack) {
    return covered_ = roots_.follow(site, [&](const wasm::Roots::Note& note) {
        const std::int64_t offset = wasm::Roots::operand_offset(note.slot);
        if (note.kind == wasm::Roots::Note::Kind::restore)
            stack[note.height] = load(frame(), offset);
        else
            store(stack[note.height], frame(), offset);
    });
}

void RootFrame::prepare_call() {
    if (roots_.operands != 0) set_top(out_.at(frame_, wasm::Roots::covering(covered_)));
}

void RootFrame::land(std::uint32_t covered) { set_top(out_.at(frame_, wasm::Roots::covering(covered))); }

void RootFrame::around_collection(llvm::function_ref<void()> allocate) {
    if (frame_ != nullptr || !roots_.has_frame) {
        prepare_call();
        return allocate();
    }
    llvm::Value* const opened = frame();
    for (const auto [slot, variable] : llvm::enumerate(variables_))
        store(out_.CreateLoad(out_.getInt64Ty(), variable), opened, slot * sizeof(wasm::Root));
    set_top(out_.at(opened, wasm::Roots::covering(covered_)));
    allocate();
    set_top(out_.at(opened, roots_.end_offset()));
    for (const auto [slot, variable] : llvm::enumerate(variables_))
        out_.CreateStore(load(opened, slot * sizeof(wasm::Root)), variable);
}

void RootFrame::close() {
    if (frame_ != nullptr && roots_.has_slots()) set_top(out_.at(frame_, roots_.end_offset()));
}

}  // namespace oribi::codegen
