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
/// value. It is not told when a `Session` takes them back, so it keeps its own notes through the state's journal.
class StateObserver {
public:
    StateObserver() = default;
    StateObserver(const StateObserver&) = delete;
    StateObserver& operator=(const StateObserver&) = delete;
    virtual ~StateObserver() = default;

    virtual void on_change(Change change, const Account& account, AccountPart part) = 0;
    /// Its count of references is left out.
    virtual void on_change(Change change, const Code& code) = 0;
    virtual void on_change(Change change, const Deferred& deferred) = 0;
    virtual void on_change(Change change, const Link& link) = 0;
    /// Its time of last use is left out.
    virtual void on_change(Change change, const Permission& permission) = 0;
    virtual void on_change(Change change, Singleton singleton) = 0;
    /// Its count of rows is left out.
    virtual void on_change(Change change, TableHandle table) = 0;
    virtual void on_change(Change change, TableHandle table, Index index, RowHandle row) = 0;
    /// The row that was just modified has another handle from now on.
    virtual void on_row_moved(TableHandle table, Index index, RowHandle from, RowHandle to) = 0;
};

}  // namespace oribi::chain
