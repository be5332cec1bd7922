(module
  (import "env" "show" (func $show (param exnref)))
  (import "env" "host" (func $host))
  (tag $number (export "number") (param i32))
  (tag $link (param exnref))
  (tag $other)
  (global $kept (mut exnref) (ref.null exn))
  (table $shelf 1 exnref)

  (func $throw (export "throw") (param i32) (throw $number (local.get 0)))

  (func $make (export "make") (param i32) (result exnref)
    (block $caught (result exnref) (try_table (catch_all_ref $caught) (call $throw (local.get 0))) (unreachable)))

  (func $wrap (param exnref) (result exnref)
    (block $caught (result exnref) (try_table (catch_all_ref $caught) (throw $link (local.get 0))) (unreachable)))

  ;; The number in an exception, however often it is wrapped.
  (func $open (export "open") (param exnref) (result i32)
    (local.get 0)
    (loop $again (param exnref)
      (try_table (param exnref) (catch $link $again) (catch $number 1) (throw_ref)))
    (unreachable))

  (func $churn (export "churn") (param $count i32)
    (loop $again
      (drop (call $make (local.get $count)))
      (br_if $again (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  ;; Holds one exception in each kind of place while others come and go, also in a call from the host.
  (func (export "hold") (param $count i32) (result i32 i32 i32 i32 i32)
    (local $plain exnref) (local $wrapped exnref)
    (local.set $plain (call $make (i32.const 2)))
    (local.set $wrapped (call $wrap (call $make (i32.const 3))))
    (global.set $kept (call $make (i32.const 4)))
    (table.set $shelf (i32.const 0) (call $make (i32.const 5)))
    (call $show (call $make (i32.const 6)))
    (call $make (i32.const 1))
    (call $churn (local.get $count))
    (call $host)
    (call $open)
    (call $open (local.get $plain))
    (call $open (local.get $wrapped))
    (call $open (global.get $kept))
    (call $open (table.get $shelf (i32.const 0))))

  (func (export "hoard") (param $count i32) (result i32)
    (local $chain exnref)
    (local.set $chain (call $make (i32.const 7)))
    (loop $again
      (local.set $chain (call $wrap (local.get $chain)))
      (br_if $again (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
    (call $open (local.get $chain)))

  (func $declines (block $never (try_table (catch $other $never) (call $throw (i32.const 1)))))
  (func $uncaught (export "uncaught") (drop (call $make (i32.const 0))) (call $declines))

  (func (export "spin") (loop $again (try_table (catch_all $again) (call $throw (i32.const 0)))))

  (func (export "guard host") (result i32)
    (block $caught (try_table (catch_all $caught) (call $host)) (return (i32.const 0)))
    (i32.const 1)))
