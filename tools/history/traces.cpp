#include "tools/history/traces.hpp"

#include "tools/abi/builtin_types.hpp"
#include "tools/chain/execution/native_actions.hpp"

#include <fmt/format.h>
#include <libdeflate.h>

#include <fstream>

// Apart from decoded data, every string here is a name, hex, a time or a status, and needs no escaping.

namespace oribi::history {
namespace {

using namespace chain;

constexpr std::string_view line_start = R"({"block":)";

template <class... Args>
void append(std::string& json, fmt::format_string<Args...> format, Args&&... arguments) {
    fmt::format_to(std::back_inserter(json), format, std::forward<Args>(arguments)...);
}

/// Closes a list whose elements each ended in a comma.
void close_list(std::string& json) {
    if (json.ends_with(',')) json.pop_back();
    json += ']';
}

void append_receipt(std::string& json, const ActionReceipt& receipt, const Digest& action_digest) {
    append(json, R"({{"receiver":"{}","act_digest":"{}","global_sequence":{},"recv_sequence":{},"auth_sequence":[)",
           to_string(receipt.receiver), to_hex(action_digest), receipt.global_sequence, receipt.recv_sequence);
    for (const AuthSequence& entry : receipt.auth_sequence)
        append(json, R"(["{}",{}],)", to_string(entry.actor), std::uint64_t{entry.sequence});
    close_list(json);
    append(json, R"(,"code_sequence":{},"abi_sequence":{}}})", receipt.code_sequence.value, receipt.abi_sequence.value);
}

void append_action(std::string& json, const ActionTrace& trace, const ActionReceipt& receipt, const Digest& digest,
                   std::string_view data) {
    append(json, R"({{"receiver":"{}","account":"{}","name":"{}","authorization":[)", to_string(receipt.receiver),
           to_string(receipt.action.account), to_string(receipt.action.name));
    for (const PermissionLevel level : receipt.action.authorization)
        append(json, R"({{"actor":"{}","permission":"{}"}},)", to_string(level.actor), to_string(level.permission));
    close_list(json);
    append(json, R"(,"data":{},"hex_data":"{}","receipt":)", data, to_hex(receipt.action.data));
    append_receipt(json, receipt, digest);
    append(json, R"(,"return_value":"{}","console":"{}","ram_deltas":[)", to_hex(receipt.return_value),
           to_hex(trace.console));
    for (const RamDelta& delta : trace.ram_deltas)
        append(json, R"({{"account":"{}","delta":{}}},)", to_string(delta.account), std::int64_t{delta.bytes});
    close_list(json);
    json += "},";
}

std::string time_text(BlockSlot slot) {
    const Blob bytes = to_bytes(slot);
    Reader in{bytes};
    return abi::find_builtin("block_timestamp_type")->decode(in).text;
}

bool same_data(const Action& a, const Action& b) {
    return a.account == b.account && a.name == b.name && std::ranges::equal(a.data, b.data);
}

bool sets_abi(const ActionReceipt& receipt) {
    return receipt.receiver == system_account && receipt.action.account == system_account &&
           receipt.action.name == "setabi"_n;
}

}  // namespace

void JsonTraces::start(const State& state) {
    for (const Account& account : state.accounts()) abis_.set(account.name, account.abi);
}

void JsonTraces::write(const BlockTraces& traces) {
    const Header& header = traces.block.header;
    const std::string block = fmt::format(R"({}{},"block_id":"{}","block_time":"{}")", line_start, header.number(),
                                          to_hex(traces.block.id), time_text(header.slot));
    for (const TransactionTrace& transaction : traces.transactions) {
        json_ = block;
        append(json_, R"(,"id":"{}","status":"{}","cpu_usage_us":{},"net_usage_words":{},"actions":[)",
               to_hex(transaction.id), to_string(transaction.status), transaction.billed.cpu,
               transaction.billed.net / net_word);
        if (!append_actions(traces, transaction)) continue;
        close_list(json_);
        file.append(json_ += "}\n");
        checksum = libdeflate_crc32(checksum, json_.data(), json_.size());
    }
}

bool JsonTraces::append_actions(const BlockTraces& traces, const TransactionTrace& transaction) {
    bool any = filter_.empty();
    std::string data;
    const Action* decoded = nullptr;
    for (const ActionTrace* trace : finished(traces.actions_of(transaction))) {
        const auto [receipt, digest] = traces.receipt_of(transaction, *trace);
        const Action& action = receipt.action;
        if (filter_.keeps(receipt.receiver, action)) {
            // A notification shares the data of its action.
            if (decoded == nullptr || !same_data(*decoded, action))
                data = dump(abis_.of(action.account).decode(&abi::Abi::actions, action.name, action.data));
            decoded = &action;
            append_action(json_, *trace, receipt, digest, data);
            any = true;
        }
        if (!transaction.failure && sets_abi(receipt)) {
            const auto change = from_bytes<SetAbi>(action.data);
            abis_.set(change.account, change.abi);
            decoded = nullptr;
        }
    }
    return any;
}

std::string describe_receipt(std::uint32_t block, const ActionReceipt& receipt, const Digest& action_digest) {
    std::string json;
    append(json, R"({}{},"account":"{}","name":"{}","receipt":)", line_start, block, to_string(receipt.action.account),
           to_string(receipt.action.name));
    append_receipt(json, receipt, action_digest);
    return json + "}\n";
}

std::optional<std::uint32_t> traces_checksum(const std::filesystem::path& file, std::uint64_t size) {
    if (std::error_code absent; !is_regular_file(file, absent) || file_size(file) < size) return std::nullopt;
    std::ifstream in{file, std::ios::binary};
    std::string piece(std::size_t{1} << 20, '\0');
    std::uint32_t checksum = 0;
    for (; size != 0; size -= piece.size()) {
        piece.resize(std::min<std::uint64_t>(piece.size(), size));
        if (!in.read(piece.data(), std::ssize(piece))) return std::nullopt;
        checksum = libdeflate_crc32(checksum, piece.data(), piece.size());
    }
    return checksum;
}

std::uint64_t traces_size_up_to(const std::filesystem::path& file, std::uint32_t last) {
    if (std::error_code absent; !is_regular_file(file, absent)) return 0;
    std::ifstream in{file, std::ios::binary};
    std::uint64_t size = 0;
    for (std::string line; std::getline(in, line) && !in.eof() && line.starts_with(line_start); size += line.size() + 1)
        if (std::strtoull(&line[line_start.size()], nullptr, 10) > last) break;
    return size;
}

}  // namespace oribi::history
