#include "executor/antelope/secondary_key.hpp"
#include "tools/chain/snapshot/head_reader.hpp"
#include "tools/chain/snapshot/layout.hpp"
#include "tools/chain/snapshot/snapshot.hpp"

#include <bitset>

namespace oribi::chain {
namespace {

using layout::Section;

void expect(bool condition, const auto&... fault) { require(condition, ErrorCode::assert_exception, fault...); }

/// Builds the state as the sections go by, so each must follow those that it refers to, as it does in Spring's files.
class Loader {
public:
    Loader(InputStream& in, ChainState& chain, const OnProgress& progress)
        : in_{in}, chain_{chain}, state_{chain.state}, progress_{progress} {}

    void load() {
        expect(unpacked<std::uint32_t>(in_) == layout::magic, "not a binary snapshot");
        expect(unpacked<std::uint32_t>(in_) == layout::container_version, "its container has an unknown version");
        for (std::uint64_t size = 0; (size = unpacked<std::uint64_t>(in_)) != layout::end_marker;) load_section(size);
        section_name.clear();
        check_whole();
        chain_.head = HeaderState::of(std::move(head_.legacy), std::move(head_.savanna), state_.features);
    }

    std::string section_name;

private:
    void load_section(std::uint64_t size) {
        constexpr std::size_t longest_name = 200;
        const std::uint64_t start = in_.offset();
        rows_left_ = unpacked<std::uint64_t>(in_);
        section_name.clear();
        while (const char next = unpacked<char>(in_)) {
            expect(section_name.size() < longest_name, "the name of a section has no end");
            section_name += next;
        }
        const auto* known = std::ranges::find(layout::section_names, section_name);
        if (known == layout::section_names.end()) {
            expect(in_.offset() - start <= size, "it is shorter than its name");
            return in_.skip(size - (in_.offset() - start));
        }
        const std::size_t number = known - layout::section_names.begin();
        expect(!seen_[number], "it is repeated");
        expect(version_ != 0 || Section(number) == Section::header, "it comes before the version");
        seen_[number] = true;
        load_rows(Section(number));
        expect(rows_left_ == 0 && in_.offset() - start == size, "its rows do not have the stated size");
    }

    void load_rows(Section section) {
        switch (section) {
        case Section::header: return once([&] { read_version(); });
        case Section::genesis: return once([&] { state_.chain_id = hash_of(unpacked<Genesis>(in_)); });
        case Section::block_state: return once([&] { head_ = read_head(in_, version_, chain_); });
        case Section::accounts: return each([&] { read_account(); });
        case Section::account_metadata: return each_account([&] { read_metadata(); });
        case Section::ram_owed: return each([&] { read_ram_owed(); });
        case Section::properties: return once([&] { read_properties(); });
        case Section::protocol: return once([&] { read_protocol(); });
        case Section::global_sequence: return once([&] { unpack(in_, state_.global_sequence); });
        case Section::block_ids:
            for (Digest& id : state_.block_ids) once([&] { unpack(in_, id); });
            return;
        case Section::recent_transactions: return each([&] { read_recent_transaction(); });
        case Section::deferred: return each([&] { read_deferred(); });
        case Section::tables: return each_table([&] { read_table(); });
        case Section::tables_with_rows: return each_table([&] { read_table_with_rows(); });
        case Section::codes: return each([&] { read_code(); });
        case Section::permissions:
            state_.reserve_permissions();
            once([&] { expect(unpacked<layout::PermissionRow>(in_).level == PermissionLevel{}, "row 0 is in use"); });
            while (rows_left_ != 0) read_some_permissions();
            return;
        case Section::links: return each([&] { read_link(); });
        case Section::limits: return each_account([&] { unpack(in_, listed_account(unpacked<Name>(in_)).limits); });
        case Section::usage:
            return each_account([&] { read_fields(layout::usage_fields(listed_account(unpacked<Name>(in_)))); });
        case Section::chain_usage: return once([&] { unpack(in_, state_.usage); });
        case Section::usage_config: return once([&] { read_usage_config(); });
        default: return each([&] { read_group(Index(static_cast<int>(section) - static_cast<int>(Section::rows))); });
        }
    }

    void once(const auto& read) {
        expect(rows_left_-- != 0, "it has too few rows");
        read();
        if (in_.offset() >= next_report_) report();
    }

