#include "tools/history/entry_filter.hpp"

#include "tools/history/trace_scanner.hpp"

namespace oribi::history {
namespace {

using namespace chain;

bool wants(const EntryFilter& filter, Name contract, std::optional<Name> table = {}) {
    return std::ranges::any_of(filter.wanted, [&](const EntryFilter::Wanted& one) {
        return one.contract == contract && (!table || !one.table || one.table == table);
    });
}

/// A serialised list that is still growing.
struct GrowingList {
    void add(Bytes item) {
        items.insert(items.end(), item.begin(), item.end());
        ++count;
    }
    [[nodiscard]] Blob bytes() const { return to_bytes(VarUint{count}, Verbatim{items}); }

    std::uint32_t count = 0;
    Blob items;
};

class TransactionPicker final : TraceScanner {
public:
    TransactionPicker(const EntryFilter& filter, Bytes traces) : TraceScanner{traces}, filter_{filter} {}

    Blob run() {
        GrowingList kept;
        repeat([&] {
            const std::byte* const start = in_.position();
            transaction();
            if (std::exchange(is_wanted_, false)) kept.add(in_.since(start));
        });
        return kept.bytes();
    }

private:
    void receiver_and_account() override {
        for (int i = 0; i < 2; ++i) is_wanted_ |= wants(filter_, unpacked<Name>(in_));
    }

    const EntryFilter& filter_;
    bool is_wanted_ = false;
};

/// An entry is a list of tables, and each is a version, a name and a list of rows.
class RowPicker {
public:
    explicit RowPicker(const EntryFilter& filter) : filter_{filter} {}

    void take(Bytes piece) {
        unread_.insert(unread_.end(), piece.begin(), piece.end());
        Reader in{unread_};
        std::size_t left = unread_.size();
        try {
            for (; left != 0; left = in.rest().size()) step(in);
        } catch (const Error& error) {
            if (error.code() != ErrorCode::out_of_range_exception) throw;
        }
        unread_.erase(unread_.begin(), unread_.end() - static_cast<std::ptrdiff_t>(left));
    }

    Blob finish() {
        require(unread_.empty() && rows_left_ == 0, ErrorCode::out_of_range_exception, "the deltas end too soon");
        return tables_.bytes();
    }

private:
    /// Changes nothing if the bytes end within what it reads.
    void step(Reader& in) {
        if (!has_begun_) {
            (void)unpacked<VarUint>(in);
            has_begun_ = true;
        } else if (rows_left_ == 0) {
            (void)unpacked<VarUint>(in);
            table_ = unpacked<std::string>(in);
            rows_left_ = unpacked<VarUint>(in).value;
        } else {
            const std::byte* const start = in.position();
            (void)unpacked<bool>(in);
            const auto row = unpacked<Bytes>(in);
            if (is_wanted(row)) rows_.add(in.since(start));
            if (--rows_left_ == 0 && rows_.count != 0)
                tables_.add(to_bytes(version<0>, table_, Verbatim{std::exchange(rows_, {}).bytes()}));
        }
    }

    /// After its version, a row starts with its account, or with its contract, scope and table.
    [[nodiscard]] bool is_wanted(Bytes row) const {
        if (table_ == "account" || table_ == "account_metadata")
            return wants(filter_, from_bytes<std::pair<VarUint, Name>>(row).second);
        if (!table_.starts_with("contract_")) return false;
        const TableName name = from_bytes<std::pair<VarUint, TableName>>(row).second;
        return wants(filter_, name.code, name.table);
    }

    const EntryFilter& filter_;
    Blob unread_;
    bool has_begun_ = false;
    std::string table_;
    std::uint32_t rows_left_ = 0;
    GrowingList rows_;
    GrowingList tables_;
};

}  // namespace

std::optional<EntryFilter::Wanted> EntryFilter::parse(std::string_view text) {
    const std::size_t colon = text.find(':');
    const std::optional<Name> contract = parse_name(text.substr(0, colon));
    const std::optional<Name> table =
        colon == std::string_view::npos ? std::nullopt : parse_name(text.substr(colon + 1));
    if (contract.value_or(Name{}) == Name{} || (colon != std::string_view::npos && table.value_or(Name{}) == Name{}))
        return std::nullopt;
    return {{*contract, table}};
}

Blob EntryFilter::traces(Bytes entry) const { return TransactionPicker{*this, entry}.run(); }

Blob EntryFilter::deltas(const std::function<void(const ByteSink&)>& produce) const {
    RowPicker picker{*this};
    produce([&](Bytes piece) { picker.take(piece); });
    return picker.finish();
}

}  // namespace oribi::history
