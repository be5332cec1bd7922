#include "tools/chain/snapshot/snapshot.hpp"

namespace oribi::chain {
namespace {

using layout::Section;

/// Hashes rows, and with a file also writes them there in their sections.
class RowSink {
public:
    /// `on_rows` is told now and then how many rows there have been.
    RowSink(DraftFile* file, std::function<void(std::uint64_t)> on_rows) : file_{file}, on_rows_{std::move(on_rows)} {}

    void append(const void* data, std::size_t size) {
        if (size > buffer_.size() - used_) [[unlikely]] {
            drain();
            if (size > buffer_.size()) return emit({static_cast<const std::byte*>(data), size});
        }
        std::memcpy(buffer_.data() + used_, data, size);
        used_ += size;
    }

    void row(const auto&... fields) {
        pack(*this, fields...);
        ++rows_;
    }

    void section(Section section, const auto& add_rows) {
        constexpr std::uint64_t unknown = 0;
        const std::uint64_t start = file_ != nullptr ? file_->size() : 0;
        if (file_ != nullptr)
            pack(*file_, unknown, unknown, Verbatim{std::as_bytes(std::span{layout::name_of(section)})}, std::byte{});
        const std::uint64_t earlier_rows = rows_;
        add_rows();
        drain();
        if (file_ != nullptr)
            file_->overwrite(start, to_bytes(file_->size() - start - sizeof start, rows_ - earlier_rows));
    }

    [[nodiscard]] Digest hash() noexcept { return sha_.finish(); }

private:
    void drain() { emit(std::span{buffer_}.first(std::exchange(used_, 0))); }

    void emit(Bytes bytes) {
        sha_.append(bytes.data(), bytes.size());
        if (file_ != nullptr) file_->append(bytes.data(), bytes.size());
        on_rows_(rows_);
    }

    DraftFile* file_;
    std::function<void(std::uint64_t)> on_rows_;
    Sha256 sha_;
    Blob buffer_ = Blob(128 * 1024);
    std::size_t used_ = 0;
    std::uint64_t rows_ = 0;
};

/// Hands over the rows of one section.
struct RowVisitor {
    Section wanted;
    const std::function<void(Bytes)>& visit;

