#include "tools/api/consensus_json.hpp"
#include "tools/api/queries.hpp"
#include "tools/api/transaction_json.hpp"

namespace oribi::api {
namespace {

using namespace chain;

/// A block that a request has named.
class FoundBlock {
public:
    FoundBlock(const Query& query, std::uint32_t number, const std::optional<Digest>& id = {})
        : bytes_{query.node.block(number)} {
        if (!bytes_.empty()) {
            Reader in{bytes_};
            block = BlockDecoder::split(in, batch_);
            block.id = block.header.id();
        }
        require(!bytes_.empty() && id.value_or(block.id) == block.id, ErrorCode::unknown_block_exception,
                "could not find block ", id ? to_hex(*id) : std::to_string(number));
    }
    FoundBlock(const FoundBlock&) = delete;
    FoundBlock& operator=(const FoundBlock&) = delete;

    /// By `block_num_or_id`. Text that is too short or too long for that may be taken as an id all the same.
    [[nodiscard]] static FoundBlock named(const Query& query, bool checks_length = true) {
        const std::string text = query.fields().text("block_num_or_id");
        if (const std::optional<std::uint64_t> number = parse_wrapping(text);
            number && (!checks_length || text.size() <= 2 * sizeof(Digest)))
            return {query, static_cast<std::uint32_t>(*number)};
        const std::optional<Digest> id = parse_short_digest(text);
        require(id && (!checks_length || (!text.empty() && text.size() <= 2 * sizeof(Digest) && text.size() % 2 == 0)),
                ErrorCode::block_id_type_exception, "block_num_or_id is neither the number of a block nor an id");
        return {query, Header::number_of(*id), id};
    }

    [[nodiscard]] Receipts receipts() {
        BlockDecoder{}.expand(block, batch_);
        return batch_.transactions;
    }

