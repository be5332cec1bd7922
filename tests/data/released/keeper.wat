;; Stores the action's data, which is 8 bytes, as a row under that key.
(module
  (import "env" "read_action_data" (func $read (param i32 i32) (result i32)))
  (import "env" "db_store_i64" (func $store (param i64 i64 i64 i64 i32 i32) (result i32)))
  (memory 1)
  (func (export "apply") (param i64 i64 i64)
    (drop (call $read (i32.const 8) (i32.const 8)))
    (drop (call $store (i64.const 0) (local.get 2) (local.get 0) (i64.load (i32.const 8)) (i32.const 8) (i32.const 8)))))
