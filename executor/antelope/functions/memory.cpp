#include "executor/antelope/binding.hpp"

namespace oribi::antelope {
namespace {

using Address = std::uint32_t;

/// These functions return their destination, so its first byte must exist even if nothing is written.
Buffer destination(const Caller& caller, Address address, std::uint32_t length) {
    return {caller, address, std::max(length, 1U)};
}

Address copy(Caller& caller, Address to, Address from, std::uint32_t length) {
    const Buffer target = destination(caller, to, length);
    const Bytes source = caller.read(from, length);
    require(std::max(to, from) - std::min(to, from) >= length, ErrorCode::overlapping_memory_error,
            "the ranges given to memcpy overlap");
    std::byte* const out = target.take(length).data();
    in_steps(caller, length,
             [&](std::size_t offset, std::size_t size) { std::memcpy(out + offset, source.data() + offset, size); });
    return to;
}

Address move(Caller& caller, Address to, Address from, std::uint32_t length) {
    const Buffer target = destination(caller, to, length);
    const Bytes source = caller.read(from, length);
    std::byte* const out = target.take(length).data();
    in_steps(caller, length, [&](std::size_t done, std::size_t size) {
        // Moving up starts from the end, so that no piece overwrites one that is still to be read.
        const std::size_t offset = to > from ? length - done - size : done;
        std::memmove(out + offset, source.data() + offset, size);
    });
    return to;
}

Address fill(Caller& caller, Address to, std::int32_t value, std::uint32_t length) {
    std::byte* const out = destination(caller, to, length).take(length).data();
    in_steps(caller, length, [&](std::size_t offset, std::size_t size) { std::memset(out + offset, value, size); });
    return to;
}

std::int32_t compare_bytes(Caller& caller, Address left, Address right, std::uint32_t length) {
    const Bytes a = caller.read(left, length);
    const Bytes b = caller.read(right, length);
    int order = 0;
    in_steps(caller, length, [&](std::size_t offset, std::size_t size) {
        if (order == 0) order = std::memcmp(a.data() + offset, b.data() + offset, size);
    });
    return order < 0 ? -1 : static_cast<std::int32_t>(order > 0);
}

constexpr HostRow memory_rows[] = {
    row<copy>("memcpy", Builtin::memcpy),
    row<move>("memmove", Builtin::memmove),
    row<fill>("memset", Builtin::memset),
    row<compare_bytes>("memcmp"),
};

}  // namespace

std::span<const HostRow> memory_functions() { return memory_rows; }

}  // namespace oribi::antelope
