#include "tools/history/deltas.hpp"

#include "tools/history/delta_objects.hpp"
#include "tools/history/touched.hpp"

namespace oribi::history {
namespace {

using namespace chain;

void start_table(Buffer& out, std::string_view name, std::size_t rows) {
    pack(out, version<0>, std::as_bytes(std::span{name}));
    pack_count(out, rows);
}

}  // namespace

class Deltas::Recorder final : StateObserver {
public:
    explicit Recorder(Controller& controller)
        : state_{controller.chain().state}, subscription_{controller.watch(*this)} {}

    void take_changes(Buffer& out) {
        const std::size_t count_at = out.size();
        out.extend(1);
        std::uint8_t count = 0;
        for_each_table([&](std::string_view name, auto& touched, const auto& /*walk*/) {
            listed_.clear();
            touched.list(listed_);
            if (listed_.empty()) return;
            ++count;
            start_table(out, name, listed_.size());
            for (const DeltaRow& row : listed_) pack(out, row);
        });
        out.at(count_at) = std::byte{count};
        clear();
    }

    void take_whole_state(const ByteSink& emit) {
        constexpr std::size_t piece_size = 1024 * 1024;
        std::map<std::string_view, std::size_t> counts;
        for_each_table([&](std::string_view name, const auto& /*touched*/, const auto& walk) {
            std::size_t count = 0;
            walk([&](const auto& /*object*/) { ++count; });
            if (count != 0) counts.emplace(name, count);
        });

        Buffer out;
        pack_count(out, counts.size());
        for_each_table([&](std::string_view name, const auto& /*touched*/, const auto& walk) {
            if (counts.contains(name)) start_table(out, name, counts.at(name));
            walk([&](const auto& object) {
                Counter counter;
                object.write(counter);
                pack(out, true);
                pack_count(out, counter.size);
                object.write(out);
                if (out.size() < piece_size) return;
                emit(out.bytes());
                out.truncate(0);
            });
        });
        emit(out.bytes());
        clear();
    }

private:
    /// Gives each of a node's tables in its order: the name, what was touched, and a function that shows a visitor all
    /// of the objects by age.
    void for_each_table(const auto& visit) {
        const auto accounts = [&]<class V>(std::string_view name, Touched<V>& touched) {
            visit(name, touched, [&](const auto& show) {
                for (const Account& account : state_.accounts()) show(V{{&account}});
            });
        };
        const auto objects = [&]<class V>(std::string_view name, Touched<V>& touched, const auto& map) {
            visit(name, touched, [&](const auto& show) {
                // A node's first permission is a blank one.
                if constexpr (const Permission blank; std::same_as<V, PermissionView>) show(V{{&blank}});
                for (const auto* entry : in_creation_order(map)) show(V{{entry->second.get()}});
            });
        };
        const auto singleton = [&]<class V>(std::string_view name, Touched<V>& touched) {
            visit(name, touched, [&](const auto& show) { show(V{{&state_}}); });
        };
        const auto rows = [&](std::string_view name, Index index) {
            visit(name, rows_of(index), [&](const auto& show) { walk_rows(index, show); });
        };

        accounts("account", accounts_);
        accounts("account_metadata", metadata_);
        objects("code", codes_, state_.codes());
        visit("contract_table", tables_, [&](const auto& show) {
            state_.tables.for_each_table([&](TableHandle table, const TableInfo& /*info*/) { show(TableView{table}); });
        });
        rows("contract_row", Index::primary);
        rows("contract_index64", Index::idx64);
        rows("contract_index128", Index::idx128);
        rows("contract_index256", Index::idx256);
        rows("contract_index_double", Index::idx_double);
        rows("contract_index_long_double", Index::idx_long_double);
        singleton("global_property", properties_);
        objects("generated_transaction", deferred_, state_.deferred());
        singleton("protocol_state", protocol_);
        objects("permission", permissions_, state_.permissions());
        objects("permission_link", links_, state_.links);
        accounts("resource_limits", limits_);
        accounts("resource_usage", usage_);
        singleton("resource_limits_state", chain_usage_);
        singleton("resource_limits_config", usage_config_);
    }

