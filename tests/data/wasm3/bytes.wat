(module
  (type $bytes (array (mut i8)))
  (func (export "make") (param $length i32) (result anyref) (array.new_default $bytes (local.get $length))))
