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

void list(auto& out, Section section, const auto& objects, const auto& add) {
    out.section(section, [&] { std::ranges::for_each(objects, add); });
}

void write_head(auto& out, const ChainState& chain) {
    single(out, Section::header, layout::version);
    if (chain.head.savanna)
        single(out, Section::block_state, chain.head.legacy, chain.head.savanna, true, chain.finality);
    else
        single(out, Section::block_state, chain.head.legacy, chain.head.savanna);
}

void write_accounts(auto& out, const State& state) {
    list(out, Section::accounts, state.accounts(), [&](const Account& a) { out.row(layout::account_fields(a)); });
    list(out, Section::account_metadata, state.accounts(), [&](const Account& a) {
        out.row(layout::MetadataRow{a.name, a.recv_sequence, a.auth_sequence, a.code_sequence, a.abi_sequence,
                                    a.code ? a.code->hash : Digest{}, a.last_code_update, a.privileged ? 1U : 0U});
    });
    list(out, Section::ram_owed, in_creation_order(state.ram_owed),
         [&](const auto* entry) { out.row(entry->first, entry->second->bytes); });
}

void write_globals(auto& out, const State& state, Time now) {
    const Parameters& parameters = state.parameters;
    single(out, Section::properties, state.proposal, parameters.config, parameters.max_action_return_value_size,
           state.chain_id, parameters.wasm);
    single(out, Section::protocol, layout::protocol_fields(state));
    single(out, Section::global_sequence, state.global_sequence);
    list(out, Section::block_ids, state.block_ids, [&](const Digest& id) { out.row(id); });
    list(out, Section::recent_transactions, state.recent_transactions.entries(), [&](const auto& entry) {
        if (!entry.expired(now)) out.row(entry);
    });
    list(out, Section::deferred, in_creation_order(state.deferred()),
         [&](const auto* entry) { out.row(layout::deferred_fields(*entry->second), entry->second->packed); });
}

void write_rows(auto& out, const Tables& tables, Index index) {
    if (tables.row_count(index) == 0) return;
    const std::function<void(const Row&)> write_row = [&](const Row& row) {
        if (index == Index::primary)
            out.row(row);
        else
            out.row(row.primary, row.payer, Verbatim{row.value});
    };
    std::uint64_t position = 0;
    tables.for_each_table([&](TableHandle table, const TableInfo& /*info*/) {
        if (const std::size_t count = tables.count_rows(table, index); count != 0) {
            out.row(position);
            out.row(VarUint{static_cast<std::uint32_t>(count)});
            tables.for_each_row(table, index, write_row);
        }
        ++position;
    });
}

void write_contracts(auto& out, const State& state) {
    out.section(Section::tables, [&] {
        state.tables.for_each_table([&](TableHandle /*table*/, const TableInfo& info) { out.row(info); });
    });
    list(out, Section::codes, in_creation_order(state.codes()),
         [&](const auto* entry) { out.row(layout::code_fields(*entry->second), layout::VirtualMachine{}); });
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
    list(out, Section::links, in_creation_order(state.links),
         [&](const auto* entry) { out.row(entry->first, entry->second->permission); });
}

void write_resources(auto& out, const State& state) {
    list(out, Section::limits, state.accounts(), [&](const Account& a) { out.row(a.name, a.limits); });
    list(out, Section::usage, state.accounts(), [&](const Account& a) { out.row(a.name, layout::usage_fields(a)); });
    single(out, Section::chain_usage, state.usage);
    single(out, Section::usage_config, state.usage_config);
}

void write_all(auto& out, const ChainState& chain) {
    write_head(out, chain);
    write_accounts(out, chain.state);
    write_globals(out, chain.state, time_of(chain.head.header().slot));
    write_contracts(out, chain.state);
    write_permissions(out, chain.state);
    write_resources(out, chain.state);
}

/// About how many rows the large sections have.
std::uint64_t estimate_rows(const State& state) {
    // An account is in four sections. A table has a row of its own, and two before each kind of its rows.
    std::uint64_t rows = State::block_id_slots + 4 * state.accounts().size() + state.permissions().size() +
                         3 * state.tables.table_count();
    for (std::size_t kind = 0; kind < index_kinds; ++kind) rows += state.tables.row_count(static_cast<Index>(kind));
    return rows;
}

Digest write_sections(const ChainState& chain, DraftFile* file, const OnProgress& progress) {
    const auto all = static_cast<double>(estimate_rows(chain.state));
    RowSink out{file, [&](std::uint64_t rows) {
                    if (progress) progress(std::min(static_cast<double>(rows) / all, 1.0));
                }};
    chain.state.pool.slabs.expect(Slabs::Access::in_order);
    write_all(out, chain);
    return out.hash();
}

}  // namespace

Digest write_snapshot(const ChainState& chain, DraftFile& file, const OnProgress& progress) {
    pack(file, layout::magic, layout::container_version);
    const Digest hash = write_sections(chain, &file, progress);
    pack(file, layout::end_marker);
    return hash;
}

Digest integrity_hash(const ChainState& chain, const OnProgress& progress) {
    return write_sections(chain, nullptr, progress);
}

void for_each_row(const ChainState& chain, Section section, const std::function<void(Bytes)>& visit) {
    const RowVisitor visitor{section, visit};
    write_all(visitor, chain);
}

}  // namespace oribi::chain
