#pragma once

#include "tools/abi/abi.hpp"
#include "tools/chain/snapshot/layout.hpp"

namespace oribi::diff {

/// How to tell the rows of a snapshot's section apart, and how to read one.
struct SectionForm {
    std::string_view type;  ///< In `snapshot_abi`.
    /// The fields at the start of a row, or at this offset, that say which object it is.
    std::vector<std::string_view> key_fields;
    std::size_t key_size = 0;  ///< The bytes of those fields. With none, rows go by their position.
    std::size_t key_offset = 0;
};

/// For any section of version 8 but those of contract rows.
[[nodiscard]] SectionForm form_of(chain::layout::Section section);

[[nodiscard]] abi::Abi snapshot_abi();

}  // namespace oribi::diff
