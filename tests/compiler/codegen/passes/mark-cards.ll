; A mark is a `store i8 1` below the instance.
%memory = type opaque
@memory = external addrspace(256) global %memory
declare void @grow() "oribi-may-resize"

; CHECK-LABEL: @near_stores_share_a_mark(
; CHECK: lshr i32 %{{.*}}, 10
; CHECK: store i8 1, ptr %
; CHECK-NEXT: store i32 10
; CHECK-NEXT: store i32 20
; CHECK: store i8 1, ptr %
; CHECK-NEXT: store i32 30
define void @near_stores_share_a_mark(ptr %instance, i64 %p) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %near = getelementptr i8, ptr addrspace(256) %at, i64 255
  %far = getelementptr i8, ptr addrspace(256) %at, i64 256
  store i32 10, ptr addrspace(256) %at
  store i32 20, ptr addrspace(256) %near
  store i32 30, ptr addrspace(256) %far
  ret void
}

; CHECK-LABEL: @a_mark_on_one_path_does_not_serve_the_other(
; CHECK: join:
; CHECK: store i8 1, ptr %
; CHECK-NEXT: store i32 20
define void @a_mark_on_one_path_does_not_serve_the_other(ptr %instance, i64 %p, i1 %c) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  br i1 %c, label %side, label %join
side:
  store i32 10, ptr addrspace(256) %at
  br label %join
join:
  store i32 20, ptr addrspace(256) %at
  ret void
}

; Growing clears the cards of the new pages, and the mark before the loop may be for one of those.
; CHECK-LABEL: @a_mark_leaves_a_loop_and_serves_no_further_than_a_resize(
; CHECK: store i8 1, ptr %
; CHECK-NEXT: br label %loop
; CHECK-NOT: store i8 1
; CHECK: call void @grow
; CHECK: store i8 1, ptr %
; CHECK-NEXT: store i32 20
define void @a_mark_leaves_a_loop_and_serves_no_further_than_a_resize(ptr %instance, i64 %p, i1 %c) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  br label %loop
loop:
  br i1 %c, label %body, label %after
body:
  store i32 10, ptr addrspace(256) %at
  br label %loop
after:
  call void @grow()
  store i32 20, ptr addrspace(256) %at
  ret void
}

; CHECK-LABEL: @it_stays_in_a_loop_that_resizes(
; CHECK-NOT: store i8 1
; CHECK: call void @grow
; CHECK: store i8 1, ptr %
; CHECK-NEXT: store i32 10
define void @it_stays_in_a_loop_that_resizes(ptr %instance, i64 %p, i1 %c) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  br label %loop
loop:
  call void @grow()
  store i32 10, ptr addrspace(256) %at
  br i1 %c, label %loop, label %after
after:
  ret void
}
