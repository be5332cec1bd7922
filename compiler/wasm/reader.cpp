#include "compiler/wasm/reader.hpp"

#include <boost/nowide/utf/utf.hpp>

namespace oribi::wasm {
namespace {

bool is_utf8(std::string_view text) {
    namespace utf = boost::nowide::utf;
    for (auto next = text.begin(); next != text.end();)
        if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end()))) return false;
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
    const Bytes raw = bytes(u32());
    const std::string_view text{reinterpret_cast<const char*>(raw.data()), raw.size()};
    if (!is_utf8(text)) malformed("a name is not UTF-8");
    return text;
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
