#include "executor/antelope/binding.hpp"
#include "executor/antelope/coded_error.hpp"

namespace oribi::antelope {
namespace {

void abort() { fail(ErrorCode::abort_called, "the contract called abort"); }

void check_assertion(bool condition, std::string_view message) {
    constexpr std::size_t longest = 1024;
    require(condition, ErrorCode::eosio_assert_message_exception,
            "assertion failure with message: ", message.substr(0, longest));
}

void eosio_assert(bool condition, CString message) { check_assertion(condition, message.text); }
void eosio_assert_message(bool condition, Bytes message) { check_assertion(condition, as_text(message)); }

void eosio_assert_code(bool condition, std::uint64_t code) {
    if (condition) return;
    require(code < first_reserved_code, ErrorCode::restricted_error_code_exception, "the error code ", code,
            " is reserved");
    throw CodedError{code};
}

void eosio_exit(Caller& caller, std::int32_t code) { caller.exit(code); }

constexpr HostRow assert_rows[] = {
    row<abort>("abort"),
    row<eosio_assert>("eosio_assert", Builtin::eosio_assert),
    row<eosio_assert_message>("eosio_assert_message", Builtin::eosio_assert_message),
    row<eosio_assert_code>("eosio_assert_code", Builtin::eosio_assert_code),
    row<eosio_exit>("eosio_exit"),
};

}  // namespace

std::span<const HostRow> assert_functions() { return assert_rows; }

}  // namespace oribi::antelope