    void row(const auto&... fields) const { visit(to_bytes(fields...)); }
    void section(Section section, const auto& add_rows) const {
        if (section == wanted) add_rows();
    }
};

// These take either of the two as `out`. A section's function calls `row` for each of its rows.

void single(auto& out, Section section, const auto&... fields) {
    out.section(section, [&] { out.row(fields...); });
}

void write_section(auto& out, Section section, const auto& objects, const auto& add) {
    out.section(section, [&] { std::ranges::for_each(objects, add); });
}

void write_head(auto& out, const ChainState& chain, SnapshotVersion version) {
    single(out, Section::header, static_cast<std::uint32_t>(version));
    if (version == SnapshotVersion::leap)
        single(out, Section::block_state, *chain.head->legacy);
    else if (chain.head->savanna)
        single(out, Section::block_state, chain.head->legacy, chain.head->savanna, true, chain.finality);
    else
        single(out, Section::block_state, chain.head->legacy, chain.head->savanna);
}

void write_accounts(auto& out, const State& state) {
    write_section(out, Section::accounts, state.accounts(),
                  [&](const Account& a) { out.row(layout::account_fields(a)); });
    write_section(out, Section::account_metadata, state.accounts(), [&](const Account& a) {
        out.row(layout::MetadataRow{a.name, a.recv_sequence, a.auth_sequence, a.code_sequence, a.abi_sequence,
                                    a.code ? a.code->hash : Digest{}, a.last_code_update, a.privileged ? 1U : 0U});
    });
    write_section(out, Section::ram_owed, in_creation_order(state.ram_owed),
                  [&](const auto* entry) { out.row(entry->first, entry->second->bytes); });
}

void write_globals(auto& out, const State& state, Time now, SnapshotVersion version) {
    const Parameters& parameters = state.parameters;
    // Version 6 has room for the three limits of a key-value store that no chain had.
    const Blob store_limits(version == SnapshotVersion::leap ? 3 * sizeof(std::uint32_t) : 0);
    single(out, Section::properties, state.proposal, parameters.config, parameters.max_action_return_value_size,
           state.chain_id, Verbatim{store_limits}, parameters.wasm);
    single(out, Section::protocol, layout::protocol_fields(state));
    single(out, Section::global_sequence, state.global_sequence);
    write_section(out, Section::block_ids, state.block_ids, [&](const Digest& id) { out.row(id); });
    write_section(out, Section::recent_transactions, state.recent_transactions.entries(), [&](const auto& entry) {
        if (!entry.expired(now)) out.row(entry);
    });
    write_section(out, Section::deferred, in_creation_order(state.deferred()),
                  [&](const auto* entry) { out.row(layout::deferred_fields(*entry->second), entry->second->packed); });
}

void write_counted_rows(auto& out, const Tables& tables, TableHandle table, Index index, std::size_t count) {
    out.row(VarUint{static_cast<std::uint32_t>(count)});
    if (count == 0) return;
    tables.for_each_row(table, index, [&out, index](const Row& row) {
        if (index == Index::primary)
            out.row(row);
        else
            out.row(row.primary, row.payer, Verbatim{row.value});
    });
}

void write_rows(auto& out, const Tables& tables, Index index) {
    if (tables.row_count(index) == 0) return;
    std::uint64_t position = 0;
    tables.for_each_table([&](TableHandle table, const TableInfo& /*info*/) {
        if (const std::size_t count = tables.count_rows(table, index); count != 0) {
            out.row(position);
            write_counted_rows(out, tables, table, index, count);
        }
        ++position;
    });
}

void write_codes(auto& out, const State& state) {
    write_section(out, Section::codes, in_creation_order(state.codes()),
                  [&](const auto* entry) { out.row(layout::code_fields(*entry->second), layout::VirtualMachine{}); });
}

/// Version 6 keeps the rows of every kind with their table.
void write_leap_contracts(auto& out, const State& state) {
    write_codes(out, state);
    out.section(Section::tables_with_rows, [&] {
        state.tables.for_each_table([&](TableHandle table, const TableInfo& info) {
            out.row(info);
            for (std::size_t kind = 0; kind < index_kinds; ++kind) {
                const auto index = static_cast<Index>(kind);
                write_counted_rows(out, state.tables, table, index, state.tables.count_rows(table, index));
            }
        });
    });
}

void write_contracts(auto& out, const State& state) {
    out.section(Section::tables, [&] {
        state.tables.for_each_table([&](TableHandle /*table*/, const TableInfo& info) { out.row(info); });
    });
    write_codes(out, state);
    for (std::size_t kind = 0; kind < index_kinds; ++kind) {
        const auto index = static_cast<Index>(kind);
        out.section(layout::rows_of(index), [&] { write_rows(out, state.tables, index); });
    }
}

void write_permissions(auto& out, const State& state) {
    out.section(Section::permissions, [&] {
        const auto entries = in_creation_order(state.permissions());
        out.row(layout::PermissionRow{.last_used = entries.empty() ? 0 : entries.front()->second->last_used});
        for (std::size_t i = 0; i < entries.size(); ++i) {
            // They are scattered over the map.
            constexpr std::size_t distance = 16;
            if (i + distance < entries.size()) __builtin_prefetch(&entries[i + distance]->second);
            const Permission& p = *entries[i]->second;
            out.row(layout::PermissionRow{p.parent_name(), p.level, p.last_updated, p.last_used, p.authority});
        }
    });
    write_section(out, Section::links, in_creation_order(state.links),
                  [&](const auto* entry) { out.row(entry->first, entry->second->permission); });
}

void write_resources(auto& out, const State& state) {
    write_section(out, Section::limits, state.accounts(), [&](const Account& a) { out.row(a.name, a.limits); });
    write_section(out, Section::usage, state.accounts(),
                  [&](const Account& a) { out.row(a.name, layout::usage_fields(a)); });
    single(out, Section::chain_usage, state.usage);
    single(out, Section::usage_config, state.usage_config);
}

void write_all(auto& out, const ChainState& chain, SnapshotVersion version) {
    write_head(out, chain, version);
    write_accounts(out, chain.state);
    write_globals(out, chain.state, time_of(chain.head->header().slot), version);
    if (version == SnapshotVersion::leap)
        write_leap_contracts(out, chain.state);
    else
        write_contracts(out, chain.state);
    write_permissions(out, chain.state);
    write_resources(out, chain.state);
}

/// About how many rows the large sections have.
std::uint64_t estimate_rows(const State& state, SnapshotVersion version) {
    // An account is in four sections. A table has a row of its own. Version 6 adds one for each kind of rows, and
    // version 8 two for each kind that the table has.
    const std::uint64_t per_table = version == SnapshotVersion::leap ? 1 + index_kinds : 3;
    std::uint64_t rows = State::block_id_slots + 4 * state.accounts().size() + state.permissions().size() +
                         per_table * state.tables.table_count();
    for (std::size_t kind = 0; kind < index_kinds; ++kind) rows += state.tables.row_count(static_cast<Index>(kind));
    return rows;
}

Digest write_sections(const ChainState& chain, DraftFile* file, const OnProgress& progress, SnapshotVersion version) {
    if (!fits(chain, version))
        throw InputError{concat("the state at block ", chain.block(),
                                " does not fit a snapshot of version 6, which holds only a state from before Savanna")};
    const auto all = static_cast<double>(estimate_rows(chain.state, version));
    RowSink out{file, [&](std::uint64_t rows) {
                    if (progress) progress(std::min(static_cast<double>(rows) / all, 1.0));
                }};
    chain.state.pool.slabs.expect(Slabs::Access::in_order);
    write_all(out, chain, version);
    return out.hash();
}

}  // namespace

bool fits(const ChainState& chain, SnapshotVersion version) {
    return version == SnapshotVersion::spring || !chain.head->savanna;
}

Digest write_snapshot(const ChainState& chain, DraftFile& file, const OnProgress& progress, SnapshotVersion version) {
    pack(file, layout::magic, layout::container_version);
    const Digest hash = write_sections(chain, &file, progress, version);
    pack(file, layout::end_marker);
    return hash;
}

Digest integrity_hash(const ChainState& chain, const OnProgress& progress, SnapshotVersion version) {
    return write_sections(chain, nullptr, progress, version);
}

void for_each_row(const ChainState& chain, Section section, const std::function<void(Bytes)>& visit) {
    const RowVisitor visitor{section, visit};
    write_all(visitor, chain, SnapshotVersion::spring);
}

}  // namespace oribi::chain
