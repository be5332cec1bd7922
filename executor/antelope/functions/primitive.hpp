#pragma once

// The conventions of the cryptographic host functions.

#include "executor/antelope/binding.hpp"
#include "executor/antelope/crypto/poll.hpp"

namespace oribi::antelope {

[[nodiscard]] inline crypto::Poll poll_of(const Caller& caller) noexcept {
    return [&caller] { caller.poll(); };
}

/// The newer functions report bad input instead of failing the transaction.
[[nodiscard]] constexpr std::int32_t status(bool succeeded) noexcept { return succeeded ? 0 : -1; }

template <class T>
[[nodiscard]] bool load_exactly(Bytes bytes, T& value) noexcept {
    if (bytes.size() != sizeof value) return false;
    std::memcpy(&value, bytes.data(), sizeof value);
    return true;
}

/// Writes a result, if there is one and it fits, and returns the status.
template <class T>
[[nodiscard]] std::int32_t give(const std::optional<T>& result, Buffer out) noexcept {
    return status(result && copy_if_it_fits(std::as_bytes(std::span{*result}), out) <= out.size());
}

}  // namespace oribi::antelope
