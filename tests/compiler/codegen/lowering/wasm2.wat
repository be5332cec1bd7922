;; The state at a trap is visible, so every access stays, in its order and at its width.
(module (memory 1) (global (mut i32) (i32.const 0))
  ;; CHECK-LABEL: define {{.*}}@function.0(
  ;; CHECK: store volatile i32 1, ptr addrspace(256)
  ;; CHECK: store volatile i32 2, ptr %
  ;; CHECK: load volatile i64, ptr addrspace(256)
  ;; CHECK: store volatile i32 3, ptr addrspace(256)
  (func (export "f") (param $p i32)
    (i32.store (local.get $p) (i32.const 1))
    (global.set 0 (i32.const 2))
    (drop (i64.load (local.get $p)))
    (i32.store (local.get $p) (i32.const 3))))