    /// Rows from a snapshot have the age of their place in it.
    void walk_rows(Index index, const std::function<void(const RowView&)>& show) {
        const Touched<RowView>& touched = rows_of(index);
        state_.tables.for_each_table([&](TableHandle table, const TableInfo& /*info*/) {
            state_.tables.for_each_handle(table, index, [&](RowHandle handle) {
                if (const RowView row{table, handle, index}; !touched.is_new(row)) show(row);
            });
        });
        touched.for_each_new(show);
    }

    void clear() {
        for_each_table([](std::string_view /*name*/, auto& touched, const auto& /*walk*/) { touched.clear(); });
        arena_.clear();
        // The block is complete, so a session that is still open around it has nothing left to take back here.
        journal_.forget();
        std::ranges::fill(sessions_, 0);
    }

    void on_begin() override { sessions_.push_back(journal_.begin()); }

    void on_end(bool is_undone) override {
        if (is_undone) journal_.undo(sessions_.back());
        sessions_.pop_back();
        journal_.end();
    }

    void on_change(Change change, const Account& account, AccountPart part) override {
        switch (part) {
        case AccountPart::abi: return accounts_.note(change, {{&account}});
        case AccountPart::metadata: return metadata_.note(change, {{&account}});
        case AccountPart::limits: return limits_.note(change, {{&account}});
        case AccountPart::usage: return usage_.note(change, {{&account}});
        }
    }

    void on_change(Change change, Singleton singleton) override {
        switch (singleton) {
        case Singleton::properties: return properties_.note(change, {{&state_}});
        case Singleton::protocol: return protocol_.note(change, {{&state_}});
        case Singleton::usage: return chain_usage_.note(change, {{&state_}});
        case Singleton::usage_config: return usage_config_.note(change, {{&state_}});
        }
    }

    void on_change(Change change, const Code& code) override { codes_.note(change, {{&code}}); }
    void on_change(Change change, const Deferred& deferred) override { deferred_.note(change, {{&deferred}}); }
    void on_change(Change change, const Link& link) override { links_.note(change, {{&link}}); }
    void on_change(Change change, const Permission& permission) override { permissions_.note(change, {{&permission}}); }
    void on_change(Change change, TableHandle table) override { tables_.note(change, {table}); }
    void on_change(Change change, TableHandle table, Index index, RowHandle row) override {
        rows_of(index).note(change, {table, row, index});
    }
    void on_row_moved(TableHandle table, Index index, RowHandle from, RowHandle to) override {
        rows_of(index).move({table, from, index}, {table, to, index});
    }

    Touched<RowView>& rows_of(Index index) { return rows_[static_cast<std::size_t>(index)]; }

    const State& state_;
    Subscription<StateObserver> subscription_;
    Journal journal_;
    std::vector<Journal::Mark> sessions_;
    Arena arena_;
    std::vector<DeltaRow> listed_;
    Notebook every_write_{journal_, arena_, Unchanged::listed};
    Notebook real_changes_{journal_, arena_, Unchanged::left_out};

    Touched<AccountView> accounts_{every_write_};
    Touched<MetadataView> metadata_{real_changes_};
    Touched<LimitsView> limits_{real_changes_};
    Touched<UsageView> usage_{every_write_};
    Touched<CodeView> codes_{real_changes_};
    Touched<DeferredView> deferred_{every_write_};
    Touched<PermissionView> permissions_{every_write_};
    Touched<LinkView> links_{every_write_};
    Touched<PropertiesView> properties_{every_write_};
    Touched<ProtocolView> protocol_{real_changes_};
    Touched<ChainUsageView> chain_usage_{real_changes_};
    Touched<UsageConfigView> usage_config_{real_changes_};
    Touched<TableView> tables_{real_changes_};
    std::vector<Touched<RowView>> rows_{index_kinds, Touched<RowView>{every_write_}};
};

Deltas::Deltas(Controller& controller) : recorder_{std::make_unique<Recorder>(controller)} {}
Deltas::~Deltas() = default;

void Deltas::take_changes(Buffer& out) { recorder_->take_changes(out); }
void Deltas::take_whole_state(const ByteSink& emit) { recorder_->take_whole_state(emit); }

}  // namespace oribi::history
