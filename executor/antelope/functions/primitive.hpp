#pragma once

// The conventions of the cryptographic host functions.

#include "executor/antelope/binding.hpp"
#include "executor/antelope/crypto/poll.hpp"

namespace oribi::antelope {

[[nodiscard]] inline crypto::Poll poll_of(const Caller& caller) noexcept {
    return [&caller] { caller.poll(); };
}

template <class Hash>
using DigestOf = decltype(std::declval<Hash>().finish());

template <class Hash>
[[nodiscard]] DigestOf<Hash> digest_of(const Caller& caller, Bytes data) {
    Hash hash;
    in_steps(caller, data.size(),
             [&](std::size_t offset, std::size_t size) { hash.append(data.data() + offset, size); });
    return hash.finish();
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
[[nodiscard]] std::int32_t give(const std::optional<T>& result, const Buffer& out) {
    return status(result && copy_if_it_fits(std::as_bytes(std::span{*result}), out) <= out.size());
}

}  // namespace oribi::antelope
