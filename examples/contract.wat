;; The contract of the example nodes. An action is three i64: from, to and an amount.
;; It never finishes a transfer to oneself, which shows the node's deadline.
(module
  (import "env" "read_action" (func $read_action (param i32 i32)))
  (import "env" "balance" (func $balance (param i64) (result i64)))
  (import "env" "set_balance" (func $set_balance (param i64 i64)))
  (import "env" "fail" (func $fail (param i32 i32)))
  (memory 1)
  (data (i32.const 64) "overdrawn")

  (func $add (param $account i64) (param $amount i64)
    (local.set $amount (i64.add (call $balance (local.get $account)) (local.get $amount)))
    (if (i64.lt_s (local.get $amount) (i64.const 0)) (then (call $fail (i32.const 64) (i32.const 9))))
    (call $set_balance (local.get $account) (local.get $amount)))

  (func (export "apply")
    (call $read_action (i32.const 0) (i32.const 24))
    (loop $same (br_if $same (i64.eq (i64.load (i32.const 0)) (i64.load (i32.const 8)))))
    (call $add (i64.load (i32.const 8)) (i64.load (i32.const 16)))
    (call $add (i64.load (i32.const 0)) (i64.sub (i64.const 0) (i64.load (i32.const 16))))))
