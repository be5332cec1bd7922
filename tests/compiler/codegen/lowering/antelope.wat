;; What is left of each trap once LLVM's passes and ours have run.
(module
  (import "env" "eosio_exit" (func $exit (param i32)))
  (memory 1)

  ;; CHECK-LABEL: define {{.*}}@function.1(
  ;; CHECK: load volatile i32
  ;; CHECK: store volatile i32
  (func (export "modify") (param $p i32)
    (i32.store (local.get $p) (i32.or (i32.load (local.get $p)) (i32.const 1))))

  ;; The first store is dead, but its trap comes before the loop.
  ;; CHECK-LABEL: define {{.*}}@function.2(
  ;; CHECK: {{load|store}} volatile
  ;; CHECK: phi i32
  (func (export "before a loop") (param $p i32) (param $n i32) (local $i i32)
    (i32.store (local.get $p) (i32.const 1))
    (loop (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 2))) (local.get $n))))
    (i32.store (local.get $p) (i32.const 2)))

  ;; CHECK-LABEL: define {{.*}}@function.3(
  ;; CHECK: call void %{{.*}}(ptr %{{.*}}, i32 2) [[TRAP:#[0-9]+]]
  (func (export "trap") (unreachable))

  ;; After a host call the run may unwind for an exit, which is no trap.
  ;; CHECK-LABEL: define {{.*}}@function.0(
  ;; CHECK: call void %{{.*}}(ptr %{{.*}}, i32 0) [[STOP:#[0-9]+]]
  (func (export "leave") (call $exit (i32.const 0))))

;; CHECK-DAG: attributes [[TRAP]] = { cold nomerge noreturn nounwind "oribi-trap" }
;; CHECK-DAG: attributes [[STOP]] = { cold nomerge noreturn nounwind }
