;; Prints which memory WASI sees.
(module
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory $first 1)
  (memory $second 1)
  (export "memory" (memory $second))
  (data (memory $first) (i32.const 0) "\08\00\00\00\05\00\00\00first")
  (data (memory $second) (i32.const 0) "\08\00\00\00\06\00\00\00second")
  (func (export "_start") (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 32)))))
