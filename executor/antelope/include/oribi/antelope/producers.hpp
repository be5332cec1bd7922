#pragma once

#include <oribi/antelope/keys.hpp>
#include <oribi/antelope/name.hpp>

namespace oribi::antelope {

/// The keys that may sign a producer's blocks.
struct SigningAuthority {
    std::uint32_t threshold = 0;
    std::vector<KeyWeight> keys;

    friend bool operator==(const SigningAuthority&, const SigningAuthority&) = default;
};

struct Producer {
    Name name{};
    SigningAuthority authority;

    friend bool operator==(const Producer&, const Producer&) = default;
};

struct Finalizer {
    std::string description;
    std::uint64_t weight = 0;
    std::vector<std::byte> key;  ///< A BLS public key of 96 bytes.
};

}  // namespace oribi::antelope
