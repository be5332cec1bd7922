#pragma once

#include "tools/chain/types.hpp"

namespace oribi::chain {

struct Account;
struct Code;
struct Deferred;
struct Link;
struct Permission;

/// An object is announced after it is created, and before it is modified or removed.
enum class Change : std::uint8_t { created, modifying, removing };

/// A node keeps an account as four objects, which change apart.
enum class AccountPart : std::uint8_t { abi, metadata, limits, usage };

/// The objects that a chain has one of.
enum class Singleton : std::uint8_t { properties, protocol, usage, usage_config };

/// Is told of the writes that a node would make to its database, in a node's order, even of those that leave the same
/// value. By default it does nothing.
class StateObserver {
public:
    StateObserver() = default;
    StateObserver(const StateObserver&) = delete;
    StateObserver& operator=(const StateObserver&) = delete;
    virtual ~StateObserver() = default;

    virtual void on_change(Change /*change*/, const Account& /*account*/, AccountPart /*part*/) {}
    /// A change to the count of references is not announced.
    virtual void on_change(Change /*change*/, const Code& /*code*/) {}
    virtual void on_change(Change /*change*/, const Deferred& /*deferred*/) {}
    virtual void on_change(Change /*change*/, const Link& /*link*/) {}
    /// A change to the time of last use is not announced.
    virtual void on_change(Change /*change*/, const Permission& /*permission*/) {}
    virtual void on_change(Change /*change*/, Singleton /*singleton*/) {}
    /// A change to the count of rows is not announced.
    virtual void on_change(Change /*change*/, TableHandle /*table*/) {}
    virtual void on_change(Change /*change*/, TableHandle /*table*/, Index /*index*/, RowHandle /*row*/) {}
    /// The row that was just modified has another handle from now on.
    virtual void on_row_moved(TableHandle /*table*/, Index /*index*/, RowHandle /*from*/, RowHandle /*to*/) {}

    /// A `Session` opens.
    virtual void on_begin() {}
    /// The innermost session ends. If it `is_undone`, the changes since its `on_begin` are about to be taken back.
    virtual void on_end(bool /*is_undone*/) {}
};

/// Keeps an observer on a list for as long as it lives.
template <class AnyObserver>
class [[nodiscard]] Subscription {
public:
    Subscription(std::vector<AnyObserver*>& list, AnyObserver& observer) : list_{list}, observer_{&observer} {
        list_.push_back(observer_);
    }
    Subscription(Subscription&& other) noexcept
        : list_{other.list_}, observer_{std::exchange(other.observer_, nullptr)} {}
    ~Subscription() { std::erase(list_, observer_); }

private:
    std::vector<AnyObserver*>& list_;
    AnyObserver* observer_;
};

}  // namespace oribi::chain
