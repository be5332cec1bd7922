#include "tools/history/traces.hpp"

#include <fmt/format.h>

#include <fstream>

// Every string here is a name, hex or a status, so none needs escaping.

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

void append_action(std::string& json, const ActionReceipt& receipt, const ActionDetail& detail, const Digest& digest) {
    append(json, R"({{"receiver":"{}","account":"{}","name":"{}","receipt":)", to_string(receipt.receiver),
           to_string(receipt.action.account), to_string(receipt.action.name));
    append_receipt(json, receipt, digest);
    append(json, R"(,"return_value":"{}","console":"{}","ram_deltas":[)", to_hex(receipt.return_value),
           to_hex(std::as_bytes(std::span{detail.console})));
    for (const RamDelta& delta : detail.ram_deltas)
        append(json, R"({{"account":"{}","delta":{}}},)", to_string(delta.account), delta.bytes);
    close_list(json);
    json += "},";
}

void append_undone(std::string& json, const TransactionTrace& transaction, FeatureSet features) {
    ReceiptHasher hasher;
    hasher.digest(transaction.undone, features);
    for (std::size_t i = 0; i < transaction.undone.size(); ++i)
        append_action(json, transaction.undone[i], transaction.undone_details[i], hasher.action_digests()[i]);
}

void append_traces(std::string& json, const BlockTraces& traces) {
    std::size_t next = traces.first_receipt;
    for (const TransactionTrace& transaction : traces.transactions) {
        append(json, R"({}{},"id":"{}","status":"{}","actions":[)", line_start, traces.block, to_hex(transaction.id),
               to_string(transaction.status));
        for (; next < transaction.end; ++next) {
            append_action(json, traces.log.receipts[next], traces.log.details[next],
                          traces.action_digests[next - traces.first_receipt]);
        }
        if (!transaction.undone.empty()) append_undone(json, transaction, traces.features);
        close_list(json);
        json += "}\n";
    }
}

}  // namespace

void JsonTraces::on_suspect(Divergence& divergence, std::uint32_t block, const ActionReceipt& receipt,
                            const Digest& digest) {
    std::string& json = divergence.receipts;
    append(json, R"({}{},"account":"{}","name":"{}","receipt":)", line_start, block, to_string(receipt.action.account),
           to_string(receipt.action.name));
    append_receipt(json, receipt, digest);
    json += "}\n";
}

std::uint64_t traces_size_up_to(const std::filesystem::path& file, std::uint32_t last) {
    if (std::error_code absent; !is_regular_file(file, absent)) return 0;
    std::ifstream in{file, std::ios::binary};
    std::uint64_t size = 0;
    for (std::string line; std::getline(in, line) && !in.eof() && line.starts_with(line_start); size += line.size() + 1)
        if (std::strtoull(&line[line_start.size()], nullptr, 10) > last) break;
    return size;
}

void JsonTraces::on_traces(const BlockTraces& traces) {
    json_.clear();
    append_traces(json_, traces);
    file->append(json_);
}

}  // namespace oribi::history
