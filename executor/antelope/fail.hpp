#pragma once

#include <oribi/antelope/error.hpp>
#include <oribi/antelope/transaction.hpp>

namespace oribi::antelope {

/// Joins text, numbers, names and permissions.
template <class... Parts>
[[nodiscard]] std::string concat(const Parts&... parts) {
    std::string text;
    const auto append = [&]<class T>(const T& part) {
        if constexpr (std::same_as<T, Name>)
            text += part == Name{} ? "''" : to_string(part);
        else if constexpr (std::same_as<T, PermissionLevel>)
            text += to_string(part.actor) + '@' + to_string(part.permission);
        else if constexpr (std::integral<T>)
            text += std::to_string(part);
        else
            text += part;
    };
    (append(parts), ...);
    return text;
}

/// Fails the transaction.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorCode code, const Parts&... message) {
    throw Error{code, concat(message...)};
}

/// Fails the transaction unless `condition` holds. The message is only built then.
template <class... Parts>
[[gnu::always_inline]] inline void require(bool condition, ErrorCode code, const Parts&... message) {
    if (!condition) [[unlikely]]
        fail(code, message...);
}

}  // namespace oribi::antelope
