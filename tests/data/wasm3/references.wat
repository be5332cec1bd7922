(module
  (type $answer (func (result i32)))
  (func $answer (type $answer) (i32.const 42))
  (func $other (param i32))
  (elem declare func $answer $other)
  (func (export "answer") (result (ref $answer)) (ref.func $answer))
  (func (export "other") (result funcref) (ref.func $other))
  (func (export "call") (param (ref $answer)) (result i32) (call_ref $answer (local.get 0)))
  (func (export "call or null") (param (ref null $answer)) (result i32) (return_call_ref $answer (local.get 0))))
