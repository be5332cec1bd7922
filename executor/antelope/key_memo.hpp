#pragma once

#include "executor/antelope/crypto/ecdsa.hpp"

#include <map>

namespace oribi::antelope {

/// The results of K1 recoveries, by all of their input.
class KeyMemo {
public:
    void add(const crypto::CompactSignature& signature, const Digest& digest) {
        if (const auto point = crypto::recover_k1<crypto::UncompressedPoint>(signature, digest))
            points_.emplace(input_of(signature, digest), *point);
    }

    [[nodiscard]] const crypto::UncompressedPoint* find(const crypto::CompactSignature& signature,
                                                        const Digest& digest) const {
        const auto found = points_.find(input_of(signature, digest));
        return found != points_.end() ? &found->second : nullptr;
    }

    void clear() noexcept { points_.clear(); }
    [[nodiscard]] std::size_t size() const noexcept { return points_.size(); }

private:
    static auto input_of(const crypto::CompactSignature& signature, const Digest& digest)
        -> std::tuple<Digest, decltype(signature.r), decltype(signature.s), int> {
        return {digest, signature.r, signature.s, signature.recovery_id()};
    }

    std::map<decltype(input_of({}, {})), crypto::UncompressedPoint> points_;
};

}  // namespace oribi::antelope
