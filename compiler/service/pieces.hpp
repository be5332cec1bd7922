#pragma once

#include "compiler/service/code_options.hpp"
#include "compiler/service/image.hpp"

#include <functional>

// A large module is compiled in pieces, side by side, and their images are joined.
namespace oribi::service {

struct Piece {
    FunctionRange range;
    std::uint64_t weight = 0;  ///< About how many bytes of function bodies it takes as long to compile as.
};

/// Cuts a module into at least one piece, in order and each of about the weight `target`. Only the sizes decide, so an
/// image never depends on how many workers made it.
[[nodiscard]] std::vector<Piece> split(std::span<const std::uint32_t> body_sizes,
                                       std::uint64_t target = usual_piece_bytes);

/// Throws `FormatError` unless every table of the image is in order and stays inside its code.
void check(const Image& image);

/// Points each of a checked image's calls at the offset that `offset_of` gives for its function, and clears `calls`.
/// `offset_of` may append to the image's code.
void resolve_calls(Image& image, const std::function<std::uint32_t(std::uint32_t function)>& offset_of);

/// Joins checked images and resolves their calls. Throws `FormatError` if a function is missing or defined twice.
[[nodiscard]] Image link(std::span<const Image> pieces);

}  // namespace oribi::service
