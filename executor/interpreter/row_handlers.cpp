// A handler for each row of the instruction table that computes or accesses memory.
#include "compiler/wasm/op_table.hpp"
#include "executor/interpreter/handler.hpp"
#include "executor/interpreter/scalars.hpp"

#include <tuple>

namespace oribi::interpreter {
namespace {

using wasm::Op;
using wasm::Shape;

using Unsigned = std::tuple<std::uint8_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, float, double>;
using Signed = std::tuple<std::int8_t, std::int8_t, std::int16_t, std::int32_t, std::int64_t, float, double>;

template <Shape shape, bool is_signed = false>
using Lane = std::tuple_element_t<static_cast<std::size_t>(wasm::lane_of(shape)),
                                  std::conditional_t<is_signed, Signed, Unsigned>>;

template <class T>
using Vector = std::array<T, 16 / sizeof(T)>;

constexpr bool is_comparison(Op op) { return op >= Op::eqz && op <= Op::ge; }

/// A row's facts as template arguments.
template <std::size_t index>
struct Row {
    static constexpr wasm::OpInfo info = wasm::op_table[index];
    static constexpr Op op = info.op;
    using In = Lane<info.params[0], info.is_signed()>;
    using Out = Lane<info.result, info.is_signed()>;
    using Stored =
        std::conditional_t<wasm::is_vector(info.stored), Vector<std::uint8_t>, Lane<info.stored, info.is_signed()>>;
};

template <class R, bool constant>
auto second_operand(const Step* step, const std::byte* frame) {
    if constexpr (constant)
        return read<typename R::In>(reinterpret_cast<const std::byte*>(&step->immediate));
    else
        return read<typename R::In>(frame + (R::info.arity() == 1 ? step->a : step->b));
}

template <class R, bool constant>
ORIBI_HANDLER(scalar) {
    using In = typename R::In;
    using Out = typename R::Out;
    const auto a = read<In>(frame + step->a);
    const In b = second_operand<R, constant>(step, frame);
    if constexpr (std::integral<In> && (R::op == Op::div || R::op == Op::rem)) {
        if (b == 0) return trap(machine, TrapKind::division_by_zero);
        if (R::op == Op::div && std::signed_integral<In> && a == std::numeric_limits<In>::min() && b == In(-1))
            return trap(machine, TrapKind::division_overflow);
    }
    if constexpr (R::op == Op::to_int) {
        if (!truncates_to<Out>(a, machine.traits.checks_bound_before_truncating))
            return trap(machine, TrapKind::invalid_conversion);
    }

    if constexpr (is_comparison(R::op))
        write(frame + step->out, holds<R::op>(a, b));
    else if constexpr (R::op == Op::extend_low_bits)
        write(frame + step->out, Out{static_cast<typename R::Stored>(a)});
    else
        write(frame + step->out, apply<R::op, Out>(a, b, machine.traits.keeps_signalling_nans));
    ORIBI_CONTINUE_AT(step + 1);
}

template <class R, bool constant, bool on_false>
ORIBI_HANDLER(branch) {
    if (holds<R::op>(read<typename R::In>(frame + step->a), second_operand<R, constant>(step, frame)) != on_false) {
        ORIBI_JUMP(step);
    }
    ORIBI_CONTINUE_AT(step + 1);
}

/// An instruction that makes a scalar of a vector.
template <class R>
auto reduce(const Vector<typename R::In>& a, std::size_t lane) {
    if constexpr (R::op == Op::extract_lane) {
        return static_cast<typename R::Out>(a[lane]);
    } else if constexpr (R::op == Op::bitmask) {
        std::uint32_t mask = 0;
        for (std::size_t i = 0; i < a.size(); ++i)
            mask |= static_cast<std::uint32_t>(a[i] >> (8 * sizeof a[i] - 1)) << i;
        return mask;
    } else {
        const auto zeros = static_cast<std::size_t>(std::ranges::count(a, 0));
        return R::op == Op::all_true ? zeros == 0 : zeros != a.size();
    }
}

/// Lane `i` of the result of an instruction that makes a vector.
template <class R>
typename R::Out lane(std::size_t i, const Step* step, const std::byte* frame) {
    using In = typename R::In;
    using Out = typename R::Out;
    constexpr std::size_t lanes = 16 / sizeof(In);
    const auto of = [&](std::uint32_t operand, std::size_t which) {
        return read<In>(frame + operand + which * sizeof(In));
    };
    const std::uint32_t a = step->a, b = R::info.arity() == 1 ? step->a : step->b;
    const auto of_both = [&](std::size_t which) { return which < lanes ? of(a, which) : of(b, which - lanes); };

    if constexpr (R::op == Op::splat) {
        return of(a, 0);
    } else if constexpr (R::op == Op::replace_lane) {
        return i == step->immediate ? of(b, 0) : of(a, i);
    } else if constexpr (R::op == Op::shuffle) {
        return of_both(of(step->c, i));
    } else if constexpr (R::op == Op::swizzle) {
        return of(b, i) < lanes ? of(a, of(b, i)) : 0;
    } else if constexpr (R::op == Op::bitselect) {
        return (of(a, i) & of(step->c, i)) | (of(b, i) & ~of(step->c, i));
    } else if constexpr (R::op == Op::narrow) {
        return saturated<Out>(static_cast<std::make_signed_t<In>>(of_both(i)));
    } else if constexpr (R::op == Op::extadd_pairwise) {
        return of(a, 2 * i) + of(a, 2 * i + 1);
    } else if constexpr (R::op == Op::dot) {
        return static_cast<Out>(std::int64_t{of(a, 2 * i) * of(b, 2 * i)} + of(a, 2 * i + 1) * of(b, 2 * i + 1));
    } else if constexpr (R::op == Op::dot_sat || R::op == Op::dot_add) {
        const auto pair = [&](std::size_t at) {
            return saturated<std::int16_t>(of(a, 2 * at) * of(b, 2 * at) + of(a, 2 * at + 1) * of(b, 2 * at + 1));
        };
        if constexpr (R::op == Op::dot_sat)
            return pair(i);
        else
            return static_cast<Out>(std::int64_t{read<Out>(frame + step->c + i * sizeof(Out))} + pair(2 * i) +
                                    pair(2 * i + 1));
    } else if constexpr (R::op == Op::madd || R::op == Op::nmadd) {
        const In first = R::op == Op::madd ? of(a, i) : apply<Op::neg, Out>(of(a, i), of(a, i), false);
        return apply<Op::add, Out>(apply<Op::mul, Out>(first, of(b, i), false), of(step->c, i), false);
    } else if constexpr (is_comparison(R::op)) {
        return holds<R::op>(of(a, i), of(b, i)) ? static_cast<Out>(-1) : 0;
    } else if constexpr (R::op == Op::shl || R::op == Op::shr) {
        return apply<R::op, Out>(of(a, i), static_cast<In>(read<std::uint32_t>(frame + b)), false);
    } else {
        constexpr std::size_t first = R::info.takes_high_half() ? lanes / 2 : 0;
        return i < lanes ? apply<R::op, Out>(of(a, first + i), of(b, first + i), false) : 0;
    }
}

template <class R>
ORIBI_HANDLER(vector) {
    if constexpr (wasm::is_vector(R::info.result)) {
        Vector<typename R::Out> result;
        for (std::size_t i = 0; i < result.size(); ++i) result[i] = lane<R>(i, step, frame);
        write(frame + step->out, result);
    } else {
        write(frame + step->out, reduce<R>(read<Vector<typename R::In>>(frame + step->a), step->immediate));
    }
    ORIBI_CONTINUE_AT(step + 1);
}

template <class R>
auto loaded(const std::byte* from, std::size_t lane, const Step* step, const std::byte* frame) {
    using Out = typename R::Out;
    const auto stored = read<typename R::Stored>(from);
    if constexpr (R::op == Op::load && wasm::is_vector(R::info.result)) {
        return stored;
    } else if constexpr (R::op == Op::load) {
        return static_cast<Out>(stored);
    } else {
        Vector<Out> result{};
        if constexpr (R::op == Op::load_extend) {
            constexpr auto narrower = static_cast<Shape>(static_cast<int>(R::info.result) - 1);
            using Half = Lane<narrower, R::info.is_signed()>;
            std::ranges::copy(std::bit_cast<std::array<Half, 8 / sizeof(Half)>>(stored), result.begin());
        } else if constexpr (R::op == Op::load_splat) {
            result.fill(stored);
        } else {
            if constexpr (R::op == Op::load_lane) result = read<Vector<Out>>(frame + step->b);
            result[lane] = stored;
        }
        return result;
    }
}

/// What an instruction stores in place of the value that it has loaded.
template <class R, class T = typename R::Stored>
T modified(T before, const std::byte* operands) {
    const auto operand = read<T>(operands);
    // clang-format off
    if constexpr (R::op == Op::atomic_add) return apply<Op::add, T>(before, operand, false);
    else if constexpr (R::op == Op::atomic_sub) return apply<Op::sub, T>(before, operand, false);
    else if constexpr (R::op == Op::atomic_and) return before & operand;
    else if constexpr (R::op == Op::atomic_or) return before | operand;
    else if constexpr (R::op == Op::atomic_xor) return before ^ operand;
    else if constexpr (R::op == Op::exchange) return operand;
    else return before == operand ? read<T>(operands + sizeof(Slot)) : before;
    // clang-format on
}

template <class R>
constexpr bool is_misaligned(std::uint64_t address) {
    return R::info.is_atomic() && address % sizeof(typename R::Stored) != 0;
}

/// The address is in bounds.
template <class R>
[[gnu::always_inline]] inline void transfer(const MemoryView& memory, std::uint64_t address, std::size_t lane,
                                            const Step* step, std::byte* frame) {
    constexpr std::size_t bytes = sizeof(typename R::Stored);
    if constexpr (R::info.result == Shape::none) {
        // One mark is enough: a card reaches further than a store is wide.
        if (memory.cards != nullptr) memory.cards[address >> MemoryView::card_shift] = 1;
        std::memcpy(memory.base + address, frame + step->b + (R::op == Op::store ? 0 : lane * bytes), bytes);
    } else if constexpr (wasm::is_modification(R::op)) {
        const auto before = read<typename R::Stored>(memory.base + address);
        const auto after = modified<R>(before, frame + step->b);
        std::memcpy(memory.base + address, &after, bytes);
        write(frame + step->out, before);
    } else {
        write(frame + step->out, loaded<R>(memory.base + address, lane, step, frame));
    }
}

template <class R>
ORIBI_HANDLER(access) {
    const std::uint64_t address = std::uint64_t{read<std::uint32_t>(frame + step->a)} + step->c;
    if (is_misaligned<R>(address)) return trap(machine, TrapKind::unaligned_atomic);
    if (address + sizeof(typename R::Stored) > memory.size) [[unlikely]]
        return trap_out_of_bounds(machine, memory, address);
    transfer<R>(memory, address, step->immediate, step, frame);
    ORIBI_CONTINUE_AT(step + 1);
}

template <class R>
ORIBI_HANDLER(far_access) {
    const std::uint32_t index = step->c / 256;
    const MemoryView& view = *machine.instance.memories[index].view;
    const std::uint64_t base = read_address(frame + step->a, machine.program.module().memories[index]);
    if (is_misaligned<R>(base + step->immediate)) return trap(machine, TrapKind::unaligned_atomic);
    // As in native code, such a trap has no address: the sum may not have one.
    if (machine.program.module().memories[index].is_64() && base >= layout::address_bound(step->immediate))
        return trap(machine, TrapKind::out_of_bounds);
    const std::uint64_t address = base + step->immediate;
    if (address + sizeof(typename R::Stored) > view.size) return trap_out_of_bounds(machine, view, address);
    transfer<R>(view, address, step->c % 256, step, frame);
    ORIBI_CONTINUE_AT(step + 1);
}

template <class R>
constexpr RowHandlers handlers() {
    RowHandlers forms;
    if constexpr (wasm::is_access(R::op)) {
        forms.plain = access<R>;
        forms.far = far_access<R>;
    } else if constexpr (wasm::is_computation(R::op) &&
                         (wasm::is_vector(R::info.result) || wasm::is_vector(R::info.params[0]))) {
        forms.plain = vector<R>;
    } else if constexpr (wasm::is_computation(R::op)) {
        forms.plain = scalar<R, false>;
        if constexpr (R::info.arity() == 2) forms.with_constant = scalar<R, true>;
        if constexpr (is_comparison(R::op) && std::integral<typename R::In>)
            forms.branch = {
                {{branch<R, false, false>, branch<R, false, true>}, {branch<R, true, false>, branch<R, true, true>}}};
    }
    return forms;
}

constexpr auto all_handlers = []<std::size_t... index>(std::index_sequence<index...>) {
    return std::array<RowHandlers, sizeof...(index)>{handlers<Row<index>>()...};
}(std::make_index_sequence<std::size(wasm::op_table)>{});

}  // namespace

const RowHandlers& handlers_of(const wasm::OpInfo& row) noexcept { return all_handlers[&row - wasm::op_table]; }

}  // namespace oribi::interpreter
