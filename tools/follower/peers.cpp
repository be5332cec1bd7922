#include "tools/follower/peers.hpp"

#include "tools/chain/wall_clock.hpp"

#include <random>
#include <set>

namespace oribi::follower {
namespace {

using namespace chain;
using Reason = GoAway::Reason;

// These are multiples of `FollowOptions::patience`.
constexpr int time_to_greet = 2;
constexpr int longest_silence = 6;
constexpr int longest_pause = 6;

/// In each span of patience, a range must bring more blocks than the chain makes meanwhile, or else this many bytes.
constexpr std::size_t least_range_bytes = 1 << 20;
constexpr std::size_t least_range_blocks = 16;
constexpr unsigned most_requests_in_vain = 5;

std::int64_t now_in_nanoseconds() { return wall_time() * 1000; }

Digest random_id() {
    std::random_device random;
    return hash_of(random(), random(), random(), random());
}

}  // namespace

Peers::Peer Peers::Peer::at(std::string address) {
    Peer peer{.gives_blocks = !address.ends_with(":trx"), .takes_transactions = !address.ends_with(":blk")};
    if (!peer.gives_blocks || !peer.takes_transactions) address.resize(address.rfind(':'));
    if (!net::PeerLink::is_address(address)) throw std::invalid_argument{"HOST:PORT"};
    peer.address = std::move(address);
    return peer;
}

Peers::Peers(net::EventLoop& loop, const FollowOptions& options, const Digest& chain_id, const BlockTree& tree,
             Intake& intake)
    : loop_{loop}, options_{options}, chain_id_{chain_id}, node_id_{random_id()}, tree_{tree}, intake_{intake} {
    for (const std::string& address : std::set(options.peers.begin(), options.peers.end()))
        peers_.push_back(Peer::at(address));
    // Not every follower of a published list should sync from its first peer.
    std::ranges::shuffle(peers_, std::mt19937{from_bytes<std::uint32_t>(node_id_)});
    loop.post([this] { tick(); });
    loop.every(std::chrono::ceil<std::chrono::milliseconds>(options.patience / 25), [this] { tick(); });
}

void Peers::tick() {
    for (Peer& peer : peers_) {
        if (peer.connection) check_timely(peer);
        if (!peer.connection && Clock::now() >= peer.next_dial) dial(peer);
    }
    review();
}

void Peers::dial(Peer& peer) {
    peer.connection = std::make_unique<Connection>(
        ++connections_made_, loop_, peer.address,
        net::PeerLink::Handlers{.on_open = [this, &peer] { greet(*peer.connection); },
                                .on_message = [this, &peer](Blob bytes) { take(peer, std::move(bytes)); },
                                .has_room = [this] { return intake_.has_room(); },
                                .on_lost = [this, &peer](const std::string& cause) { drop(peer, cause); }});
}

void Peers::check_timely(Peer& peer) {
    Connection& connection = *peer.connection;
    const Clock::time_point now = Clock::now();
    const bool is_source = range_ && range_->source == &peer;
    // A peer that is not being read cannot be blamed.
    if (!intake_.has_room()) {
        connection.last_heard = now;
        if (is_source) range_->progress = least_range_bytes;
    }
    if (!connection.has_greeted && now > connection.opened + time_to_greet * options_.patience && intake_.has_room())
        return drop(peer, "it has sent no handshake");
    if (now > connection.last_heard + longest_silence * options_.patience)
        return drop(peer, "it is silent", Reason::benign);
    if (is_source && now > range_->counted_since + options_.patience) {
        if (range_->progress < least_range_bytes)
            return drop(peer, concat("it is too slow in sending block ", range_->next), Reason::benign);
        range_->counted_since = now;
        range_->progress = 0;
    }
    if (!connection.has_greeted || now < connection.next_heartbeat) return;
    connection.next_heartbeat = now + options_.patience;
    connection.link.send(bytes_of(TimeMessage{.sent = now_in_nanoseconds()}));
}

void Peers::drop(Peer& peer, const std::string& cause, std::optional<Reason> reason) {
    const std::unique_ptr<Connection> connection = std::move(peer.connection);
    if (reason) connection->link.send(bytes_of(GoAway{*reason}));
    if (range_ && range_->source == &peer) range_.reset();
    if (connection->has_greeted) --status_.connected;
    ++status_.dropped;

    const std::chrono::nanoseconds longest = longest_pause * options_.patience;
    if (Clock::now() > connection->opened + 2 * longest) peer.failures = 0;
    const bool is_at_fault = reason && *reason != Reason::benign;
    peer.next_dial =
        Clock::now() +
        (is_at_fault ? longest : std::min(longest, options_.patience / 10 * (1 << std::min(peer.failures, 10U))));
    const bool is_news = std::exchange(peer.last_cause, cause) != cause || peer.failures == 0;
    options_.log(is_news ? LogLevel::warning : LogLevel::debug, concat("peer ", peer.address, " is dropped: ", cause));
    ++peer.failures;
}

Peers::Peer* Peers::find(ConnectionId id) {
    const auto found =
        std::ranges::find_if(peers_, [&](const Peer& peer) { return peer.connection && peer.connection->id == id; });
    return found == peers_.end() ? nullptr : &*found;
}

void Peers::on_bad_block(ConnectionId source, const std::string& cause) {
    if (Peer* const peer = find(source)) drop(*peer, "it sent a bad block: " + cause, Reason::bad_block);
}

void Peers::on_unlinkable(ConnectionId source) {
    Peer* const peer = find(source);
    if (peer == nullptr) return;
    if (range_ && range_->source == peer)
        return drop(*peer, "its irreversible blocks do not follow from this chain's", Reason::forked);
    peer->connection->sent_unlinkable = true;
}

void Peers::relay(const Blob& transaction_message) {
    for (const Peer& peer : peers_)
        if (peer.takes_transactions && peer.connection && peer.connection->has_greeted &&
            peer.connection->takes_transactions)
            peer.connection->link.send(transaction_message);
}

void Peers::greet(Connection& connection) {
    const BlockTree::Tips tips = tree_.tips();
    const HeaderState& head = tips.best->number() > tips.final->number() ? *tips.best : *tips.final;
    // Only a connection's first handshake may have the number 1.
    connection.handshakes = std::min<std::uint16_t>(connection.handshakes + 1, INT16_MAX);
    connection.thinks_us_behind = false;
    connection.link.send(bytes_of(Handshake{.chain_id = chain_id_,
                                            .node_id = node_id_,
                                            .time = now_in_nanoseconds(),
                                            .address = "follower:0 - " + to_hex(node_id_).substr(0, 7),
                                            .irreversible = tips.final->number(),
                                            .irreversible_id = tips.final->id(),
                                            .head = head.number(),
                                            .head_id = head.id(),
                                            .system = "linux",
                                            .agent = "oribi " ORIBI_VERSION,
                                            .generation = static_cast<std::int16_t>(connection.handshakes)}));
}

void Peers::review() {
    std::uint32_t highest = 0;
    for (const Peer& peer : peers_)
        if (peer.connection) highest = std::max(highest, peer.connection->highest);
    status_.highest_block = highest;
    if (range_ || !intake_.is_idle()) return;
    const BlockTree::Tips tips = tree_.tips();
    if (request_range(tips)) return;
    for (Peer& peer : peers_)
        if (peer.gives_blocks && peer.connection && peer.connection->has_greeted) request_branch(peer, tips);
}

// The blocks after the final one may be of a branch that has lost, so a range starts there.
bool Peers::request_range(const BlockTree::Tips& tips) {
    const std::uint32_t first = tips.final->number() + 1;
    Peer* source = nullptr;
    for (Peer& peer : peers_) {
        if (!peer.gives_blocks || !peer.connection ||
            peer.connection->irreversible <= std::max(tips.best->number(), first - 1))
            continue;
        if (peer.connection->earliest > first)
            drop(peer, concat("block ", first, " is needed, and it has none before ", peer.connection->earliest),
                 Reason::benign);
        else if (source == nullptr || peer.failures < source->failures)
            source = &peer;
    }
    if (source == nullptr) return false;
    Connection& connection = *source->connection;
    range_ = {source, first, std::exchange(connection.irreversible, 0), Clock::now()};
    connection.link.send(bytes_of(RangeRequest{first, range_->last}));
    options_.log(LogLevel::debug, concat("asking ", source->address, " for blocks ", first, " to ", range_->last));
    for (const Peer& peer : peers_)
        if (peer.connection) peer.connection->thinks_us_behind = true;
    return true;
}

void Peers::request_branch(Peer& peer, const BlockTree::Tips& tips) {
    Connection& connection = *peer.connection;
    const std::optional<Digest>& head = connection.announced_head;
    const bool has_more =
        connection.sent_unlinkable || (head && Header::number_of(*head) > tips.final->number() && !tree_.find(*head));
    if ((!has_more && !connection.thinks_us_behind) || Clock::now() < connection.next_branch_request) return;
    if (connection.sent_unlinkable && ++connection.requests_in_vain > most_requests_in_vain)
        return drop(peer, concat("its blocks do not follow from the irreversible block ", tips.final->number()),
                    Reason::forked);
    greet(connection);
    if (has_more) connection.link.send(bytes_of(BranchRequest{.blocks = {IdList::Mode::catch_up}}));
    connection.announced_head.reset();
    connection.sent_unlinkable = false;
    connection.next_branch_request = Clock::now() + options_.patience / (has_more ? 10 : 100);
}

void Peers::take(Peer& peer, Blob bytes) {
    Connection& connection = *peer.connection;
    connection.last_heard = Clock::now();
    PeerMessage message;
    try {
        message = parse_message(bytes);
    } catch (const Error& error) {
        return drop(peer, concat("it sent a malformed message: ", error.what()), Reason::fatal);
    }
    if (const auto* const farewell = std::get_if<GoAway>(&message))
        return drop(peer, concat("it has left: ", farewell->words()));
    if (const auto* const handshake = std::get_if<Handshake>(&message)) return take(peer, *handshake);
    if (const auto* const time = std::get_if<TimeMessage>(&message); time != nullptr && time->asked == 0)
        return connection.link.send(bytes_of(TimeMessage{time->sent, now_in_nanoseconds(), now_in_nanoseconds()}));
    if (!connection.has_greeted) return;
    if (const auto* const notice = std::get_if<Notice>(&message)) return take(peer, *notice);
    if (const auto* const block = std::get_if<BlockMessage>(&message))
        return take(peer, block->header, std::move(bytes));
    // The peer would wait for an answer, and this sends it on to another node at once.
    if (const auto* const range = std::get_if<RangeRequest>(&message); range != nullptr && range->last != 0)
        drop(peer, "it asks for blocks, which a follower does not serve", Reason::benign);
}

void Peers::take(Peer& peer, const Handshake& handshake) {
    if (handshake.chain_id != chain_id_)
        return drop(peer, "it is on another chain: " + to_hex(handshake.chain_id), Reason::wrong_chain);
    Connection& connection = *peer.connection;
    if (!std::exchange(connection.has_greeted, true)) {
        ++status_.connected;
        options_.log(peer.failures < 2 ? LogLevel::info : LogLevel::debug,
                     concat("peer ", peer.address, " is at block ", handshake.head));
    }
    connection.takes_transactions = handshake.address.find(":blk") == std::string::npos;
    if (handshake.address.find(":trx") != std::string::npos) return;
    connection.irreversible = handshake.irreversible;
    connection.highest = handshake.head;
    connection.announced_head = handshake.head_id;
    review();
}

void Peers::take(Peer& peer, const Notice& notice) {
    using enum IdList::Mode;
    Connection& connection = *peer.connection;
    const IdList& blocks = notice.blocks;
    if ((blocks.mode != catch_up && blocks.mode != far_behind) || blocks.ids.empty()) return;
    connection.announced_head = blocks.ids.front();
    connection.highest = Header::number_of(blocks.ids.front());
    if (blocks.ids.size() > 1) connection.earliest = Header::number_of(blocks.ids[1]);
    if (blocks.mode == far_behind) {
        connection.irreversible = notice.transactions.number;
        connection.thinks_us_behind = true;
    }
    review();
}

void Peers::take(Peer& peer, const Header& header, Blob bytes) {
    if (!peer.gives_blocks) return;
    Connection& connection = *peer.connection;
    connection.highest = std::max(connection.highest, header.number());
    if (!range_) {
        if (connection.requests_in_vain != 0 && tree_.find(header.previous) &&
            header.number() > tree_.tips().final->number())
            connection.requests_in_vain = 0;
        return intake_.add(connection.id, std::move(bytes));
    }
    // New blocks cannot link yet, and are asked for again after the range.
    if (range_->source != &peer || header.number() != range_->next) return;
    range_->progress += std::max(bytes.size(), least_range_bytes / least_range_blocks);
    intake_.add(connection.id, std::move(bytes));
    if (range_->next++ == range_->last) range_.reset();
}

}  // namespace oribi::follower
