#include "executor/antelope/binding.hpp"

#include <charconv>
#include <limits>

namespace oribi::antelope {
namespace {

/// Formats only if someone reads the console.
void print(Host& host, const auto& format) {
    std::string* const console = host.delivery->console;
    if (console == nullptr) return;
    *console += format();
    require(console->size() <= host.delivery->console_limit, ErrorCode::resource_exhausted_exception,
            "the transaction prints too much");
}

std::string decimal(Uint128 magnitude, bool negative = false) {
    std::string text;
    for (; text.empty() || magnitude != 0; magnitude /= 10) text += static_cast<char>('0' + magnitude % 10);
    if (negative) text += '-';
    return {text.rbegin(), text.rend()};
}

/// As `%e` in the C locale, with as many decimals as the type is sure to hold.
template <class Float>
std::string scientific(Float number) {
    constexpr int decimals = std::numeric_limits<Float>::digits10;
    std::array<char, decimals + sizeof "-1.e-4951"> text{};
    char* const first = text.data();
    return {first, std::to_chars(first, first + text.size(), number, std::chars_format::scientific, decimals).ptr};
}

template <auto format>
void print_bytes(Host& host, Caller& caller, Bytes bytes) {
    if (host.delivery->console == nullptr) return;
    in_steps(caller, bytes.size(), [&](std::size_t offset, std::size_t size) {
        print(host, [&] { return format(bytes.subspan(offset, size)); });
    });
}

void prints(Host& host, Caller& caller, CString string) {
    print_bytes<as_text>(host, caller, std::as_bytes(std::span{string.text}));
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

template <class Float>
void print_float(Host& host, Float number) {
    print(host, [&] { return scientific(number); });
}

// A node on x86-64 first rounds the number to the 80 bits of the x87.
void printqf(Host& host, Pointer<const __float128> number) {
    static_assert(std::numeric_limits<long double>::digits == 64);
    print(host, [&] { return scientific(static_cast<long double>(number.load())); });
}

constexpr HostRow console_rows[] = {
    row<prints>("prints"),
    row<print_bytes<as_text>>("prints_l"),
    row<print_bytes<to_hex>>("printhex"),
    row<printn>("printn"),
    row<printi>("printi"),
    row<printui>("printui"),
    row<printi128>("printi128"),
    row<printui128>("printui128"),
    row<print_float<float>>("printsf"),
    row<print_float<double>>("printdf"),
    row<printqf>("printqf"),
};

}  // namespace

std::span<const HostRow> console_functions() { return console_rows; }

}  // namespace oribi::antelope
