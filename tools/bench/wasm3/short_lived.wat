;; Each step makes a dozen small objects, reads them and drops them: a list of points, and an array.
(module
  (type $point (struct (field $x f64) (field $y f64)))
  (type $list (struct (field $head (ref $point)) (field $tail (ref null $list))))
  (type $digits (array (mut i32)))
  (global $latest (mut (ref null $digits)) (ref.null none))

  (func $points (param $seed i32) (param $count i32) (result (ref null $list))
    (local $list (ref null $list))
    (loop $next
      (local.set $list
        (struct.new $list
          (struct.new $point (f64.convert_i32_s (i32.and (local.get $seed) (i32.const 255)))
                             (f64.convert_i32_s (local.get $count)))
          (local.get $list)))
      (br_if $next (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
    (local.get $list))

  (func $area (param $list (ref null $list)) (result i32)
    (local $sum f64) (local $point (ref $point))
    (block $done
      (loop $next
        (local.set $point (struct.get $list $head (br_on_null $done (local.get $list))))
        (local.set $sum (f64.add (local.get $sum)
          (f64.mul (struct.get $point $x (local.get $point)) (struct.get $point $y (local.get $point)))))
        (local.set $list (struct.get $list $tail (local.get $list)))
        (br $next)))
    (i32.trunc_sat_f64_s (local.get $sum)))

  (func $batch (param $sum i32) (result i32)
    (local $left i32)
    (local.set $left (i32.const 1000))
    (loop $next
      (global.set $latest
        (array.new $digits
          (call $area (call $points (local.get $sum) (i32.add (i32.const 4) (i32.and (local.get $left) (i32.const 3)))))
          (i32.add (i32.const 3) (i32.and (local.get $left) (i32.const 7)))))
      (local.set $sum (i32.add (i32.mul (local.get $sum) (i32.const 31))
        (i32.add (local.get $left) (array.get $digits (global.get $latest) (i32.const 2)))))
      (br_if $next (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
    (local.get $sum))

  (func (export "run") (param $batches i32) (result i32)
    (local $sum i32)
    (block $done
      (loop $next
        (br_if $done (i32.eqz (local.get $batches)))
        (local.set $sum (call $batch (local.get $sum)))
        (local.set $batches (i32.sub (local.get $batches) (i32.const 1)))
        (br $next)))
    (local.get $sum)))
