#include "tools/follower/messages.hpp"

namespace oribi::follower {

using namespace chain;

std::string_view GoAway::words() const noexcept {
    switch (reason) {
    case Reason::duplicate: return "it has this connection already";
    case Reason::wrong_chain: return "it is on another chain";
    case Reason::wrong_version: return "it speaks another version of the protocol";
    case Reason::forked: return "its irreversible blocks are other ones";
    case Reason::bad_transaction: return "it has refused a transaction";
    case Reason::benign: return "it may lack a block that was asked for";
    case Reason::authentication: return "it takes only peers that it knows";
    default: return "it gives no reason that concerns a follower";
    }
}

PeerMessage parse_message(Bytes bytes) {
    Reader in{bytes};
    const auto kind = unpacked<std::uint8_t>(in);
    require(kind < 0x80, ErrorCode::assert_exception, "its kind is unknown");
    switch (kind) {
    case Handshake::kind: return unpacked<Handshake>(in);
    case GoAway::kind: return unpacked<GoAway>(in);
    case TimeMessage::kind: return unpacked<TimeMessage>(in);
    case Notice::kind: return unpacked<Notice>(in);
    case BranchRequest::kind: return unpacked<BranchRequest>(in);
    case RangeRequest::kind: return unpacked<RangeRequest>(in);
    case BlockMessage::kind: return unpacked<BlockMessage>(in);
    default: return {};
    }
}

Blob transaction_message(const PackedTransaction& transaction) {
    Writer out;
    pack(out, transaction_kind);
    transaction.write(out);
    return std::move(out.bytes);
}

}  // namespace oribi::follower
