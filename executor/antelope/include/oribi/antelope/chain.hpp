#pragma once

#include <oribi/antelope/database.hpp>
#include <oribi/antelope/error.hpp>
#include <oribi/antelope/features.hpp>
#include <oribi/antelope/parameters.hpp>
#include <oribi/antelope/producers.hpp>
#include <oribi/antelope/transaction.hpp>

namespace oribi::antelope {

struct AccountInfo {
    Time created = 0;
    bool privileged = false;
    Digest code_hash{};  ///< Zero without code.
    std::uint64_t code_sequence = 0;
    ResourceLimits limits;  ///< With the changes made earlier in this block.
};

/// What is offered to satisfy an authority.
struct Credentials {
    std::vector<PublicKey> keys;
    std::vector<PermissionLevel> permissions;
    Time delay = 0;
};

/// The node, as the host functions see it during a delivery. They have checked pointers, the caller's class and the
/// form of the arguments. A view that is passed in dies with the call. Throw `Error` to fail the transaction.
class ORIBI_API Chain {
public:
    virtual ~Chain() = default;

    // The block being applied.
    [[nodiscard]] virtual std::uint32_t block_number() const = 0;
    [[nodiscard]] virtual Time block_time() const = 0;
    [[nodiscard]] virtual FeatureSet features() const = 0;
    [[nodiscard]] virtual const Parameters& parameters() const = 0;
    [[nodiscard]] virtual std::span<const Producer> active_producers() const = 0;

    // The transaction being applied.
    /// In its canonical form.
    [[nodiscard]] virtual Bytes packed_transaction() const = 0;
    [[nodiscard]] virtual std::optional<Bytes> context_free_data(std::uint32_t index) const = 0;
    [[nodiscard]] virtual Time publication_time() const = 0;

    // Accounts.
    [[nodiscard]] virtual bool has_account(Name account) const = 0;
    [[nodiscard]] virtual std::optional<AccountInfo> account(Name account) const = 0;
    /// Nothing if there is no such permission.
    [[nodiscard]] virtual std::optional<Time> permission_last_used(PermissionLevel level) const = 0;
    /// Whether the credentials satisfy a permission, and need each of their keys for it.
    [[nodiscard]] virtual bool satisfies(const Credentials& credentials, PermissionLevel level) const = 0;
    /// The same for all that some actions declare, which must also be permissions that may authorize them.
    [[nodiscard]] virtual bool authorizes(const Credentials& credentials, const ActionList& actions) const = 0;

    // What a delivery does.
    /// Delivers the action to `recipient` too, unless it is on the list already.
    virtual void notify(Name recipient) = 0;
    /// Checks the action's authority and queues it. Its account and its permissions exist.
    virtual void send_inline(const Action& action, bool context_free) = 0;
    virtual void set_return_value(Bytes value) = 0;
    /// These two are not called once deferred transactions are disabled.
    virtual void send_deferred(Uint128 sender_id, Name payer, Transaction transaction, bool replace) = 0;
    virtual bool cancel_deferred(Uint128 sender_id) = 0;
    /// A negative amount is a refund. Fails if there is no such account.
    virtual void charge_ram(Name payer, std::int64_t bytes) = 0;

    // What only a privileged contract does. The accounts exist.
    virtual void set_privileged(Name account, bool privileged) = 0;
    virtual void set_resource_limits(Name account, const ResourceLimits& limits) = 0;
    virtual void set_parameters(const Parameters& parameters) = 0;
    virtual void preactivate(Feature feature) = 0;
    /// Returns the version that the schedule will have, or -1.
    virtual std::int64_t propose_producers(std::vector<Producer> producers) = 0;
    virtual void propose_finalizers(std::uint64_t threshold, std::vector<Finalizer> finalizers) = 0;
};

}  // namespace oribi::antelope
