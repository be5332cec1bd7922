;; The contract of this chain, on `eosio` and on `alice`, which are both privileged. The first byte of an action's data
;; says what it does. `onblock` and `onerror` send the inline actions that were stored for them.
(module
  (import "env" "read_action_data" (func $read (param i32 i32) (result i32)))
  (import "env" "set_resource_limits" (func $set_limits (param i64 i64 i64 i64)))
  (import "env" "set_privileged" (func $set_privileged (param i64 i32)))
  (import "env" "set_blockchain_parameters_packed" (func $set_config (param i32 i32)))
  (import "env" "send_deferred" (func $defer (param i32 i64 i32 i32 i32)))
  (import "env" "send_inline" (func $send (param i32 i32)))
  (import "env" "db_find_i64" (func $find (param i64 i64 i64 i64) (result i32)))
  (import "env" "db_get_i64" (func $get (param i32 i32 i32) (result i32)))
  (import "env" "db_store_i64" (func $store (param i64 i64 i64 i64 i32 i32) (result i32)))
  (import "env" "db_remove_i64" (func $remove (param i32)))
  (import "env" "prints_l" (func $print (param i32 i32)))
  (memory 1)
  (global $do i64 (i64.const 0x4d00000000000000))

  (func $plan (param $self i64) (param $action i64) (result i32)
    (call $find (local.get $self) (i64.const 0) (i64.const 0) (local.get $action)))

  ;; A plan is actions, each after a byte with its length.
  (func $follow (param $row i32) (local $at i32) (local $end i32)
    (local.set $end (call $get (local.get $row) (i32.const 0) (i32.const 65536)))
    (loop (if (i32.lt_u (local.get $at) (local.get $end)) (then
      (call $send (i32.add (local.get $at) (i32.const 1)) (i32.load8_u (local.get $at)))
      (local.set $at (i32.add (local.get $at) (i32.add (i32.load8_u (local.get $at)) (i32.const 1))))
      (br 1)))))

  (func (export "apply") (param $self i64) (param $code i64) (param $action i64) (local $size i32) (local $row i32)
    (if (i64.ne (local.get $action) (global.get $do)) (then
      (if (i32.ge_s (local.tee $row (call $plan (local.get $self) (local.get $action))) (i32.const 0))
        (then (call $follow (local.get $row))))
      (return)))
    (local.set $size (i32.sub (call $read (i32.const 15) (i32.const 65000)) (i32.const 1)))
    (block $fail (block $print (block $plan (block $defer (block $config (block $privilege (block $limits
      (br_table $limits $privilege $config $defer $plan $print $fail (i32.load8_u (i32.const 15))))
      (return (call $set_limits (i64.load (i32.const 16)) (i64.const -1) (i64.load (i32.const 24)) (i64.load (i32.const 32)))))
      (return (call $set_privileged (i64.load (i32.const 16)) (i32.const 1))))
      (return (call $set_config (i32.const 16) (local.get $size))))
      ;; A sender id, how often to send it, and a transaction.
      (local.set $row (i32.load (i32.const 32)))
      (loop (call $defer (i32.const 16) (local.get $self) (i32.const 36) (i32.sub (local.get $size) (i32.const 20)) (i32.const 1))
            (br_if 0 (local.tee $row (i32.sub (local.get $row) (i32.const 1)))))
      (return))
      (if (i32.ge_s (local.tee $row (call $plan (local.get $self) (i64.load (i32.const 16)))) (i32.const 0))
        (then (call $remove (local.get $row))))
      (return (drop (call $store (i64.const 0) (i64.const 0) (local.get $self) (i64.load (i32.const 16))
                                 (i32.const 24) (i32.sub (local.get $size) (i32.const 8))))))
      (return (call $print (i32.const 16) (local.get $size))))
    (unreachable)))
