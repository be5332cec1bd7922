#pragma once

#include "tools/chain/types.hpp"

namespace oribi::chain {

/// Bytes that never change, and that copies share. Whoever holds a copy can thus tell by its `identity` that another
/// has the same content.
class SharedBlob {
public:
    SharedBlob() = default;
    SharedBlob(Blob content) : content_{content.empty() ? nullptr : std::make_shared<const Blob>(std::move(content))} {}
    explicit SharedBlob(Bytes content) : SharedBlob{Blob{content.begin(), content.end()}} {}

    [[nodiscard]] Bytes bytes() const noexcept { return content_ ? Bytes{*content_} : Bytes{}; }
    [[nodiscard]] const void* identity() const noexcept { return content_.get(); }

private:
    std::shared_ptr<const Blob> content_;
};

}  // namespace oribi::chain

template <>
struct oribi::antelope::Format<oribi::chain::SharedBlob> {
    static void write(auto& sink, const chain::SharedBlob& blob) { pack(sink, blob.bytes()); }
    static void read(auto& source, chain::SharedBlob& blob) { blob = unpacked<Blob>(source); }
};
