#include "executor/antelope/binding.hpp"

namespace oribi::antelope {
namespace {

/// Formats only if someone reads the console.
void print(Host& host, const auto& format) {
    if (std::string* console = host.delivery->console) *console += format();
}

std::string decimal(Uint128 magnitude, bool negative = false) {
    std::string text;
    for (; text.empty() || magnitude != 0; magnitude /= 10) text += static_cast<char>('0' + magnitude % 10);
    if (negative) text += '-';
    return {text.rbegin(), text.rend()};
}

void prints(Host& host, CString string) {
    print(host, [&] { return string.text; });
}
void prints_l(Host& host, Bytes text) {
    print(host, [&] { return as_text(text); });
}
void printhex(Host& host, Bytes bytes) {
    print(host, [&] { return to_hex(bytes); });
}
void printn(Host& host, Name name) {
    print(host, [&] { return to_string(name); });
}
void printi(Host& host, std::int64_t number) {
    print(host, [&] { return std::to_string(number); });
}
void printui(Host& host, std::uint64_t number) {
    print(host, [&] { return std::to_string(number); });
}
void printui128(Host& host, Pointer<const Uint128> number) {
    print(host, [&] { return decimal(number.load()); });
}

void printi128(Host& host, Pointer<const Uint128> number) {
    const Uint128 bits = number.load();
    print(host, [&] { return static_cast<Int128>(bits) < 0 ? decimal(-bits, true) : decimal(bits); });
}

constexpr HostRow rows[] = {
    row<prints>("prints"), row<prints_l>("prints_l"), row<printhex>("printhex"),   row<printn>("printn"),
    row<printi>("printi"), row<printui>("printui"),   row<printi128>("printi128"), row<printui128>("printui128"),
};

}  // namespace

std::span<const HostRow> console_functions() { return rows; }

}  // namespace oribi::antelope
