#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/local_input.hpp"
#include "tools/node/table_key.hpp"

namespace oribi::cli {
namespace {

using abi::Json;

struct TableOptions {
    std::string account;
    std::string scope;
    std::string table;
    std::filesystem::path state;
};

int table(const TableOptions& options) {
    Json rows = load_chain(options.state / state_file_name)
                    .rows(name_of(options.account), node::parse_scope(options.scope), name_of(options.table));
    print(dump(Json::object().add("rows", std::move(rows))) + '\n');
    return exit_success;
}

}  // namespace

void add_table_command(CommandLine& command_line) {
    Command& command = command_line.add("table", "Print the rows of a table that push has kept");
    TableOptions& options = command.runs(table);
    command.argument("ACCOUNT", into(options.account), "The contract's account");
    command.argument("SCOPE", into(options.scope), "A number, a name or a symbol");
    command.argument("TABLE", into(options.table), "The table's name");
    command.option("--state", "DIR", into(options.state), "The folder that was given to push",
                   Command::Count::required);
}

}  // namespace oribi::cli
