#pragma once

// Spring's runtimes check a pointer by touching it. Here it is compared, and what may be written is marked for the
// reset.

#include <oribi/imports.hpp>

#include <algorithm>
#include <utility>

namespace oribi::spring {

template <std::size_t count>
inline constexpr auto i32s = [] {
    std::array<ValueType, count> types{};
    types.fill(ValueType::i32);
    return types;
}();

/// Spring's types take a mutable pointer even where they only read.
template <class T>
[[nodiscard]] void* elements(const Caller& caller, const Slot& address, std::uint64_t count) {
    const auto start = address.get<std::uint32_t>();
    if constexpr (std::is_const_v<T>)
        return const_cast<std::byte*>(caller.read(start, count * sizeof(T)).data());
    else
        return caller.write(start, count * sizeof(T)).data();
}

/// Its first byte must be in bounds even if the length is 0.
[[nodiscard]] inline void* destination(const Caller& caller, const Slot& address, std::uint32_t length) {
    return elements<char>(caller, address, std::max(length, 1U));
}

/// A buffer that a function fills from its start. Each of Spring's that takes a `legacy_span<char>` returns at least
/// the count of bytes that it wrote, or -1 for none. Without such a count, as after an exception, all of it is marked.
class SizedOutput {
public:
    SizedOutput(const Caller& caller, std::span<const char> buffer) noexcept
        : caller_{caller},
          address_{
              static_cast<std::uint32_t>(reinterpret_cast<const std::byte*>(buffer.data()) - caller.memory().data())},
          size_{static_cast<std::uint32_t>(buffer.size())} {}
    SizedOutput(const SizedOutput&) = delete;
    SizedOutput& operator=(const SizedOutput&) = delete;
    ~SizedOutput() { (void)caller_.write(address_, size_); }

    template <std::integral Count>
    Count wrote(Count count) noexcept {
        size_ = std::cmp_equal(count, -1) ? 0 : std::min(size_, static_cast<std::uint32_t>(count));
        return count;
    }

private:
    const Caller& caller_;
    std::uint32_t address_;
    std::uint32_t size_;
};

/// For a struct that holds one number.
template <class T, class Bits, Number Passed = Bits>
struct Wrapped {
    static constexpr std::array types{value_type_of<Passed>};
    static T take(Caller& /*caller*/, const Slot* arguments) noexcept { return T{arguments->get<Bits>()}; }
};

}  // namespace oribi::spring
