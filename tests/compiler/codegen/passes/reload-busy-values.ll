; Here a value is busy if more than two blocks use it. A phi in a loop is stored on each turn, after the other phis, and
; a phi that uses it gets the load of the block that it comes from.
; CHECK-LABEL: @busy(
; CHECK: [[CELL:%.*]] = alloca i32
; CHECK: head:
; CHECK-NEXT: %v = phi
; CHECK-NEXT: %old = phi i32 [ 0, %entry ], [ [[BACK:%.*]], %back ]
; CHECK-NEXT: store volatile i32 %v, ptr [[CELL]]
; CHECK-NEXT: icmp eq i32 %v, %n
; CHECK: back:
; CHECK-NEXT: [[BACK]] = load volatile i32, ptr [[CELL]]
; CHECK-NEXT: add i32 [[BACK]], 1
; CHECK: out:
; CHECK-NEXT: [[OUT:%.*]] = load volatile i32, ptr [[CELL]]
; CHECK-NEXT: add i32 [[OUT]], %old
define i32 @busy(ptr %instance, i32 %n) {
entry:
  br label %head
head:
  %v = phi i32 [ 0, %entry ], [ %next, %back ]
  %old = phi i32 [ 0, %entry ], [ %v, %back ]
  %done = icmp eq i32 %v, %n
  br i1 %done, label %out, label %back
back:
  %next = add i32 %v, 1
  br label %head
out:
  %sum = add i32 %v, %old
  ret i32 %sum
}

; Many uses in two blocks are not enough.
; CHECK-LABEL: @quiet(
; CHECK-NOT: volatile
define i32 @quiet(ptr %instance, i32 %v, i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = mul i32 %v, %v
  ret i32 %x
b:
  %y = add i32 %v, %v
  ret i32 %y
}
