#pragma once

#include "support/descriptor.hpp"
#include "tools/follower/messages.hpp"

#include <mutex>
#include <thread>

namespace oribi::follower {

/// Plays a node for one follower at a time, on loopback.
class ScriptedPeer {
public:
    enum class Manner : std::uint8_t { helpful, mute, stalling };

    /// `blocks` start with block 2. It calls the last one irreversible.
    ScriptedPeer(const Digest& chain_id, std::vector<Blob> blocks, Manner manner = Manner::helpful);
    ~ScriptedPeer();

    /// Makes these its blocks, and sends the last `count` of them, as a node does that has just got them.
    void change_to(std::vector<Blob> blocks, std::size_t count);
    /// Sends bytes as they are.
    void send_raw(const Blob& bytes);

    [[nodiscard]] std::vector<Blob> transactions() const;
    [[nodiscard]] const std::string& address() const noexcept { return address_; }

private:
    void serve();
    void answer(const Blob& message);
    void send(const Blob& message);
    void send_blocks(std::uint32_t first, std::uint32_t last);

    Digest chain_id_;
    Manner manner_;
    Descriptor listener_;
    std::string address_;

    mutable std::mutex mutex_;
    std::vector<Blob> blocks_;
    std::uint32_t irreversible_;
    std::uint32_t followers_irreversible_ = 0;
    std::vector<Blob> transactions_;
    Descriptor client_;
    bool is_over_ = false;
    std::jthread thread_;
};

}  // namespace oribi::follower
