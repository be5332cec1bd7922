#pragma once

#include "executor/antelope/key_format.hpp"

#include <oribi/antelope/producers.hpp>

namespace oribi::antelope {

/// Producers as they were before they had authorities: one key each.
using OldProducers = std::vector<std::pair<Name, PublicKey>>;

[[nodiscard]] inline std::vector<Producer> with_authorities(const OldProducers& old) {
    std::vector<Producer> producers;
    producers.reserve(old.size());
    for (const auto& [name, key] : old) producers.push_back({name, {1, {{key, 1}}}});
    return producers;
}

/// A variant that has only one alternative so far.
template <>
struct Format<SigningAuthority> {
    static void write(auto& sink, const SigningAuthority& authority) {
        pack(sink, VarUint{0}, authority.threshold, authority.keys);
    }
    static void read(auto& source, SigningAuthority& authority) {
        require(unpacked<VarUint>(source).value == 0, ErrorCode::assert_exception, "unknown kind of signing authority");
        unpack(source, authority.threshold, authority.keys);
    }
};

}  // namespace oribi::antelope