    void report() {
        constexpr std::uint64_t interval = 1 << 20;
        next_report_ = in_.offset() + interval;
        // Code and keys are not in the pool, and take about what they do in the input.
        memory_.at(state_.pool.size() + in_.offset());
        if (progress_) progress_(in_.part_read());
    }

    void each(const auto& read) {
        while (rows_left_ != 0) once(read);
    }

    void each_table(const auto& read) {
        each(read);
        expect(state_.tables.index_loaded(), "a table is repeated");
    }

    void each_account(const auto& read) {
        expect(rows_left_ == state_.accounts().size(), "it does not have a row for each account");
        each(read);
    }

    /// Sections list the accounts in one order, so the next is mostly the one that is named.
    Account& listed_account(Name name) {
        Account& next = state_.account_at(state_.accounts().size() - 1 - rows_left_);
        return next.name == name ? next : state_.account(name);
    }

    void read_fields(auto fields) { unpack(in_, fields); }

    void read_version() {
        unpack(in_, version_);
        expect(version_ == layout::version || (version_ >= 2 && version_ <= 6), "its version is ", version_,
               ", not 2 to 6 or 8");
    }

    void read_account() {
        Account row;
        read_fields(layout::account_fields(row));
        state_.create_account(row.name, row.created).abi = std::move(row.abi);
    }

    void read_metadata() {
        const auto row = unpacked<layout::MetadataRow>(in_);
        expect(row.privileged <= 1 && row.machine == 0, row.name, " has unknown flags or an unknown kind of code");
        Account& account = listed_account(row.name);
        account.recv_sequence = row.recv_sequence;
        account.auth_sequence = row.auth_sequence;
        account.code_sequence = row.code_sequence;
        account.abi_sequence = row.abi_sequence;
        account.last_code_update = row.last_code_update;
        account.privileged = row.privileged != 0;
        if (row.code_hash != Digest{}) awaiting_code_[row.code_hash].push_back(&account);
    }

    void read_ram_owed() {
        const Name account = state_.account(unpacked<Name>(in_)).name;
        state_.owe_ram(account, unpacked<std::uint64_t>(in_));
    }

    void read_properties() {
        Parameters& parameters = state_.parameters;
        unpack(in_, state_.proposal.block);
        state_.proposal.schedule = version_ == 2 ? unpacked<OldSchedule>(in_).upgraded() : unpacked<Schedule>(in_);
        unpack(in_, parameters.config);
        if (version_ >= 5) unpack(in_, parameters.max_action_return_value_size);
        if (version_ >= 3) unpack(in_, state_.chain_id);
        // The limits of a key-value store that no chain had.
        if (version_ >= 4 && version_ <= 6) in_.skip(3 * sizeof(std::uint32_t));
        if (version_ >= 4) unpack(in_, parameters.wasm);
    }

    void read_protocol() {
        read_fields(layout::protocol_fields(state_));
        const auto feature_of = [](const Digest& digest) {
            const FeatureInfo* info = find_feature(digest);
            expect(info != nullptr, "it needs the unknown protocol feature ", to_hex(digest));
            return info->feature;
        };
        for (const Activation& activation : state_.activations) state_.features.add(feature_of(activation.digest));
        for (const Digest& digest : state_.preactivated) feature_of(digest);
    }

    void read_recent_transaction() {
        const auto entry = unpacked<RecentTransactions::Entry>(in_);
        expect(state_.recent_transactions.add(entry, state_.journal), "a transaction is repeated");
    }

    void read_deferred() {
        Deferred deferred;
        read_fields(layout::deferred_fields(deferred));
        antelope::unpack_stored(in_, deferred.packed);
        state_.add_deferred(std::move(deferred));
    }

    TableHandle read_table() {
        const auto info = unpacked<TableInfo>(in_);
        rows_owed_ += info.rows;
        return state_.tables.load_table(info.name, info.payer);
    }

    void read_table_with_rows() {
        const TableHandle table = read_table();
        for (std::size_t kind = 0; kind < index_kinds; ++kind) read_rows(table, Index(kind));
    }

    void read_group(Index index) {
        const auto position = unpacked<std::uint64_t>(in_);
        expect(position < state_.tables.table_count(), "rows belong to no table");
        read_rows(state_.tables.table_at(position), index);
    }

    void read_rows(TableHandle table, Index index) {
        VarUint count;
        once([&] { unpack(in_, count); });
        rows_owed_ -= count.value;
        const auto next = [this, index] {
            Row row;
            once([&] { row = read_row(index); });
            return row;
        };
        expect(state_.tables.load(table, index, count.value, next), "a primary key is repeated");
    }

