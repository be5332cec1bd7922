#pragma once

#include <oribi/rules.hpp>

#include <cstring>
#include <type_traits>

namespace oribi::wasm {

/// Reads the binary format's primitives. Errors name the offset within the whole module.
class Reader {
public:
    explicit Reader(Bytes module) noexcept : Reader{module, module.data()} {}
    Reader(Bytes part, const std::byte* module_start) noexcept
        : start_{module_start}, at_{part.data()}, end_{part.data() + part.size()} {}

    [[nodiscard]] bool done() const noexcept { return at_ == end_; }
    [[nodiscard]] std::size_t remaining() const noexcept { return static_cast<std::size_t>(end_ - at_); }
    [[nodiscard]] std::size_t offset() const noexcept { return static_cast<std::size_t>(at_ - start_); }

    [[nodiscard]] std::uint8_t peek() const {
        if (done()) [[unlikely]]
            malformed("unexpected end");
        return static_cast<std::uint8_t>(*at_);
    }

    std::uint8_t byte() {
        const std::uint8_t value = peek();
        ++at_;
        return value;
    }

    Bytes bytes(std::size_t count) {
        if (count > remaining()) malformed("unexpected end: a length reaches past what holds it");
        at_ += count;
        return {at_ - count, count};
    }

    Bytes rest() { return bytes(remaining()); }

    [[gnu::always_inline]] std::uint32_t u32() {
        return peek() < 0x80 ? byte() : static_cast<std::uint32_t>(leb(32, false));
    }
    std::uint64_t u64() { return peek() < 0x80 ? byte() : leb(64, false); }
    std::int64_t signed_leb(unsigned bits) {
        if (peek() < 0x80) return (byte() ^ 0x40) - 0x40;
        return static_cast<std::int64_t>(leb(bits, true));
    }

    /// The length of a vector. Every element takes a byte or more, so it is safe to allocate for.
    std::uint32_t count() {
        const std::uint32_t value = u32();
        if (value > remaining()) malformed("unexpected end: more elements than bytes");
        return value;
    }

    /// The index of one of `count` things of a `kind`.
    std::uint32_t index(std::size_t count, std::string_view kind) {
        const std::uint32_t value = u32();
        if (value >= count) [[unlikely]]
            unknown(kind, value);
        return value;
    }

    /// Whether a global or a field is mutable.
    bool mutability() {
        const std::uint8_t code = byte();
        if (code > 1) malformed("unknown mutability");
        return code == 1;
    }

    /// A length, and a reader of that many bytes.
    Reader sized() { return {bytes(u32()), start_}; }

    /// A length and that much valid UTF-8.
    std::string_view name();

    [[noreturn]] void malformed(std::string_view cause) const;
    [[noreturn]] void invalid(std::string_view cause) const;
    [[noreturn]] void refuse(std::string_view cause) const;

private:
    std::uint64_t leb(unsigned bits, bool is_signed);
    [[noreturn]] void unknown(std::string_view kind, std::uint32_t index) const;

    const std::byte* start_;
    const std::byte* at_;
    const std::byte* end_;
};

}  // namespace oribi::wasm
