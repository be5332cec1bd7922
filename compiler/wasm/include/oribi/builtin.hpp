#pragma once

#include <cstdint>

namespace oribi {

/// A standard meaning that an embedder may declare for an import, so that native code can do the common case inline.
/// The meanings are those of the Antelope host functions with these names. Whatever would fail still calls the host.
enum class Builtin : std::uint8_t {
    none,
    memcpy,
    memmove,
    memset,
    eosio_assert,
    eosio_assert_message,
    eosio_assert_code,
    multi3,
    ashlti3,  ///< Also `__lshlti3`.
    ashrti3,
    lshrti3,
};

}  // namespace oribi
