#pragma once

#include "tools/follower/intake.hpp"
#include "tools/follower/messages.hpp"
#include "tools/net/peer_link.hpp"

namespace oribi::follower {

/// Keeps a connection to each peer, asks them for the blocks that the tree lacks, and drops those that fail. Only the
/// loop's thread may use it, apart from `status`.
///
/// While some peer's irreversible block is beyond the tree, one peer is asked for that whole range. After that the
/// peers send new blocks by themselves, and one whose block does not link is asked for its branch.
class Peers {
public:
    struct Status {
        std::atomic<std::uint32_t> connected;
        std::atomic<std::uint32_t> highest_block;  ///< The latest that a connected peer has told of.
        std::atomic<std::uint64_t> dropped;
    };

    /// Throws `std::invalid_argument` for an address of the wrong form.
    Peers(net::EventLoop& loop, const FollowOptions& options, const Digest& chain_id, const BlockTree& tree,
          Intake& intake);

    /// Decides what to ask for next.
    void review();
    void on_bad_block(ConnectionId source, const std::string& cause);
    void on_unlinkable(ConnectionId source);
    void relay(const Blob& transaction_message);

    [[nodiscard]] const Status& status() const noexcept { return status_; }
    /// Throws `std::invalid_argument`.
    static void check_address(const std::string& address) { (void)Peer::at(address); }

private:
    using Clock = std::chrono::steady_clock;

    /// What is known for as long as a connection lasts.
    struct Connection {
        Connection(ConnectionId number, net::EventLoop& loop, const std::string& address,
                   net::PeerLink::Handlers handlers)
            : id{number}, link{loop, address, std::move(handlers)} {}

        ConnectionId id;
        net::PeerLink link;
        Clock::time_point opened = Clock::now();
        Clock::time_point last_heard = opened;
        Clock::time_point next_heartbeat = opened;
        Clock::time_point next_branch_request = opened;
        std::uint16_t handshakes = 0;
        bool has_greeted = false;
        bool takes_transactions = true;
        std::uint32_t earliest = 0;
        std::uint32_t irreversible = 0;
        std::uint32_t highest = 0;
        std::optional<Digest> announced_head;  ///< It is forgotten once it has been asked for.
        bool sent_unlinkable = false;
        bool thinks_us_behind = false;  ///< It sends no new blocks until a handshake says otherwise.
        unsigned requests_in_vain = 0;  ///< For its branch, since it last sent a block that linked.
    };

    struct Peer {
        [[nodiscard]] static Peer at(std::string address);

        std::string address;
        bool gives_blocks = true;
        bool takes_transactions = true;
        std::unique_ptr<Connection> connection;
        Clock::time_point next_dial;
        unsigned failures = 0;  ///< In a row.
        std::string last_cause;
    };

    /// The range of irreversible blocks that is on its way.
    struct Range {
        Peer* source;
        std::uint32_t next;
        std::uint32_t last;
        Clock::time_point counted_since;
        std::size_t progress = 0;  ///< Since then.
    };

    void tick();
    void dial(Peer& peer);
    void check_timely(Peer& peer);
    /// With a `reason`, the peer is told.
    void drop(Peer& peer, const std::string& cause, std::optional<GoAway::Reason> reason = {});
    [[nodiscard]] Peer* find(ConnectionId id);
    void greet(Connection& connection);
    [[nodiscard]] bool request_range(const BlockTree::Tips& tips);
    void request_branch(Peer& peer, const BlockTree::Tips& tips);

    void take(Peer& peer, Blob bytes);
    void take(Peer& peer, const Handshake& handshake);
    void take(Peer& peer, const Notice& notice);
    void take(Peer& peer, const chain::Header& header, Blob bytes);

    net::EventLoop& loop_;
    const FollowOptions& options_;
    Digest chain_id_;
    Digest node_id_;
    const BlockTree& tree_;
    Intake& intake_;
    std::vector<Peer> peers_;
    std::optional<Range> range_;
    ConnectionId connections_made_ = 0;
    Status status_{};
};

}  // namespace oribi::follower
