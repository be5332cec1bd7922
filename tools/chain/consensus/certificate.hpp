#pragma once

#include "tools/chain/consensus/bls_signature.hpp"
#include "tools/chain/consensus/savanna_state.hpp"
#include "tools/chain/validation.hpp"

namespace oribi::chain {

/// One bit for each finalizer of a policy.
struct Voters {
    std::vector<bool> bits;
};

/// The votes of one policy's finalizers.
struct Votes {
    std::optional<Voters> strong;
    std::optional<Voters> weak;
    Blob signature;
};

/// What a block brings to justify a new claim that an ancestor has a quorum.
struct QuorumCertificate {
    std::uint32_t block = 0;
    Votes active;
    std::optional<Votes> pending;
};

/// What one set of votes says was signed. Checking that takes milliseconds.
struct SignedVotes {
    Blob signature;
    std::vector<BlsMessage> messages;
};

/// Checks all of a proper block's certificate but its signatures, and returns those if they are to be checked too.
/// `parent_digest` is the finality digest of `parent`. Throws `Divergence`, and `Error` if it is malformed.
[[nodiscard]] std::vector<SignedVotes> check_certificate(const SavannaState& parent, const Digest& parent_digest,
                                                         const Block& block, const FinalityExtension& claim,
                                                         Validation validation);

}  // namespace oribi::chain

template <>
struct oribi::antelope::Format<oribi::chain::Voters> {
    static void write(auto& sink, const chain::Voters& voters) {
        Blob bytes((voters.bits.size() + 7) / 8);
        for (std::size_t i = 0; i < voters.bits.size(); ++i)
            if (voters.bits[i]) bytes[i / 8] |= std::byte{1} << i % 8;
        pack(sink, VarUint{static_cast<std::uint32_t>(voters.bits.size())}, Verbatim{bytes});
    }
    static void read(Reader& source, chain::Voters& voters) {
        const std::size_t count = unpacked<VarUint>(source).value;
        const Bytes bytes = source.take((count + 7) / 8);
        voters.bits.resize(count);
        for (std::size_t i = 0; i < count; ++i) voters.bits[i] = (bytes[i / 8] >> i % 8 & std::byte{1}) != std::byte{};
    }
};
