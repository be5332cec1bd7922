#include "compiler/wasm/reader.hpp"

#include <array>
#include <bit>

namespace oribi::wasm {
namespace {

bool is_utf8(Bytes text) {
    constexpr std::array<std::uint32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
    for (std::size_t at = 0; at < text.size();) {
        const auto lead = static_cast<std::uint8_t>(text[at++]);
        const auto length = static_cast<unsigned>(std::countl_one(lead));
        if (length == 0) continue;
        if (length == 1 || length > 4 || text.size() - at < length - 1) return false;
        std::uint32_t point = lead & (0x7fU >> length);
        for (unsigned i = 1; i < length; ++i) {
            const auto next = static_cast<std::uint8_t>(text[at++]);
            if (next >> 6 != 0b10) return false;
            point = point << 6 | (next & 0x3f);
        }
        if (point < smallest[length] || point > 0x10ffff || (point >= 0xd800 && point < 0xe000)) return false;
    }
    return true;
}

}  // namespace

std::uint64_t Reader::leb(unsigned bits, bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        const std::uint8_t next = byte();
        if (const unsigned left = bits - shift; left <= 7) {
            if (next >= 0x80) malformed("integer representation too long");
            // The bits beyond the width must repeat the sign.
            const unsigned kept = is_signed ? left - 1 : left;
            const unsigned excess = next >> kept;
            if (excess != 0 && !(is_signed && excess == 0x7fU >> kept)) malformed("integer too large");
        }
        value |= std::uint64_t{next & 0x7fU} << shift;
        if (next >= 0x80) continue;
        if (is_signed && (next & 0x40) != 0 && shift + 7 < 64) value |= ~std::uint64_t{0} << (shift + 7);
        return value;
    }
}

std::string_view Reader::name() {
    const Bytes text = bytes(u32());
    if (!is_utf8(text)) malformed("a name is not UTF-8");
    return {reinterpret_cast<const char*>(text.data()), text.size()};
}

void Reader::malformed(std::string_view cause) const {
    throw ModuleError{ModuleError::Stage::malformed, offset(), cause};
}
void Reader::invalid(std::string_view cause) const { throw ModuleError{ModuleError::Stage::invalid, offset(), cause}; }
void Reader::unknown(std::string_view kind, std::uint32_t index) const {
    invalid("unknown " + std::string{kind} + ' ' + std::to_string(index));
}

void Reader::refuse(std::string_view cause) const { throw ModuleError{ModuleError::Stage::refused, offset(), cause}; }

}  // namespace oribi::wasm
