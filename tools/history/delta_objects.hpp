#pragma once

// The state's objects as a delta shows them.

#include "tools/chain/state/state.hpp"
#include "tools/history/buffer.hpp"

namespace oribi::history {

template <class T>
struct View {
    const T* object;

    [[nodiscard]] std::uintptr_t identity() const noexcept { return reinterpret_cast<std::uintptr_t>(object); }
};

/// The type and version of the virtual machine, which have always been 0.
inline constexpr std::uint16_t virtual_machine = 0;

struct AccountView : View<chain::Account> {
    void write(auto& out) const { pack(out, version<0>, object->name, object->created, object->abi); }
};

struct MetadataView : View<chain::Account> {
    void write(auto& out) const {
        pack(out, version<0>, object->name, object->privileged, object->last_code_update, object->code != nullptr);
        if (object->code) pack(out, virtual_machine, object->code->hash);
    }
};

struct LimitsView : View<chain::Account> {
    void write(auto& out) const { pack(out, version<0>, object->name, object->limits); }
};

struct UsageView : View<chain::Account> {
    void write(auto& out) const {
        pack(out, version<0>, object->name, version<0>, object->net_usage, version<0>, object->cpu_usage,
             object->ram_usage);
    }
};

struct CodeView : View<chain::Code> {
    void write(auto& out) const { pack(out, version<0>, virtual_machine, object->hash, object->wasm); }
};

struct DeferredView : View<chain::Deferred> {
    void write(auto& out) const {
        pack(out, version<0>, object->sender, object->sender_id, object->payer, object->id, object->packed);
    }
};

struct PermissionView : View<chain::Permission> {
    void write(auto& out) const {
        pack(out, version<0>, object->level, object->parent_name(), object->last_updated, object->authority);
    }
};

struct LinkView : View<chain::Link> {
    void write(auto& out) const { pack(out, version<0>, object->key, object->permission); }
};

struct PropertiesView : View<chain::State> {
    void write(auto& out) const {
        const antelope::Parameters& parameters = object->parameters;
        pack(out, version<1>, object->proposal, version<1>, parameters.config, parameters.max_action_return_value_size,
             object->chain_id, version<0>, parameters.wasm);
    }
};

struct ProtocolView : View<chain::State> {
    void write(auto& out) const {
        pack(out, version<0>);
        pack_count(out, object->activations.size());
        for (const chain::Activation& activation : object->activations) pack(out, version<0>, activation);
    }
};

struct ChainUsageView : View<chain::State> {
    void write(auto& out) const {
        const chain::ChainUsage& u = object->usage;
        pack(out, version<0>, version<0>, u.net, version<0>, u.cpu, u.total_net_weight, u.total_cpu_weight,
             u.total_ram_bytes, u.virtual_net_limit, u.virtual_cpu_limit);
    }
};

struct UsageConfigView : View<chain::State> {
    void write(auto& out) const {
        const chain::UsageConfig& config = object->usage_config;
        pack(out, version<0>);
        for (const chain::Elasticity& e : {config.cpu, config.net}) {
            pack(out, version<0>, e.target, e.maximum, e.window, e.max_multiplier, version<0>, e.contraction,
                 version<0>, e.expansion);
        }
        pack(out, config.account_cpu_window, config.account_net_window);
    }
};

struct TableView {
    antelope::TableHandle table;

    [[nodiscard]] std::uintptr_t identity() const noexcept { return static_cast<std::uintptr_t>(table); }

    void write(auto& out) const {
        const chain::TableInfo info = chain::Tables::info(table);
        pack(out, version<0>, info.name, info.payer);
    }
};

struct RowView {
    antelope::TableHandle table;
    antelope::RowHandle handle;
    antelope::Index index;

    [[nodiscard]] std::uintptr_t identity() const noexcept { return static_cast<std::uintptr_t>(handle); }

    void write(auto& out) const {
        const antelope::Row row = chain::Tables::row(handle);
        pack(out, version<0>, chain::Tables::info(table).name, row.primary, row.payer);
        if (index == antelope::Index::primary) return pack(out, row.value);
        if (index != antelope::Index::idx256) return pack(out, antelope::Verbatim{row.value});
        // As a checksum: each of the two words is big-endian.
        auto key = antelope::from_bytes<antelope::Digest>(row.value);
        std::reverse(key.begin(), key.begin() + sizeof(antelope::Uint128));
        std::reverse(key.begin() + sizeof(antelope::Uint128), key.end());
        pack(out, key);
    }
};

}  // namespace oribi::history
