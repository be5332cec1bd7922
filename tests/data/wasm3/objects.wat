(module
  (type $node (sub (struct (field $value i32) (field $next (mut (ref null $node))))))
  (type $leaf (sub final $node (struct (field i32) (field (mut (ref null $node))) (field $weight f64))))
  (type $nodes (array (mut (ref null $node))))
  (type $bytes (array (mut i8)))
  (import "env" "host" (func $host))
  (import "env" "swap" (func $swap (param anyref) (result anyref)))
  (global $kept (export "kept") (mut (ref null $node)) (ref.null none))
  (table $table 1 anyref)

  (func $churn (export "churn") (param $count i32)
    (local $one (ref $node))
    (loop $more
      ;; Each turn drops a cycle of two.
      (local.set $one (struct.new $node (i32.const -1) (ref.null none)))
      (struct.set $node $next (local.get $one) (struct.new $node (i32.const -2) (local.get $one)))
      (br_if $more (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  (func $make (export "make") (param i32) (result (ref $node)) (struct.new $node (local.get 0) (ref.null none)))
  (func $value (export "value") (param (ref $node)) (result i32) (struct.get $node $value (local.get 0)))
  (func (export "make leaf") (result anyref) (struct.new $leaf (i32.const 5) (ref.null none) (f64.const 1)))
  (func (export "make bytes") (param i32) (result anyref) (array.new_default $bytes (local.get 0)))
  (func (export "externalise") (param anyref) (result externref) (extern.convert_any (local.get 0)))
  (func (export "internalise") (param externref) (result anyref) (any.convert_extern (local.get 0)))
  (func (export "next i31") (param i31ref) (result i31ref) (ref.i31 (i32.add (i31.get_s (local.get 0)) (i32.const 1))))
  (func (export "swap") (param i32) (result i32)
    (call $value (ref.cast (ref $node) (call $swap (call $make (local.get 0))))))

  ;; Puts the numbers from `count` down to 1 in the kept list, and calls the host after each.
  (func (export "keep") (param $count i32)
    (loop $more
      (global.set $kept (struct.new $node (local.get $count) (global.get $kept)))
      (call $host)
      (br_if $more (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))
  (func (export "forget") (global.set $kept (ref.null none)))
  (func (export "sum") (result i32)
    (local $sum i32) (local $node (ref null $node))
    (local.set $node (global.get $kept))
    (block $done
      (loop $more
        (local.set $sum (i32.add (local.get $sum) (call $value (br_on_null $done (local.get $node)))))
        (local.set $node (struct.get $node $next (local.get $node)))
        (br $more)))
    (local.get $sum))

  ;; Objects wait in a local, a table, and under a block and a call, while the host and the guest collect.
  (func (export "wait") (param $count i32) (result i32 i32 i32)
    (local $local (ref $node))
    (local.set $local (call $make (i32.const 2)))
    (table.set $table (i32.const 0) (call $make (i32.const 3)))
    (call $make (i32.const 1))
    (block (call $host) (call $churn (local.get $count)))
    (call $value)
    (call $value (local.get $local))
    (call $value (ref.cast (ref $node) (table.get $table (i32.const 0)))))

  ;; An old array gets young objects in each way that there is, on both sides of the edges of its cards.
  (func (export "remember") (param $length i32) (result i32)
    (local $old (ref $nodes)) (local $at i32) (local $sum i32)
    (local.set $old (array.new_default $nodes (local.get $length)))
    (call $churn (i32.const 200000))
    (array.fill $nodes (local.get $old) (i32.const 0) (call $make (i32.const 1)) (local.get $length))
    (call $churn (i32.const 200000))
    (array.copy $nodes $nodes (local.get $old) (i32.const 100) (array.new $nodes (call $make (i32.const 2)) (i32.const 300))
                (i32.const 0) (i32.const 300))
    (call $churn (i32.const 200000))
    (array.set $nodes (local.get $old) (i32.sub (local.get $length) (i32.const 1)) (call $make (i32.const 1000)))
    (call $churn (i32.const 200000))
    (loop $more
      (local.set $sum (i32.add (local.get $sum) (call $value (ref.as_non_null (array.get $nodes (local.get $old) (local.get $at))))))
      (br_if $more (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 1))) (local.get $length))))
    (local.get $sum)))
