; A value that fails the test and one that has no case lead to the same block, with different results.
; CHECK-LABEL: @a_dense_switch_takes_in_its_test(
; CHECK: [[INDEX:%.*]] = call i32 @llvm.umin.i32(i32 %{{.*}}, i32 20)
; CHECK-NEXT: switch i32 [[INDEX]], label
; CHECK: i32 16, label %[[NO_CASE:[0-9]+]]
; CHECK: i32 19, label %[[NO_CASE]]
; CHECK-NEXT: i32 20, label %[[TOO_LARGE:[0-9]+]]
; CHECK: %result = phi i32 [ 1, %[[TOO_LARGE]] ], [ 2, %[[NO_CASE]] ]
define i32 @a_dense_switch_takes_in_its_test(i32 %first) {
entry:
  br label %head
head:
  %op = phi i32 [ %first, %entry ], [ 1, %even ], [ 99, %odd ]
  %known = icmp ult i32 %op, 20
  br i1 %known, label %table, label %done
table:
  switch i32 %op, label %done [
    i32 0, label %even i32 1, label %odd i32 2, label %even i32 3, label %odd
    i32 4, label %even i32 5, label %odd i32 6, label %even i32 7, label %odd
    i32 8, label %even i32 9, label %odd i32 10, label %even i32 11, label %odd
    i32 12, label %even i32 13, label %odd i32 14, label %even i32 15, label %odd
  ]
even:
  br label %head
odd:
  br label %head
done:
  %result = phi i32 [ 1, %head ], [ 2, %table ]
  ret i32 %result
}

; CHECK-LABEL: @a_sparse_one_stays(
; CHECK-NOT: umin
; CHECK: br i1 %known
define i32 @a_sparse_one_stays(i32 %first) {
entry:
  br label %head
head:
  %op = phi i32 [ %first, %entry ], [ 1, %even ], [ 99, %odd ]
  %known = icmp ult i32 %op, 2000
  br i1 %known, label %table, label %done
table:
  switch i32 %op, label %done [
    i32 0, label %even i32 1, label %odd i32 2, label %even i32 3, label %odd
    i32 4, label %even i32 5, label %odd i32 6, label %even i32 7, label %odd
    i32 8, label %even i32 9, label %odd i32 10, label %even i32 11, label %odd
    i32 12, label %even i32 13, label %odd i32 14, label %even i32 15, label %odd
  ]
even:
  br label %head
odd:
  br label %head
done:
  %result = phi i32 [ 1, %head ], [ 2, %table ]
  ret i32 %result
}
