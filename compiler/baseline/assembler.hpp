#pragma once

#include "compiler/baseline/compiler.hpp"

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <deque>
#include <utility>

namespace oribi::baseline {

// The registers and the address forms that baseline code names.
using Xbyak::util::al, Xbyak::util::cl, Xbyak::util::dl;
using Xbyak::util::eax, Xbyak::util::ecx, Xbyak::util::edx, Xbyak::util::esi, Xbyak::util::edi;
using Xbyak::util::ptr, Xbyak::util::byte, Xbyak::util::dword, Xbyak::util::qword;
using Xbyak::util::r8, Xbyak::util::r9, Xbyak::util::r10, Xbyak::util::r11, Xbyak::util::r12, Xbyak::util::r14,
    Xbyak::util::r15;
using Xbyak::util::rax, Xbyak::util::rbx, Xbyak::util::rcx, Xbyak::util::rdx, Xbyak::util::rsi, Xbyak::util::rdi,
    Xbyak::util::rbp, Xbyak::util::rsp, Xbyak::util::rip;
using Xbyak::util::xmm0, Xbyak::util::xmm1, Xbyak::util::xmm2;

/// Each has its number in the encoding.
// clang-format off
enum class Condition : std::uint8_t {
    overflow, no_overflow, below, above_or_equal, equal, not_equal, below_or_equal, above,
    negative, not_negative, unordered, ordered, less, greater_or_equal, less_or_equal, greater,
};
// clang-format on

[[nodiscard]] constexpr Condition operator!(Condition condition) {
    return static_cast<Condition>(static_cast<int>(condition) ^ 1);
}

/// Xbyak's labels live in hash tables. The jumps that wait for one of these are chained through their own bytes.
struct Label {
    std::int32_t position = -1;
    std::int32_t last_use = -1;

    [[nodiscard]] bool is_awaited() const noexcept { return last_use >= 0; }
};

/// A value, and where it is. An `i32` in a register has zeros above it, and a reference is an `i64`.
struct Value {
    enum class In : std::uint8_t { constant, gpr, xmm, memory };
    static constexpr std::uint32_t no_local = ~std::uint32_t{0};

    ValueType type{};
    In in = In::constant;
    std::uint8_t code = 0;           ///< The number of its register, or of its address's base.
    std::uint32_t local = no_local;  ///< The local that lives in this place, if any.
    std::int64_t bits = 0;           ///< The constant, sign-extended, or the displacement.

    [[nodiscard]] static Value constant(ValueType type, std::int64_t bits) {
        return {type, In::constant, 0, no_local, bits};
    }
    [[nodiscard]] static Value literal(ValueType type, std::uint64_t bits) {
        return constant(type,
                        Value{type}.width() == 32 ? static_cast<std::int32_t>(bits) : static_cast<std::int64_t>(bits));
    }
    [[nodiscard]] static Value of(ValueType type, const Xbyak::Reg& reg) {
        return {type, reg.isXMM() ? In::xmm : In::gpr, static_cast<std::uint8_t>(reg.getIdx())};
    }
    [[nodiscard]] static Value at(ValueType type, const Xbyak::Reg64& base, std::int64_t displacement) {
        return {type, In::memory, static_cast<std::uint8_t>(base.getIdx()), no_local, displacement};
    }

    [[nodiscard]] bool is_integer() const noexcept { return type == ValueType::i32 || type == ValueType::i64; }
    [[nodiscard]] int width() const noexcept { return type == ValueType::i32 || type == ValueType::f32 ? 32 : 64; }
    [[nodiscard]] bool is_immediate() const noexcept {
        return in == In::constant && bits == static_cast<std::int32_t>(bits);
    }
    [[nodiscard]] bool is_register() const noexcept { return in == In::gpr || in == In::xmm; }
    [[nodiscard]] bool is_at(const Value& other) const noexcept {
        return in == other.in && code == other.code && bits == other.bits;
    }

    [[nodiscard]] std::uint32_t immediate() const noexcept { return static_cast<std::uint32_t>(bits); }
    [[nodiscard]] Xbyak::Reg32e gpr() const { return Xbyak::Reg32e{code, width()}; }
    [[nodiscard]] Xbyak::Reg64 gpr64() const { return Xbyak::Reg64{code}; }
    [[nodiscard]] Xbyak::Xmm xmm() const { return Xbyak::Xmm{code}; }
    [[nodiscard]] Xbyak::Address address(std::uint32_t size) const {
        return {size, false, Xbyak::RegExp{gpr64()} + bits};
    }

