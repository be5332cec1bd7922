;; Each exception of a chain takes 16 bytes.
(module
  (import "env" "host" (func $host))
  (tag $link (param exnref))

  (func $chain (param $n i32) (result exnref) (local $head exnref)
    (loop $more
      (local.set $head
        (block $caught (result exnref)
          (try_table (catch_all_ref $caught) (throw $link (local.get $head)))
          (unreachable)))
      (call $host)
      (br_if $more (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $head))

  ;; Each frame makes a chain and drops it, which leaves a dead reference somewhere on the stack.
  (func $drop (export "drop") (param $frames i32) (param $n i32)
    (drop (block $kept (result exnref) (br_if $kept (call $chain (local.get $n)) (local.get $n))))
    (if (local.tee $frames (i32.sub (local.get $frames) (i32.const 1)))
      (then (call $drop (local.get $frames) (local.get $n))))))
