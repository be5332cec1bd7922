#include "executor/core/tiers/heat.hpp"

#include <bit>

namespace oribi::core {
namespace {

// What LLVM costs, in ticks: a worker starts, decodes the whole module, and then optimises at about 15 ms a KB.
constexpr std::uint64_t ticks_to_start = 200;
constexpr std::uint64_t bytes_decoded_in_a_tick = 5000;
constexpr std::uint64_t bytes_optimised_in_a_tick = 10;

// Code is hot once it has run for this fraction of what compiling it would cost. If LLVM must share the guest's core,
// it pays to wait until the time lost in baseline code equals that cost. On a spare core, compiling costs only some
// cache and power, so it starts much sooner.
constexpr std::uint64_t busy_share = 2;
constexpr std::uint64_t spare_share = 32;

/// The cold pieces of a program gain little, so they wait this many times longer. They are compiled only so that its
/// next start finds a linked image.
constexpr std::uint64_t patience_for_the_rest = 8;

}  // namespace

Heat::Heat(const std::vector<service::Piece>& pieces, bool by_piece, bool spare_core) : pieces_(pieces.size()) {
    std::uint64_t whole = 0;
    for (const service::Piece& piece : pieces) whole += piece.weight;
    const auto hot_at = [&](std::uint64_t weight) {
        return (ticks_to_start + whole / bytes_decoded_in_a_tick + weight / bytes_optimised_in_a_tick) /
               (spare_core ? spare_share : busy_share);
    };
    module_.hot_at = hot_at(whole) * (by_piece ? patience_for_the_rest : 1);
    for (std::size_t i = 0; i < pieces.size() && by_piece; ++i) pieces_[i].hot_at = hot_at(pieces[i].weight);
}

std::optional<unsigned> Heat::Gauge::add_tick() noexcept {
    const std::uint64_t now = ticks.fetch_add(1, std::memory_order_relaxed) + 1;
    if (hot_at == 0 || now % hot_at != 0 || !std::has_single_bit(now / hot_at)) return std::nullopt;
    return std::countr_zero(now / hot_at);
}

Heat::Verdict Heat::add_tick(std::size_t piece) noexcept { return {pieces_[piece].add_tick(), module_.add_tick()}; }

}  // namespace oribi::core
