#include "tools/history/traces.hpp"

#include "support/input_file.hpp"
#include "tools/abi/trace_json.hpp"
#include "tools/chain/execution/native_actions.hpp"

#include <libdeflate.h>

#include <fstream>

namespace oribi::history {
namespace {

using namespace chain;

constexpr std::string_view line_start = R"({"block":)";

using Field = abi::TraceField;

constexpr abi::TraceMember line_form[] = {{"receiver", Field::receiver},   {"account", Field::account},
                                          {"name", Field::name},           {"authorization", Field::authorization},
                                          {"data", Field::data},           {"hex_data", Field::hex_data},
                                          {"receipt", Field::receipt},     {"return_value", Field::hex_result},
                                          {"console", Field::hex_console}, {"ram_deltas", Field::ram_deltas}};

bool sets_abi(const ActionTrace& trace) {
    return trace.receiver == system_account && trace.action.account == system_account &&
           trace.action.name == "setabi"_n;
}

}  // namespace

void JsonTraces::start(const State& state) {
    for (const Account& account : state.accounts())
        if (!account.abi.bytes().empty()) stored_abis_[account.name] = account.abi;
}

void JsonTraces::write(const BlockTraces& traces) {
    const Json time = abi::slot_json(traces.block.header.slot);
    for (const TransactionTrace& transaction : traces.transactions) {
        bool is_kept = false;
        out_.text.clear();
        out_.object([&] {
            out_.add("block", traces.block.header.number()).add("block_id", traces.block.id).add("block_time", time);
            out_.add("id", transaction.id).add("status", to_string(transaction.status));
            out_.add("cpu_usage_us", transaction.billed.cpu).add("net_usage_words", transaction.billed.net / net_word);
            if (transaction.fuel) out_.add("fuel", *transaction.fuel);
            out_.key("actions").array(
                [&] { is_kept = write_actions(traces.view_of(transaction), transaction.failure.has_value()); });
        });
        if (!is_kept) continue;
        out_.end_line();
        file.append(out_.text);
        checksum = libdeflate_crc32(checksum, out_.text.data(), out_.text.size());
    }
}

bool JsonTraces::write_actions(const TransactionView& transaction, bool has_failed) {
    const abi::AbiOf abi_of = [this](Name account) -> const abi::Abi& {
        const auto stored = stored_abis_.find(account);
        return stored != stored_abis_.end() ? abis_.of(stored->second) : abis_.of({});
    };
    abi::TraceWriter writer{out_, transaction, abi_of, abi::Style::oribi};
    bool any = filter_.empty();
    for (const ActionTrace* trace : finished(transaction.actions)) {
        if (filter_.keeps(trace->receiver, trace->action)) {
            out_.object([&] { writer.add(*trace, line_form); });
            any = true;
        }
        if (!has_failed && sets_abi(*trace)) {
            const auto change = from_bytes<SetAbi>(trace->action.data);
            stored_abis_[change.account] = SharedBlob{change.abi};
            writer.forget_decoded();
        }
    }
    return any;
}

std::string describe_receipt(std::uint32_t block, const ActionReceipt& receipt, const Digest& action_digest) {
    return json_object([&](JsonWriter& out) {
               out.add("block", block).add("account", receipt.action.account).add("name", receipt.action.name);
               abi::write_receipt(out.key("receipt"), receipt, action_digest);
           }) +
           '\n';
}

std::optional<std::uint32_t> traces_checksum(const std::filesystem::path& file, std::uint64_t size) {
    if (std::error_code absent; !is_regular_file(file, absent) || file_size(file) < size) return std::nullopt;
    const InputFile in{file};
    Blob buffer(std::size_t{1} << 20);
    std::uint32_t checksum = 0;
    for (std::uint64_t done = 0; done < size; done += buffer.size()) {
        const Bytes piece = in.read(done, std::span{buffer}.first(std::min<std::uint64_t>(buffer.size(), size - done)));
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
