;; An assertion of 0 ends its branch, and any other goes on.
(module
  (import "env" "eosio_assert" (func $assert (param i32 i32)))
  (memory 1)

  ;; CHECK-LABEL: define {{.*}}@function.1(
  ;; CHECK: call preserve_mostcc void @host.0({{.*}}i32 0, i32 8)
  ;; CHECK-NOT: br label
  ;; CHECK: unreachable
  (func (export "check") (param $fails i32)
    (if (local.get $fails) (then (call $assert (i32.const 0) (i32.const 8))))
    (i32.store (i32.const 16) (i32.const 1)))

  ;; CHECK-LABEL: define {{.*}}@function.2(
  ;; CHECK: call preserve_mostcc void @host.0({{.*}}i32 2, i32 8)
  ;; CHECK-NEXT: br label
  (func (export "pass")
    (call $assert (i32.const 2) (i32.const 8))
    (i32.store (i32.const 16) (i32.const 1))))