    Row read_row(Index index) {
        Row row;
        unpack(in_, row.primary, row.payer);
        if (index == Index::primary) {
            antelope::unpack_stored(in_, value_);
        } else {
            value_.resize(key_size(index));
            in_.read(value_.data(), value_.size());
            expect(!is_nan(index, value_.data()), "a key is not a number");
        }
        row.value = value_;
        return row;
    }

    void read_code() {
        Code code;
        read_fields(layout::code_fields(code));
        expect(unpacked<layout::VirtualMachine>(in_) == 0, "a contract is of an unknown kind");
        expect(!code.wasm.empty() && sha256(code.wasm) == code.hash, "a contract does not have its stated hash");
        const auto users = awaiting_code_.extract(code.hash);
        expect(users && users.mapped().size() == code.references, "a contract has the wrong count of users");
        for (Account* account : users.mapped()) state_.set_code(*account, code.hash, code.wasm, code.first_block);
    }

    void read_some_permissions() {
        constexpr std::uint64_t batch = 32;
        std::vector<layout::PermissionRow> rows(std::min(rows_left_, batch));
        for (auto& row : rows) once([&] { unpack(in_, row); });
        const auto expect_new = [this](PermissionLevel level) {
            expect(state_.find_permission(level) == nullptr, "the permission ", level, " is repeated");
        };
        // Each of these misses the CPU's caches, and in a loop of their own the misses overlap.
        for (const auto& row : rows) expect_new(row.level);
        for (auto& row : rows) {
            expect_new(row.level);
            const Permission* parent =
                row.parent == Name{} ? nullptr : &state_.permission({row.level.actor, row.parent});
            state_.create_permission(row.level, parent, std::move(row.authority), row.last_updated).last_used =
                row.last_used;
        }
    }

    void read_link() {
        const auto [key, permission] = unpacked<std::pair<LinkKey, Name>>(in_);
        expect(!state_.links.contains(key), "a link is repeated");
        state_.add_link(key, permission);
    }

    void read_usage_config() {
        unpack(in_, state_.usage_config);
        expect(state_.usage_config.account_cpu_window != 0 && state_.usage_config.account_net_window != 0,
               "a window has no length");
    }

    void check_whole() const {
        for (std::size_t number = 0; number < seen_.size(); ++number) {
            const auto section = Section(number);
            const bool split =
                section == Section::tables || (section >= Section::rows && section < Section::permissions);
            bool needed = !split || version_ == layout::version;
            if (section == Section::genesis) needed = version_ == 2;
            if (section == Section::tables_with_rows) needed = version_ != layout::version;
            expect(seen_[number] || !needed, "it lacks the section ", layout::name_of(section));
        }
        expect(awaiting_code_.empty(), "it lacks the code of an account");
        expect(rows_owed_ == 0, "its tables do not have their stated number of rows");
    }

    InputStream& in_;
    ChainState& chain_;
    State& state_;
    const OnProgress& progress_;
    HeaderState head_;
    MemoryWatch memory_;
    std::uint64_t next_report_ = 0;
    std::uint32_t version_ = 0;
    std::bitset<layout::section_names.size()> seen_;
    std::uint64_t rows_left_ = 0;  ///< In this section.
    std::uint64_t rows_owed_ = 0;  ///< To all tables.
    std::map<Digest, std::vector<Account*>> awaiting_code_;
    Blob value_;
};

}  // namespace

std::unique_ptr<ChainState> read_snapshot(InputStream& in, const std::filesystem::path& folder,
                                          const OnProgress& progress) {
    auto chain = std::make_unique<ChainState>(folder);
    Loader loader{in, *chain, progress};
    try {
        loader.load();
    } catch (const Error& error) {
        const std::string section = loader.section_name.empty() ? "" : " in " + loader.section_name;
        fail(error.code(), "offset ", in.offset(), section, ": ", error.what());
    }
    return chain;
}

std::unique_ptr<ChainState> load_snapshot(const std::filesystem::path& file, const std::filesystem::path& folder,
                                          const OnProgress& progress) {
    InputStream in{file, layout::magic};
    std::unique_ptr<ChainState> chain;
    try {
        chain = read_snapshot(in, folder, progress);
        expect(in.at_end(), "there is more after its end");
        return chain;
    } catch (const Error& error) {
        throw InputError{concat(file.string(), ": ", chain ? concat("offset ", in.offset(), ": ") : "", error.what())};
    }
}

}  // namespace oribi::chain
