#include "tools/abi/abi_cache.hpp"
#include "tools/api/table_walk.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/local_input.hpp"
#include "tools/devnode/dev_chain.hpp"

namespace oribi::cli {
namespace {

struct TableOptions {
    std::string account;
    std::string scope;
    std::string table;
    devnode::ChainOptions chain{.log = log};
    api::RowRange range;
    std::optional<std::uint32_t> limit;
};

int table(const TableOptions& options) {
    using antelope::concat;
    if (!options.chain.folder && !options.chain.snapshot)
        throw std::invalid_argument{"--state or --snapshot is required"};
    const antelope::TableName name{name_of(options.account), api::parse_scope(options.scope, abi::Style::oribi),
                                   name_of(options.table)};
    const devnode::DevChain chain{Engine{default_engine_options()}, options.chain, devnode::Use::read};
    const chain::State& state = chain.chain().state;
    chain::TableReader tables{state.tables};
    if (state.find_account(name.code) == nullptr)
        throw std::invalid_argument{concat("there is no account ", name.code)};
    abi::AbiCache abis;
    const abi::Abi& abi = abis.of(state, name.code);
    if (!abi.tables.empty() && !abi.tables.contains(to_string(name.table)) &&
        tables.find_table(name) == antelope::TableHandle::none)
        throw std::invalid_argument{concat("the ABI of ", name.code, " has no table ", name.table)};

    api::TableWalk walk{tables, name, options.range, abi::Style::oribi};
    print(json_object([&](JsonWriter& out) {
              out.key("rows").array([&] {
                  for (std::uint64_t left = options.limit ? *options.limit : ~std::uint64_t{0};
                       left != 0 && !walk.done(); --left, walk.advance())
                      if (const std::optional<antelope::Row> row = walk.row())
                          abi.write(out, &abi::Abi::tables, name.table, row->value);
              });
              if (options.limit) out.add("more", !walk.done()).add("next_key", walk.next_key());
          }) +
          '\n');
    return exit_success;
}

}  // namespace

void add_table_command(CommandLine& command_line) {
    Command& command =
        command_line.add("table", "Print the rows of a table that push or serve has kept, or of a snapshot");
    TableOptions& options = command.runs(table);
    command.argument("ACCOUNT", into(options.account), "The contract's account");
    command.argument("SCOPE", into(options.scope), "A number, a name or a symbol");
    command.argument("TABLE", into(options.table), "The table's name");
    command.option("--state", "DIR", into(options.chain.folder), "The folder that was given to push or serve");
    command.option("--snapshot", "FILE", into(options.chain.snapshot), "Read a node's snapshot");
    command.option("--index", "N", into(options.range.index_position),
                   "1 is the primary index, and 2 the first secondary one");
    command.option("--key-type", "T", into(options.range.key_type),
                   "i64, name, i128, i256, sha256, ripemd160, float64 or float128");
    command.option("--encode-type", "E", into(options.range.encode_type),
                   "hex, for bounds of i256 or float128 that are in hex");
    command.option("-L,--lower", "K", into(options.range.lower_bound), "The lowest key to show");
    command.option("-U,--upper", "K", into(options.range.upper_bound), "The highest key to show");
    command.option("-l,--limit", "N", into(options.limit), "Show at most this many rows, and the next key");
    command.flag("-r,--reverse", options.range.reverse, "Start from the highest key");
}

}  // namespace oribi::cli
