#include "executor/antelope/binding.hpp"

namespace oribi::antelope {
namespace {

using Address = std::uint32_t;

/// These functions return their destination, so its first byte must exist even if nothing is written.
std::byte* destination(Caller& caller, Address address, std::uint32_t length) {
    return caller.write(address, std::max(length, 1U)).data();
}

Address copy(Caller& caller, Address to, Address from, std::uint32_t length) {
    std::byte* out = destination(caller, to, length);
    const Bytes source = caller.read(from, length);
    require(std::max(to, from) - std::min(to, from) >= length, ErrorCode::overlapping_memory_error,
            "the ranges given to memcpy overlap");
    std::memcpy(out, source.data(), length);
    return to;
}

Address move(Caller& caller, Address to, Address from, std::uint32_t length) {
    std::byte* out = destination(caller, to, length);
    std::memmove(out, caller.read(from, length).data(), length);
    return to;
}

Address fill(Caller& caller, Address to, std::int32_t value, std::uint32_t length) {
    std::memset(destination(caller, to, length), value, length);
    return to;
}

std::int32_t compare(Caller& caller, Address left, Address right, std::uint32_t length) {
    const Bytes a = caller.read(left, length);
    const int order = std::memcmp(a.data(), caller.read(right, length).data(), length);
    return order < 0 ? -1 : static_cast<std::int32_t>(order > 0);
}

constexpr HostRow rows[] = {
    row<copy>("memcpy", Builtin::memcpy),
    row<move>("memmove", Builtin::memmove),
    row<fill>("memset", Builtin::memset),
    row<compare>("memcmp"),
};

}  // namespace

std::span<const HostRow> memory_functions() { return rows; }

}  // namespace oribi::antelope
