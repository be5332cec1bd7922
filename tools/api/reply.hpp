#pragma once

#include <oribi/antelope/error.hpp>

namespace oribi::api {

struct Reply {
    unsigned status;
    std::string json;
};

/// A transaction has failed. A node gives that one status whatever the cause, and adds what the action printed.
class Rejection final : public antelope::Error {
public:
    Rejection(const Error& error, std::string printed) : Error{error}, console{std::move(printed)} {}

    std::string console;
};

/// The words of an error's name, in place of a node's title for it.
[[nodiscard]] std::string title_of(const antelope::Error& error);

/// The body, in nodeos's form, of a reply to a request that reaches no route.
[[nodiscard]] std::string refusal_json(unsigned status, std::string_view title, std::string_view cause);

/// The reply to the exception that is being handled. It throws that again if it is no fault of a request or of the
/// disk.
[[nodiscard]] Reply reply_to_exception();

}  // namespace oribi::api
