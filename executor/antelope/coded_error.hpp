#pragma once

#include "executor/antelope/fail.hpp"

namespace oribi::antelope {

/// A contract may assert only with codes below this.
inline constexpr std::uint64_t first_reserved_code = 10'000'000'000'000'000'000U;

/// What `eosio_assert_code` throws.
class ORIBI_API CodedError final : public Error {
public:
    explicit CodedError(std::uint64_t code)
        : Error{ErrorCode::eosio_assert_code_exception, concat("assertion failure with error code: ", code)},
          contract_code{code} {}

    std::uint64_t contract_code;
};

}  // namespace oribi::antelope