    Block block;

private:
    Blob bytes_;
    BlockBatch batch_;
};

/// The members that every form of a header starts with.
void add_header(JsonWriter& out, const Header& header) {
    out.add("timestamp", abi::slot_json(header.slot))
        .add("producer", header.producer)
        .add("confirmed", header.confirmed);
    out.add("previous", header.previous).add("transaction_mroot", header.transaction_root);
    out.add("action_mroot", header.action_root).add("schedule_version", header.schedule_version);
}

/// A header with its extensions as bytes.
void add_raw_header(JsonWriter& out, const Block& block) {
    add_header(out, block.header);
    if (block.header.new_producers) out.add("new_producers", *block.header.new_producers);
    out.add("header_extensions", block.header.extensions).add("producer_signature", block.signature);
}

}  // namespace

void get_info(const Query& query) {
    const State& state = query.state();
    const HeaderState& head = query.view.head();
    const BlockStamp irreversible = query.node.irreversible(), best = query.node.best_known();
    constexpr std::string_view version = "oribi-" ORIBI_VERSION;
    JsonWriter& out = query.out;
    out.object([&] {
        out.add("server_version", "00000000").add("chain_id", state.chain_id).add("head_block_num", head.number());
        out.add("last_irreversible_block_num", irreversible.number())
            .add("last_irreversible_block_id", irreversible.id);
        out.add("head_block_id", head.id()).add("head_block_time", abi::slot_json(head.header().slot));
        out.add("head_block_producer", head.header().producer);
        out.add("virtual_block_cpu_limit", state.usage.virtual_cpu_limit)
            .add("virtual_block_net_limit", state.usage.virtual_net_limit);
        out.add("block_cpu_limit", state.usage_config.cpu.maximum)
            .add("block_net_limit", state.usage_config.net.maximum);
        out.add("server_version_string", version)
            .add("fork_db_head_block_num", best.number())
            .add("fork_db_head_block_id", best.id);
        out.add("server_full_version_string", version);
        out.add("total_cpu_weight", state.usage.total_cpu_weight).add("total_net_weight", state.usage.total_net_weight);
        out.add("earliest_available_block_num", query.node.earliest_block());
        out.add("last_irreversible_block_time", abi::slot_json(irreversible.slot));
    });
}

void get_block(const Query& query) {
    FoundBlock found = FoundBlock::named(query);
    const Block& block = found.block;
    const Header& header = block.header;
    JsonWriter& out = query.out;
    out.object([&] {
        add_header(out, header);
        out.add("new_producers", header.new_producers);
        if (const std::vector<Digest> features = activated_features(header); !features.empty())
            out.key("new_protocol_features").objects(features, [&](const Digest& digest) {
                out.add("feature_digest", digest);
            });
        if (const auto schedule = find_extension<Schedule>(header.extensions, HeaderExtension::schedule))
            out.add("new_producer_schedule", *schedule);
        if (const auto extension = FinalityExtension::of(header)) out.add("finality_extension", *extension);
        out.add("producer_signature", block.signature);
        out.key("transactions").objects(found.receipts(), [&](const TransactionReceipt& receipt) {
            add_receipt_header(out, receipt);
            receipt.packed ? write_decoded(out.key("trx"), query, receipt) : void(out.add("trx", receipt.input.id));
        });
        if (has_extension(block.extensions, BlockExtension::signatures))
            out.key("additional_signatures").object([&] { out.add("signatures", block.more_signatures()); });
        if (const auto certificate =
                find_extension<QuorumCertificate>(block.extensions, BlockExtension::quorum_certificate))
            out.key("qc_extension").object([&] { out.add("qc", *certificate); });
        out.add("id", block.id).add("block_num", header.number()).add("ref_block_prefix", block_prefix(block.id));
    });
}

void get_raw_block(const Query& query) {
    FoundBlock found = FoundBlock::named(query);
    JsonWriter& out = query.out;
    out.object([&] {
        add_raw_header(out, found.block);
        out.key("transactions").objects(found.receipts(), [&](const TransactionReceipt& receipt) {
            add_receipt_header(out, receipt);
            out.key("trx").array([&] {
                receipt.packed ? write_packed(out.value(1), *receipt.packed)
                               : void(out.value(0).value(receipt.input.id));
            });
        });
        out.add("block_extensions", found.block.extensions);
    });
}

void get_block_info(const Query& query) {
    const FoundBlock found{query, query.fields().number<std::uint32_t>("block_num")};
    const Block& block = found.block;
    JsonWriter& out = query.out;
    out.object([&] {
        out.add("block_num", block.header.number())
            .add("ref_block_num", static_cast<std::uint16_t>(block.header.number()))
            .add("id", block.id);
        add_header(out, block.header);
        out.add("producer_signature", block.signature).add("ref_block_prefix", block_prefix(block.id));
    });
}

void get_block_header(const Query& query) {
    const bool has_extensions = query.fields().flag("include_extensions");
    const FoundBlock found = FoundBlock::named(query);
    JsonWriter& out = query.out;
    out.object([&] {
        out.add("id", found.block.id).key("signed_block_header").object([&] { add_raw_header(out, found.block); });
        if (has_extensions) out.add("block_extensions", found.block.extensions);
    });
}

// Since Savanna a node fills in only the header, and leaves the rest of the old form blank.
void get_block_header_state(const Query& query) {
    const FoundBlock found = FoundBlock::named(query, false);
    JsonWriter& out = query.out;
    const Json none = Json::array();
    out.object([&] {
        out.add("block_num", found.block.header.number())
            .add("dpos_proposed_irreversible_blocknum", 0)
            .add("dpos_irreversible_blocknum", 0);
        out.add("active_schedule", Schedule{}).key("blockroot_merkle").object([&] {
            out.add("_active_nodes", none).add("_node_count", 0);
        });
        out.add("producer_to_last_produced", none).add("producer_to_last_implied_irb", none);
        out.add("valid_block_signing_authority", SigningAuthority{})
            .add("confirm_count", none)
            .add("id", found.block.id);
        out.key("header").object([&] { add_raw_header(out, found.block); });
        out.key("pending_schedule").object([&] {
            out.add("schedule_lib_num", 0).add("schedule_hash", Digest{}).add("schedule", Schedule{});
        });
        out.add("activated_protocol_features", nullptr).add("additional_signatures", found.block.more_signatures());
    });
}

}  // namespace oribi::api
