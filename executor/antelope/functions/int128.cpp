#include "executor/antelope/binding.hpp"

namespace oribi::antelope {
namespace {

using Out = Pointer<Uint128>;

void shift_left(Out out, Uint128 value, std::uint32_t count) { out.store(count < 128 ? value << count : 0); }
void shift_right(Out out, Uint128 value, std::uint32_t count) { out.store(count < 128 ? value >> count : 0); }

// Unlike the other shifts this one wraps its count, as the nodes' x86-64 build happens to.
void shift_right_signed(Out out, Uint128 value, std::uint32_t count) {
    out.store(static_cast<Uint128>(static_cast<Int128>(value) >> count % 128));
}

void multiply(Out out, Uint128 a, Uint128 b) { out.store(a * b); }

Uint128 divisor(Uint128 value) {
    require(value != 0, ErrorCode::arithmetic_exception, "128-bit division by zero");
    return value;
}

void divide(Out out, Uint128 a, Uint128 b) { out.store(a / divisor(b)); }
void remainder(Out out, Uint128 a, Uint128 b) { out.store(a % divisor(b)); }

// Signed division goes through magnitudes, so that the most negative number divided by -1 wraps.
bool negative(Uint128 value) { return static_cast<Int128>(value) < 0; }
Uint128 negate_if(bool condition, Uint128 value) { return condition ? -value : value; }
Uint128 magnitude(Uint128 value) { return negate_if(negative(value), value); }

void divide_signed(Out out, Uint128 a, Uint128 b) {
    out.store(negate_if(negative(a) != negative(b), magnitude(a) / divisor(magnitude(b))));
}

void remainder_signed(Out out, Uint128 a, Uint128 b) {
    out.store(negate_if(negative(a), magnitude(a) % divisor(magnitude(b))));
}

constexpr HostRow int128_rows[] = {
    row<shift_left>("__ashlti3", Builtin::ashlti3),
    row<shift_left>("__lshlti3", Builtin::ashlti3),
    row<shift_right>("__lshrti3", Builtin::lshrti3),
    row<shift_right_signed>("__ashrti3", Builtin::ashrti3),
    row<multiply>("__multi3", Builtin::multi3),
    row<divide>("__udivti3"),
    row<remainder>("__umodti3"),
    row<divide_signed>("__divti3"),
    row<remainder_signed>("__modti3"),
};

}  // namespace

std::span<const HostRow> int128_functions() { return int128_rows; }

}  // namespace oribi::antelope
