#include "tools/api/reply.hpp"

#include "support/json_writer.hpp"

#include <algorithm>

namespace oribi::api {
namespace {

using antelope::Error, antelope::ErrorCode;

Reply error_reply(unsigned status, std::string_view message, const Error& error, std::string_view console = {}) {
    std::vector<std::string> details{error.what()};
    if (!console.empty()) details.push_back("pending console output: " + std::string{console});
    return {status, json_object([&](JsonWriter& out) {
                out.add("code", status).add("message", message).key("error").object([&] {
                    out.add("code", static_cast<std::uint32_t>(error.code()))
                        .add("name", error.name())
                        .add("what", title_of(error));
                    out.key("details").objects(details, [&](const std::string& text) {
                        out.add("message", text).add("file", "").add("line_number", 0).add("method", "");
                    });
                });
            })};
}

constexpr std::string_view internal_error = "Internal Service Error";

Reply reply_to(const Error& error) {
    switch (error.code()) {
    case ErrorCode::unknown_block_exception: return error_reply(400, "Unknown Block", error);
    case ErrorCode::invalid_http_request: return error_reply(400, "Invalid Request", error);
    case ErrorCode::account_query_exception: return error_reply(400, "Account lookup", error);
    case ErrorCode::unsatisfied_authorization: return error_reply(401, "UnAuthorized", error);
    default: return error_reply(500, internal_error, error);
    }
}

}  // namespace

std::string title_of(const Error& error) {
    std::string title{error.name()};
    std::ranges::replace(title, '_', ' ');
    return title;
}

std::string refusal_json(unsigned status, std::string_view title, std::string_view cause) {
    return error_reply(status, title, {ErrorCode::exception, std::string{cause}}).json;
}

Reply reply_to_exception() try { throw; } catch (const Rejection& rejection) {
    return error_reply(500, internal_error, rejection, rejection.console);
} catch (const Error& error) {
    return reply_to(error);
} catch (const std::invalid_argument& error) {
    return reply_to({ErrorCode::invalid_http_request, error.what()});
} catch (const std::runtime_error& error) {
    return reply_to({ErrorCode::exception, error.what()});
} catch (const std::bad_alloc&) {
    return reply_to({ErrorCode::exception, "out of memory"});
}

}  // namespace oribi::api
