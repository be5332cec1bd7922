#include "compiler/baseline/assembler.hpp"

namespace oribi::baseline {

using In = Value::In;

void Assembler::open_frame(std::size_t frame_bytes) {
    resetSize();
    unwinds_.clear();
    sites_.clear();
    frame_ = {.bytes = static_cast<std::uint32_t>((frame_bytes + 7) / 16 * 16 + 8)};
    sub(rsp, frame_.bytes);
}

void Assembler::close_frame() {
    add(rsp, frame_.bytes);
    frame_.return_offset = position();
    ret();
}

void Assembler::close_frame_and_jump(const Xbyak::Reg64& target) {
    add(rsp, frame_.bytes);
    frame_.return_offset = position();
    jmp(target);
}

void Assembler::close_frame_for_tail_call() {
    add(rsp, frame_.bytes);
    frame_.tail_call_offset = position();
    jmp(ptr[rax]);
}

Label& Assembler::unwind(std::uint32_t reason) {
    const std::uint32_t site = sites_.empty() ? 0 : sites_.back().site;
    for (auto known = unwinds_.rbegin(); known != unwinds_.rend() && known->site == site; ++known)
        if (known->reason == reason) return known->label;
    return unwinds_.emplace_back(Unwind{reason, site}).label;
}

Routine Assembler::finish(layout::SavedRegisters saved, std::span<const Frame::Landing> landings) {
    for (auto& [reason, site, label] : unwinds_) {
        if (!sites_.empty()) start_site(site);
        bind(label);
        mov(rdi, instance);
        mov(esi, reason);
        call_host(ptr[instance + offsetof(layout::Instance, runtime.unwind)]);
    }
    if (!landings.empty()) nop(alignof(Frame::Landing) - size_ % alignof(Frame::Landing));
    frame_.saved = saved.bits;
    frame_.landings_offset = position();
    frame_.landings = landings.size();
    for (const auto& [after_call, offset] : landings) {
        dd(after_call);
        dd(offset);
    }
    return {std::as_bytes(std::span{top_, size_}), frame_, sites_};
}

void Assembler::bind(Label& label) {
    label.position = position();
    while (label.is_awaited()) {
        std::uint8_t* const field = top_ + label.last_use;
        const std::int32_t distance = label.position - label.last_use - 4;
        std::memcpy(&label.last_use, field, sizeof label.last_use);
        std::memcpy(field, &distance, sizeof distance);
    }
}

void Assembler::distance_to(Label& label) {
    dd(label.position >= 0 ? label.position - position() - 4 : std::exchange(label.last_use, position()));
}

void Assembler::jump(Label& label) {
    if (is_near(label)) {
        db(0xeb);
        return db(label.position - position() - 1);
    }
    db(0xe9);
    distance_to(label);
}

void Assembler::jump_if(Condition condition, Label& label) {
    if (is_near(label)) {
        db(0x70 | static_cast<int>(condition));
        return db(label.position - position() - 1);
    }
    db(0x0f);
    db(0x80 | static_cast<int>(condition));
    distance_to(label);
}

void Assembler::jump_if_stopped(Label& label) {
    mov(rcx, ptr[instance + offsetof(layout::Instance, stop)]);
    cmp(byte[rcx], 0);
    jump_if(Condition::not_equal, label);
}

void Assembler::set_if(Condition condition, const Xbyak::Reg8& to) {
    using G = CodeGenerator;
    static constexpr std::array forms{&G::seto,  &G::setno, &G::setb,  &G::setae, &G::sete, &G::setne,
                                      &G::setbe, &G::seta,  &G::sets,  &G::setns, &G::setp, &G::setnp,
                                      &G::setl,  &G::setge, &G::setle, &G::setg};
    (this->*forms[static_cast<std::size_t>(condition)])(to);
}

void Assembler::move_if(Condition condition, const Xbyak::Reg& to, const Xbyak::Operand& from) {
    using G = CodeGenerator;
    static constexpr std::array forms{&G::cmovo,  &G::cmovno, &G::cmovb,  &G::cmovae, &G::cmove, &G::cmovne,
                                      &G::cmovbe, &G::cmova,  &G::cmovs,  &G::cmovns, &G::cmovp, &G::cmovnp,
                                      &G::cmovl,  &G::cmovge, &G::cmovle, &G::cmovg};
    (this->*forms[static_cast<std::size_t>(condition)])(to, from);
}

void Assembler::store(const Value& to, const Value& from) {
    const bool is_vector = from.type == ValueType::v128;
    if (from.in == In::gpr) return mov(to.address(0), from.gpr());
    if (from.is_immediate()) return mov(to.address(from.width()), from.bits);
    if (from.in != In::xmm) {
        const Value scratch = is_vector ? Value::of(from.type, xmm0) : Value::of(from.type, rcx);
        move(scratch, from);
        return store(to, scratch);
    }
    if (is_vector) return movups(to.address(0), from.xmm());
    from.width() == 32 ? movss(to.address(0), from.xmm()) : movsd(to.address(0), from.xmm());
}

void Assembler::move(const Value& to, const Value& from) {
    if (to.is_at(from)) return;
    if (to.in == In::memory) return store(to, from);
    const bool narrow = from.width() == 32;
    if (to.in == In::gpr) {
        const Xbyak::Reg32e reg{to.code, from.width()};
        switch (from.in) {
        case In::constant: return mov(reg, narrow ? from.immediate() : static_cast<std::uint64_t>(from.bits));
        case In::gpr: return mov(reg, from.gpr());
        case In::xmm: return narrow ? movd(reg.cvt32(), from.xmm()) : movq(reg.cvt64(), from.xmm());
        case In::memory: return mov(reg, from.address(0));
        }
    }
    switch (from.in) {
    case In::constant: move(Value::of(from.type, rcx), from); return movq(to.xmm(), rcx);
    case In::gpr: return movq(to.xmm(), from.gpr64());
    case In::xmm: return movaps(to.xmm(), from.xmm());
    case In::memory:
        if (from.type == ValueType::v128) return movups(to.xmm(), from.address(0));
        return narrow ? movss(to.xmm(), from.address(0)) : movsd(to.xmm(), from.address(0));
    }
}

void Assembler::fill(const Xbyak::Xmm& to, std::uint64_t low, std::uint64_t high) {
    if ((low | high) == 0) return pxor(to, to);
    if (~(low & high) == 0) return pcmpeqd(to, to);
    mov(rax, low);
    movq(to, rax);
    if (low == high) return punpcklqdq(to, to);
    mov(rax, high);
    pinsrq(to, rax, 1);
}

}  // namespace oribi::baseline
