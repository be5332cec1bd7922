;; Keeps a binary tree of 4,194,303 nodes of 16 bytes. Each step replaces a random subtree of 63 nodes, so the garbage is old.
(module
  (type $node (struct (field $left (mut (ref null $node))) (field $right (mut (ref null $node))) (field $value i32)))
  (global $random (mut i32) (i32.const 1))

  (func $random (result i32)
    (global.set $random (i32.add (i32.mul (global.get $random) (i32.const 1664525)) (i32.const 1013904223)))
    (global.get $random))

  (func $build (param $levels i32) (result (ref null $node))
    (if (i32.eqz (local.get $levels)) (then (return (ref.null none))))
    (local.set $levels (i32.sub (local.get $levels) (i32.const 1)))
    (struct.new $node (call $build (local.get $levels)) (call $build (local.get $levels)) (call $random)))

  (func $sum (param $node (ref null $node)) (result i32)
    (if (ref.is_null (local.get $node)) (then (return (i32.const 0))))
    (i32.add (struct.get $node $value (local.get $node))
      (i32.add (call $sum (struct.get $node $left (local.get $node))) (call $sum (struct.get $node $right (local.get $node))))))

  (func $replace (param $node (ref null $node))
    (local $path i32) (local $levels i32)
    (local.set $path (call $random))
    (local.set $levels (i32.const 15))
    (loop $down
      (local.set $node
        (select (result (ref null $node))
          (struct.get $node $left (local.get $node)) (struct.get $node $right (local.get $node))
          (i32.lt_s (local.get $path) (i32.const 0))))
      (local.set $path (i32.shl (local.get $path) (i32.const 1)))
      (br_if $down (local.tee $levels (i32.sub (local.get $levels) (i32.const 1)))))
    (if (i32.lt_s (local.get $path) (i32.const 0))
      (then (struct.set $node $left (local.get $node) (call $build (i32.const 6))))
      (else (struct.set $node $right (local.get $node) (call $build (i32.const 6))))))

  (func (export "run") (param $steps i32) (result i32)
    (local $tree (ref null $node))
    (if (i32.eqz (local.get $steps)) (then (return (i32.const 0))))
    (local.set $tree (call $build (i32.const 22)))
    (loop $next
      (call $replace (local.get $tree))
      (br_if $next (local.tee $steps (i32.sub (local.get $steps) (i32.const 1)))))
    (call $sum (local.get $tree))))