    /// Calls `use` with it as a register or an address. It is no constant.
    void as_operand(auto use) const {
        if (in == In::memory) return use(address(width()));
        in == In::gpr ? use(gpr()) : use(xmm());
    }
};

[[nodiscard]] constexpr ValueType held_as(ValueType type) { return wasm::is_reference(type) ? ValueType::i64 : type; }

/// Guest code keeps its instance here.
inline constexpr Xbyak::Reg64 instance{Xbyak::Operand::R13};

/// Plain memory: the code is copied before it runs.
struct HeapAllocator : Xbyak::Allocator {
    std::uint8_t* alloc(std::size_t size) override { return new std::uint8_t[size]; }
    void free(std::uint8_t* bytes) override { delete[] bytes; }
    [[nodiscard]] bool useProtect() const override { return false; }
};

/// Writes one routine at a time. `rax`, `rcx`, `rdx` and `xmm0` to `xmm2` are scratch: no value stays in them from one
/// WebAssembly instruction to the next.
class Assembler : private HeapAllocator, public Xbyak::CodeGenerator {
public:
    /// The buffer starts with so many bytes, and grows if it must.
    explicit Assembler(std::size_t room) : CodeGenerator{room, Xbyak::AutoGrow, this} {}

    [[nodiscard]] std::size_t room() const noexcept { return maxSize_; }

    /// Starts a routine whose frame has at least this size, and leaves the stack aligned for calls.
    void open_frame(std::size_t frame_bytes);
    /// The routine's one return. What follows it is out of line.
    void close_frame();
    /// In place of that, a jump.
    void close_frame_and_jump(const Xbyak::Reg64& target);
    /// Besides that, the routine's one tail call, through the target in `rax`.
    void close_frame_for_tail_call();
    /// Adds the code of the traps, and the table of landings.
    [[nodiscard]] Routine finish(layout::SavedRegisters saved = {}, std::span<const Frame::Landing> landings = {});

    [[nodiscard]] std::int32_t position() const noexcept { return static_cast<std::int32_t>(size_); }

    /// Where the arguments that came on the stack start.
    [[nodiscard]] std::int64_t incoming() const noexcept { return frame_.bytes + sizeof(void*); }

    void bind(Label& label);
    void jump(Label& label);
    void jump_if(Condition condition, Label& label);
    /// Four bytes: how far the label is from their end.
    void distance_to(Label& label);
    void point_at(const Xbyak::Reg64& to, Label& label) {
        lea(to, ptr[rip + 0]);
        size_ -= 4;
        distance_to(label);
    }

    /// The code from here on is that of the instruction at a site, and has traps of its own.
    void start_site(std::uint32_t site) { sites_.push_back({static_cast<std::uint32_t>(position()), site}); }
    [[nodiscard]] Label& trap(TrapKind kind) { return unwind(static_cast<std::uint32_t>(kind)); }
    /// Unwinds for whatever has stopped the run.
    [[nodiscard]] Label& stopped() { return unwind(0); }
    /// Calls the runtime or a host function, after the probe that `layout::host_stack_bytes` describes.
    void call_host(const Xbyak::Operand& function) {
        cmp(byte[rsp - layout::host_stack_bytes], 0);
        call(function);
    }
    /// Both change `rcx`.
    void jump_if_stopped(Label& label);
    void check_stop() { jump_if_stopped(stopped()); }

    void set_if(Condition condition, const Xbyak::Reg8& to);
    void move_if(Condition condition, const Xbyak::Reg& to, const Xbyak::Operand& from);

    /// Leaves the flags alone. It may pass the value through `rcx` or `xmm0`.
    void move(const Value& to, const Value& from);
    /// Both change `rax`.
    void fill(const Xbyak::Xmm& to, std::uint64_t low, std::uint64_t high);
    void fill(const Xbyak::Xmm& to, std::uint64_t both) { fill(to, both, both); }

    /// An address in linear memory. This writes the GS prefix, so the instruction must come next.
    [[nodiscard]] Xbyak::Address guest(const Xbyak::RegExp& address, std::uint32_t bits = 0) {
        putSeg(gs);
        return {bits, false, address};
    }

    void point(const Xbyak::Reg64& to, auto* pointer) { mov(to, reinterpret_cast<std::uintptr_t>(pointer)); }

private:
    [[nodiscard]] bool is_near(const Label& label) const noexcept {
        return label.position >= 0 && position() - label.position <= 126;
    }
    void store(const Value& to, const Value& from);

    /// A call of `Runtime::unwind`, which comes after the routine's other code.
    struct Unwind {
        std::uint32_t reason;
        std::uint32_t site;
        Label label;
    };
    [[nodiscard]] Label& unwind(std::uint32_t reason);

    std::deque<Unwind> unwinds_;
    std::vector<Routine::Site> sites_;
    Frame frame_{};
};

}  // namespace oribi::baseline
