#include "tools/diff/snapshot_diff.hpp"

#include "tools/abi/abi_cache.hpp"
#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/diff/section_forms.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

namespace oribi::diff {
namespace {

using namespace chain;
using layout::Section;

/// Leaves of two objects only the fields that differ, at any depth.
void drop_common_fields(Json& a, Json& b) {
    if (a.kind != Json::Kind::object || b.kind != Json::Kind::object || a.keys != b.keys) return;
    Json first = Json::object();
    Json second = Json::object();
    for (std::size_t i = 0; i < a.keys.size(); ++i) {
        if (dump(a.items[i]) == dump(b.items[i])) continue;
        drop_common_fields(a.items[i], b.items[i]);
        first.add(a.keys[i], std::move(a.items[i]));
        second.add(b.keys[i], std::move(b.items[i]));
    }
    // Decoding can hide a difference, such as bytes after a row's last field.
    if (first.keys.empty()) return;
    a = std::move(first);
    b = std::move(second);
}

class Comparison {
public:
    Comparison(const ChainState& first, const ChainState& second, std::size_t most_rows)
        : sides_{Side{first}, Side{second}}, most_rows_{most_rows} {}

    std::optional<SectionDifference> compare(Section section) {
        result_ = {layout::name_of(section)};
        if (section >= Section::rows && section < Section::permissions) {
            // Their order follows from that of the tables.
            compare_contract_rows(static_cast<Index>(static_cast<int>(section) - static_cast<int>(Section::rows)));
            return result_.count != 0 ? std::optional{std::move(result_)} : std::nullopt;
        }
        if (sides_[0].hash(section) == sides_[1].hash(section)) return std::nullopt;
        if (section == Section::block_state)
            add([&] { return RowDifference{"head", sides_[0].describe_head(), sides_[1].describe_head()}; });
        else
            compare_objects(section);
        return std::move(result_);
    }

private:
    struct Side {
        const ChainState& chain;
        mutable abi::AbiCache abis;

        [[nodiscard]] Digest hash(Section section) const {
            Sha256 sha;
            for_each_row(chain, section, [&](Bytes row) { sha.append(row.data(), row.size()); });
            return sha.finish();
        }

        [[nodiscard]] Json describe_head() const {
            const auto hex = [](const auto& value) { return Json::string(to_hex(hash_of(value))); };
            Json json = Json::object();
            json.add("block", Json::number(chain.block())).add("id", Json::string(to_hex(chain.head->id())));
            json.add("legacy_state_hash", hex(chain.head->legacy)).add("savanna_state_hash", hex(chain.head->savanna));
            return std::move(json.add("finality_tree_hash", hex(chain.finality)));
        }

        [[nodiscard]] std::optional<Row> find(const TableName& name, Index index, std::uint64_t primary) const {
            return TableReader{chain.state.tables}.find_row(name, primary, index);
        }

        /// Null if the ABI does not describe the row.
        [[nodiscard]] Json decoded(const TableName& name, Bytes row) const try {
            const abi::Abi& abi = abis.of(chain.state, name.code);
            const auto type = abi.tables.find(to_string(name.table));
            return type != abi.tables.end() ? abi.decode(type->second, row) : Json{};
        } catch (const std::invalid_argument&) {
            return {};
        }

        [[nodiscard]] Json describe(const TableName& name, Index index, const std::optional<Row>& row) const {
            if (!row) return {};
            Json json = Json::object();
            json.add("payer", Json::string(to_string(row->payer)));
            if (index == Index::primary)
                if (Json value = decoded(name, row->value); value.kind != Json::Kind::null)
                    json.add("value", std::move(value));
            return std::move(json.add("hex", Json::string(to_hex(row->value))));
        }
    };

    /// `describe` is called only for those that are shown.
    void add(const auto& describe) {
        if (result_.count++ >= most_rows_) return;
        RowDifference& row = result_.rows.emplace_back(describe());
        drop_common_fields(row.first, row.second);
    }

    void compare_contract_rows(Index index) {
        for (const bool from_first : {true, false}) {
            const Tables& tables = sides_[from_first ? 0 : 1].chain.state.tables;
            tables.for_each_table([&](TableHandle table, const TableInfo& info) {
                const TableName& name = info.name;
                tables.for_each_row(table, index, [&](const Row& row) {
                    const std::optional<Row> other = sides_[from_first ? 1 : 0].find(name, index, row.primary);
                    if (other &&
                        (!from_first || (other->payer == row.payer && std::ranges::equal(other->value, row.value))))
                        return;
                    add([&] {
                        return RowDifference{concat(name.code, " ", name.scope, " ", name.table, " ", row.primary),
                                             sides_[0].describe(name, index, from_first ? row : other),
                                             sides_[1].describe(name, index, from_first ? other : row)};
                    });
                });
            });
        }
    }

    void compare_objects(Section section) {
        const SectionForm form = form_of(section);
        const auto for_each = [&](const Side& side, const auto& visit) {
            std::uint64_t position = 0;
            for_each_row(side.chain, section, [&](Bytes row) {
                visit(form.key_size != 0 ? to_hex(row.subspan(form.key_offset, form.key_size))
                                         : concat("row ", position++),
                      row);
            });
        };
        boost::unordered_flat_map<std::string, Blob> unmatched;
        for_each(sides_[1], [&](const std::string& key, Bytes row) { unmatched[key].assign(row.begin(), row.end()); });
        for_each(sides_[0], [&](const std::string& key, Bytes row) {
            const auto found = unmatched.find(key);
            const Bytes other = found != unmatched.end() ? found->second : Bytes{};
            if (!std::ranges::equal(row, other)) add([&] { return describe(form, key, row, other); });
            unmatched.erase(key);
        });
        for_each(sides_[1], [&](const std::string& key, Bytes row) {
            if (unmatched.contains(key)) add([&] { return describe(form, key, {}, row); });
        });
    }

    /// A row that is absent is empty.
    [[nodiscard]] RowDifference describe(const SectionForm& form, std::string key, Bytes first, Bytes second) const {
        const auto decode = [&](Bytes row) {
            try {
                return row.empty() ? Json{} : abi_.decode(form.type, row);
            } catch (const std::invalid_argument&) {
                return Json::string(to_hex(row));
            }
        };
        RowDifference result{std::move(key), decode(first), decode(second)};
        const Json& either = first.empty() ? result.second : result.first;
        if (form.key_fields.empty() || either.kind != Json::Kind::object) return result;
        result.key.clear();
        for (const std::string_view field : form.key_fields)
            result.key += (result.key.empty() ? "" : " ") + (either[field].text.empty() ? "''" : either[field].text);
        return result;
    }

    std::array<Side, 2> sides_;
    std::size_t most_rows_;
    abi::Abi abi_ = snapshot_abi();
    SectionDifference result_;
};

}  // namespace

std::vector<SectionDifference> compare_states(const ChainState& first, const ChainState& second,
                                              std::size_t most_rows) {
    Comparison comparison{first, second, most_rows};
    std::vector<SectionDifference> differences;
    for (int section = 0; section <= static_cast<int>(Section::usage_config); ++section)
        if (auto difference = comparison.compare(static_cast<Section>(section)))
            differences.push_back(std::move(*difference));
    return differences;
}

}  // namespace oribi::diff
