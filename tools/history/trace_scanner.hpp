#pragma once

#include "executor/antelope/key_format.hpp"
#include "tools/chain/types.hpp"

namespace oribi::history {

/// Steps through a block's entry of `trace_history`. It throws `Error` if that is not in the form that a node of today
/// writes. A class that derives from it reads the parts that it cares about.
class TraceScanner {
public:
    explicit TraceScanner(Bytes traces) : in_{traces} {}
    TraceScanner(const TraceScanner&) = delete;
    TraceScanner& operator=(const TraceScanner&) = delete;
    virtual ~TraceScanner() = default;

protected:
    virtual void receiver_and_account() { in_.take(2 * sizeof(antelope::Name)); }
    virtual void elapsed() { in_.take(sizeof(std::int64_t)); }
    virtual void console(bool /*context_free*/) { bytes(); }
    virtual void error_message() { bytes(); }
    virtual void error_code() { in_.take(sizeof(std::uint64_t)); }

    std::uint32_t number() { return antelope::unpacked<antelope::VarUint>(in_).value; }
    Bytes bytes() { return in_.take(number()); }

    /// Every item takes a byte or more, so a false count soon runs out of them.
    void repeat(auto item) {
        for (std::uint32_t count = number(); count != 0; --count) item();
    }

    void transaction(bool may_have_cause = true) {
        constexpr std::size_t version_id_status_and_cpu = 1 + 32 + 1 + 4, net_and_scheduled = 8 + 1, ram_delta = 16;
        in_.take(version_id_status_and_cpu);
        number();
        elapsed();
        in_.take(net_and_scheduled);
        repeat([&] { action(); });
        if (flag()) in_.take(ram_delta);
        failure();
        if (flag()) {
            require(may_have_cause, antelope::ErrorCode::assert_exception, "the cause of a failure has a cause");
            transaction(false);
        }
        if (flag()) header();
    }

    antelope::Reader in_;

private:
    bool flag() { return antelope::unpacked<bool>(in_); }
    void list_of(std::size_t item_size) { in_.take(number() * item_size); }

    void failure() {
        if (flag()) error_message();
        if (flag()) error_code();
    }

    void action() {
        constexpr std::size_t receipt_start = 1 + 8 + 32 + 8 + 8, name_and_number = 16;
        const bool has_return_value = number() != 0;
        number();
        number();
        if (flag()) {
            in_.take(receipt_start);
            list_of(name_and_number);
            number();
            number();
        }
        receiver_and_account();
        in_.take(sizeof(antelope::Name));
        list_of(sizeof(antelope::PermissionLevel));
        bytes();
        const bool context_free = flag();
        elapsed();
        console(context_free);
        list_of(name_and_number);
        failure();
        if (has_return_value) bytes();
    }

    void header() {
        constexpr std::size_t version_and_tapos = 1 + 4 + 2 + 4;
        in_.take(version_and_tapos);
        number();
        in_.take(1);
        number();
        repeat([&] {
            in_.take(sizeof(std::uint16_t));
            bytes();
        });
        repeat([&] { (void)antelope::unpacked<antelope::Signature>(in_); });
        repeat([&] { bytes(); });
    }
};

}  // namespace oribi::history
