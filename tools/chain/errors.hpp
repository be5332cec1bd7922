#pragma once

#include "support/input_error.hpp"

#include <cstdint>
#include <stdexcept>
#include <string>

namespace oribi::chain {

/// A block is well formed, but it is not what applying the chain gives.
class Divergence : public std::runtime_error {
public:
    Divergence(std::uint32_t block, const std::string& cause)
        : runtime_error{"block " + std::to_string(block) + ": " + cause}, block_{block} {}

    [[nodiscard]] std::uint32_t block() const noexcept { return block_; }

    /// The same, with more words at the end of its message.
    [[nodiscard]] Divergence with(const std::string& more) const {
        Divergence longer = *this;
        static_cast<runtime_error&>(longer) = runtime_error{what() + more};
        return longer;
    }

    std::string receipts;          ///< Those that may be at fault, as an observer described them.
    bool is_badly_signed = false;  ///< The fault is in what vouches for the block, and not in what the block does.

private:
    std::uint32_t block_;
};

}  // namespace oribi::chain
