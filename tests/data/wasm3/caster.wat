;; It has the types of objects.wat at other indexes, and one that only looks like them.
(module
  (type $twin (sub final (struct (field i32) (field (mut (ref null $twin))))))
  (type $node (sub (struct (field $value i32) (field (mut (ref null $node))))))
  (type $leaf (sub final $node (struct (field i32) (field (mut (ref null $node))) (field f64))))
  (import "objects" "make" (func $make (param i32) (result (ref $node))))
  (import "objects" "make leaf" (func $make_leaf (result anyref)))

  (func $classify (param anyref) (result i32)
    (i32.or (ref.test (ref $node) (local.get 0))
      (i32.or (i32.shl (ref.test (ref $leaf) (local.get 0)) (i32.const 1))
              (i32.shl (ref.test (ref $twin) (local.get 0)) (i32.const 2)))))
  (func (export "classify") (result i32 i32 i32)
    (call $classify (call $make (i32.const 0)))
    (call $classify (call $make_leaf))
    (call $classify (struct.new_default $twin))))
