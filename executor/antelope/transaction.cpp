#include "executor/antelope/serial.hpp"

namespace oribi::antelope {

void ActionList::Iterator::decode() {
    Reader reader{rest_};
    unpack(reader, action_);
    rest_ = reader.rest();
}

Transaction parse_transaction(Bytes packed) { return from_bytes<Transaction>(packed); }

std::vector<std::byte> serialize(const Transaction& transaction) { return to_bytes(transaction); }

}  // namespace oribi::antelope
