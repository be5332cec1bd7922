#include "compiler/service/pieces.hpp"

#include "compiler/service/wire.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>

namespace oribi::service {
namespace {

// Calls have 32-bit displacements.
constexpr std::size_t max_code_size = std::numeric_limits<std::int32_t>::max();

constexpr std::byte int3{0xcc};

/// Even an empty function passes through the whole pipeline.
std::uint64_t weight_of(std::uint32_t body_size) { return std::uint64_t{body_size} + 32; }

template <class Row>
void check_rows(const Image& image, const std::vector<Row>& rows, const char* table, auto size_of) {
    if (!std::ranges::is_sorted(rows, {}, &Row::offset))
        throw FormatError{std::string{"the image's "} + table + " are out of order"};
    for (const Row& row : rows)
        if (std::uint64_t{row.offset} + size_of(row) > image.code.size())
            throw FormatError{std::string{"the image's "} + table + " reach past its code"};
}

template <class Row>
void append_rows(std::vector<Row>& rows, const std::vector<Row>& more, std::uint32_t base) {
    for (Row row : more) {
        row.offset += base;
        rows.push_back(row);
    }
}

void append(Image& image, const Image& piece) {
    const std::size_t base = (image.code.size() + Image::alignment - 1) / Image::alignment * Image::alignment;
    if (base + piece.code.size() > max_code_size) throw FormatError{"the image is larger than 2 GiB"};
    image.code.resize(base, int3);
    image.code.insert(image.code.end(), piece.code.begin(), piece.code.end());
    append_rows(image.symbols, piece.symbols, base);
    append_rows(image.calls, piece.calls, base);
    append_rows(image.frames, piece.frames, base);
    append_rows(image.inlined, piece.inlined, base);
    append_rows(image.sites, piece.sites, base);
    append_rows(image.saves, piece.saves, base);
    append_rows(image.handlers, piece.handlers, base);
    image.slow_functions += piece.slow_functions;
}

}  // namespace

std::vector<Piece> split(std::span<const std::uint32_t> body_sizes, std::uint64_t target) {
    std::uint64_t left = 0;
    for (const std::uint32_t size : body_sizes) left += weight_of(size);

    std::vector<Piece> pieces;
    std::uint32_t next = 0;
    do {
        // Sharing out what is left each time keeps one huge function from unbalancing the rest.
        const std::uint64_t share = left / std::max<std::uint64_t>(1, (left + target / 2) / target);
        Piece piece{.range = {.first = next}};
        while (next < body_sizes.size() &&
               (piece.weight == 0 || piece.weight + weight_of(body_sizes[next]) / 2 <= share))
            piece.weight += weight_of(body_sizes[next++]);
        piece.range.end = next;
        left -= piece.weight;
        pieces.push_back(piece);
    } while (next < body_sizes.size());
    return pieces;
}

void check(const Image& image) {
    check_rows(image, image.symbols, "symbols", [](const auto& symbol) { return symbol.size; });
    check_rows(image, image.calls, "calls", [](const auto& /*call*/) { return sizeof(std::uint32_t); });
    check_rows(image, image.frames, "frames", [](const auto& /*frame*/) { return 0U; });
    check_rows(image, image.inlined, "inlined ranges", [](const auto& inlined) { return inlined.size; });
    check_rows(image, image.sites, "sites", [](const auto& /*site*/) { return 0U; });
    check_rows(image, image.saves, "saved registers", [](const auto& /*saves*/) { return 0U; });
    check_rows(image, image.handlers, "handlers", [](const auto& handler) { return handler.size; });
    for (const Image::Handler& handler : image.handlers)
        if (std::uint64_t{handler.offset} + handler.landing >= image.code.size())
            throw FormatError{"the image has a landing outside its code"};
    for (const Image::Symbol& symbol : image.symbols)
        if (symbol.kind > Image::SymbolKind::helper) throw FormatError{"the image has an unknown kind of symbol"};
}

void resolve_calls(Image& image, const std::function<std::uint32_t(std::uint32_t)>& offset_of) {
    for (const Image::Call& call : std::exchange(image.calls, {})) {
        const std::uint32_t displacement = offset_of(call.function) + call.addend - call.offset;
        std::memcpy(&image.code[call.offset], &displacement, sizeof displacement);
    }
}

Image link(std::span<const Image> pieces) {
    Image image;
    for (const Image& piece : pieces) append(image, piece);

    std::unordered_map<std::uint32_t, std::uint32_t> offsets;
    for (const Image::Symbol& symbol : image.symbols)
        if (symbol.kind == Image::SymbolKind::function && !offsets.emplace(symbol.index, symbol.offset).second)
            throw FormatError{"function " + std::to_string(symbol.index) + " is defined twice"};
    resolve_calls(image, [&](std::uint32_t function) {
        const auto found = offsets.find(function);
        if (found == offsets.end())
            throw FormatError{"function " + std::to_string(function) + " is called but not defined"};
        return found->second;
    });
    return image;
}

}  // namespace oribi::service
