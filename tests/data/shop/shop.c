// A contract that sells from a table of stock. docs/debugging.md has the command that makes shop.wasm of it.

typedef unsigned long long u64;

int read_action_data(void* out, int size);
int db_find_i64(u64 code, u64 scope, u64 table, u64 primary);
int db_get_i64(int row, void* out, int size);
void db_update_i64(int row, u64 payer, const void* value, int size);
void eosio_assert(int holds, const char* message);

static const u64 stock_table = 0xc668880000000000;

struct item {
    u64 id;
    u64 count;
};

static void check(int holds, const char* message) { eosio_assert(holds, message); }

__attribute__((noinline)) static void take(u64 self, struct item order) {
    struct item stock;
    const int row = db_find_i64(self, self, stock_table, order.id);
    check(row >= 0, "no such item");
    db_get_i64(row, &stock, sizeof stock);
    check(stock.count >= order.count, "out of stock");
    stock.count -= order.count;
    db_update_i64(row, 0, &stock, sizeof stock);
}

void apply(u64 self, u64 code, u64 action) {
    struct item order;
    read_action_data(&order, sizeof order);
    take(self, order);
}
