#include "tests/tools/follower/scripted_peer.hpp"

#include <arpa/inet.h>

namespace oribi::follower {

using namespace chain;

ScriptedPeer::ScriptedPeer(const Digest& chain_id, std::vector<Blob> blocks, Manner manner)
    : chain_id_{chain_id},
      manner_{manner},
      listener_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)},
      blocks_{std::move(blocks)},
      irreversible_{static_cast<std::uint32_t>(blocks_.size() + 1)} {
    sockaddr_in place{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof place;
    auto* const address = reinterpret_cast<sockaddr*>(&place);
    if (::bind(listener_.get(), address, size) != 0 || ::listen(listener_.get(), 4) != 0 ||
        ::getsockname(listener_.get(), address, &size) != 0)
        throw std::system_error{errno, std::generic_category()};
    address_ = concat("127.0.0.1:", ntohs(place.sin_port));
    thread_ = std::jthread{[this] { serve(); }};
}

ScriptedPeer::~ScriptedPeer() {
    const std::scoped_lock lock{mutex_};
    is_over_ = true;
    ::shutdown(listener_.get(), SHUT_RDWR);
    ::shutdown(client_.get(), SHUT_RDWR);
}

void ScriptedPeer::serve() {
    for (int client = 0; (client = ::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
        {
            const std::scoped_lock lock{mutex_};
            client_ = Descriptor{client};
            if (is_over_) return;
        }
        for (std::uint32_t size = 0; ::recv(client, &size, sizeof size, MSG_WAITALL) == sizeof size;) {
            Blob message(size);
            if (::recv(client, message.data(), size, MSG_WAITALL) != size) break;
            const std::scoped_lock lock{mutex_};
            if (manner_ != Manner::mute) answer(message);
        }
    }
}

void ScriptedPeer::answer(const Blob& message) {
    const PeerMessage parsed = parse_message(message);
    const auto head = static_cast<std::uint32_t>(blocks_.size() + 1);
    if (const auto* const handshake = std::get_if<Handshake>(&parsed)) {
        followers_irreversible_ = handshake->irreversible;
        if (handshake->generation == 1)
            send(bytes_of(Handshake{.chain_id = chain_id_,
                                    .irreversible = irreversible_,
                                    .head = head,
                                    .head_id = from_bytes<Header>(blocks_.back()).id()}));
    } else if (const auto* const range = std::get_if<RangeRequest>(&parsed)) {
        send_blocks(range->first, manner_ == Manner::stalling ? range->first + 2 : range->last);
    } else if (std::holds_alternative<BranchRequest>(parsed)) {
        send_blocks(followers_irreversible_ + 1, head);
    } else if (const auto* const time = std::get_if<TimeMessage>(&parsed)) {
        send(bytes_of(TimeMessage{time->sent, 1, 1}));
    } else if (message.front() == std::byte{transaction_kind}) {
        transactions_.push_back(message);
    }
}

void ScriptedPeer::send(const Blob& message) {
    const Blob framed = to_bytes(static_cast<std::uint32_t>(message.size()), Verbatim{message});
    ::send(client_.get(), framed.data(), framed.size(), MSG_NOSIGNAL);
}

void ScriptedPeer::send_blocks(std::uint32_t first, std::uint32_t last) {
    for (std::uint32_t block = first; block <= last; ++block)
        send(to_bytes(BlockMessage::kind, Verbatim{blocks_.at(block - 2)}));
}

void ScriptedPeer::change_to(std::vector<Blob> blocks, std::size_t count) {
    const std::scoped_lock lock{mutex_};
    blocks_ = std::move(blocks);
    send_blocks(blocks_.size() + 2 - count, blocks_.size() + 1);
}

void ScriptedPeer::send_raw(const Blob& bytes) {
    const std::scoped_lock lock{mutex_};
    ::send(client_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

std::vector<Blob> ScriptedPeer::transactions() const {
    const std::scoped_lock lock{mutex_};
    return transactions_;
}

}  // namespace oribi::follower
