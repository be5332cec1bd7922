;; Walks an array of shapes of five classes, as a compiler of Java or Kotlin would: a method is a field of the class's
;; table, and casts its receiver down.
(module
  (rec
    (type $method (func (param (ref $shape) i32) (result i32)))
    (type $class (struct (field $area (ref $method)) (field $scaled (ref $method))))
    (type $shape (sub (struct (field $class (ref $class))))))
  (type $square (sub $shape (struct (field (ref $class)) (field $side i32))))
  (type $rectangle (sub $square (struct (field (ref $class)) (field i32) (field $height i32))))
  (type $frame (sub final $rectangle (struct (field (ref $class)) (field i32) (field i32) (field $border i32))))
  (type $circle (sub $shape (struct (field (ref $class)) (field $radius i64))))
  (type $pair (sub final $shape (struct (field (ref $class)) (field $first (ref $shape)) (field $second (ref $shape)))))
  (type $shapes (array (mut anyref)))

  (func $area (param $shape (ref $shape)) (param $bias i32) (result i32)
    (call_ref $method (local.get $shape) (local.get $bias) (struct.get $class $area (struct.get $shape $class (local.get $shape)))))

  (func $square.area (type $method)
    (local $side i32)
    (local.set $side (struct.get $square $side (ref.cast (ref $square) (local.get 0))))
    (i32.add (local.get 1) (i32.mul (local.get $side) (local.get $side))))
  (func $rectangle.area (type $method)
    (local $this (ref $rectangle))
    (local.set $this (ref.cast (ref $rectangle) (local.get 0)))
    (i32.add (local.get 1) (i32.mul (struct.get $square $side (local.get $this)) (struct.get $rectangle $height (local.get $this)))))
  (func $frame.area (type $method)
    (i32.sub (call $rectangle.area (local.get 0) (local.get 1)) (struct.get $frame $border (ref.cast (ref $frame) (local.get 0)))))
  (func $circle.area (type $method)
    (i32.add (local.get 1) (i32.mul (i32.const 3) (i32.wrap_i64 (struct.get $circle $radius (ref.cast (ref $circle) (local.get 0)))))))
  (func $pair.area (type $method)
    (local $this (ref $pair))
    (local.set $this (ref.cast (ref $pair) (local.get 0)))
    (call $area (struct.get $pair $first (local.get $this)) (call $area (struct.get $pair $second (local.get $this)) (local.get 1))))

  (func $shape.scaled (type $method) (i32.shl (local.get 1) (i32.const 1)))
  (func $square.scaled (type $method) (i32.xor (local.get 1) (struct.get $square $side (ref.cast (ref $square) (local.get 0)))))
  (func $frame.scaled (type $method) (i32.rotl (local.get 1) (struct.get $frame $border (ref.cast (ref $frame) (local.get 0)))))
  (func $circle.scaled (type $method) (i32.rotr (local.get 1) (i32.wrap_i64 (struct.get $circle $radius (ref.cast (ref $circle) (local.get 0))))))

  (global $square (ref $class) (struct.new $class (ref.func $square.area) (ref.func $square.scaled)))
  (global $rectangle (ref $class) (struct.new $class (ref.func $rectangle.area) (ref.func $square.scaled)))
  (global $frame (ref $class) (struct.new $class (ref.func $frame.area) (ref.func $frame.scaled)))
  (global $circle (ref $class) (struct.new $class (ref.func $circle.area) (ref.func $circle.scaled)))
  (global $pair (ref $class) (struct.new $class (ref.func $pair.area) (ref.func $shape.scaled)))

  (func $make (param $seed i32) (result (ref $shape))
    (block $pair (block $circle (block $frame (block $rectangle (block $square
      (br_table $square $square $rectangle $rectangle $frame $circle $circle $pair (i32.shr_u (local.get $seed) (i32.const 29))))
      (return (struct.new $square (global.get $square) (local.get $seed))))
      (return (struct.new $rectangle (global.get $rectangle) (local.get $seed) (i32.const 3))))
      (return (struct.new $frame (global.get $frame) (local.get $seed) (i32.const 5) (i32.const 7))))
      (return (struct.new $circle (global.get $circle) (i64.extend_i32_u (local.get $seed)))))
    (struct.new $pair (global.get $pair) (call $make (i32.shr_u (local.get $seed) (i32.const 1))) (call $make (i32.const 9))))

  (func $walk (param $shapes (ref $shapes)) (param $sum i32) (result i32)
    (local $at i32) (local $shape (ref $shape))
    (loop $next
      (local.set $shape (ref.cast (ref $shape) (array.get $shapes (local.get $shapes) (local.get $at))))
      (local.set $sum (call $area (local.get $shape) (local.get $sum)))
      (local.set $sum (call_ref $method (local.get $shape) (local.get $sum)
        (struct.get $class $scaled (struct.get $shape $class (local.get $shape)))))
      (local.set $sum (i32.add (local.get $sum) (ref.test (ref $square) (local.get $shape))))
      (drop (block $other (result (ref $shape))
        (local.set $sum (i32.add (local.get $sum)
          (struct.get $rectangle $height (br_on_cast_fail $other (ref $shape) (ref $rectangle) (local.get $shape)))))
        (local.get $shape)))
      (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 1))) (array.len (local.get $shapes)))))
    (local.get $sum))

  (func (export "run") (param $walks i32) (result i32)
    (local $shapes (ref $shapes)) (local $at i32) (local $sum i32)
    (local.set $shapes (array.new_default $shapes (i32.const 1000)))
    (loop $next
      (local.set $sum (i32.add (i32.mul (local.get $sum) (i32.const 1664525)) (i32.const 1013904223)))
      (array.set $shapes (local.get $shapes) (local.get $at) (call $make (local.get $sum)))
      (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 1))) (i32.const 1000))))
    (block $done
      (loop $next
        (br_if $done (i32.eqz (local.get $walks)))
        (local.set $sum (call $walk (local.get $shapes) (local.get $sum)))
        (local.set $walks (i32.sub (local.get $walks) (i32.const 1)))
        (br $next)))
    (local.get $sum)))
