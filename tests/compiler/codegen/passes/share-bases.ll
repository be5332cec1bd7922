; Each function stores to `%p + 16`, which wraps for a `%p` of -8. That may be ignored only if `%p` is sure to fault.
%memory = type opaque
@memory = external addrspace(256) global %memory
declare void @host()
declare void @leave() noreturn
declare void @unwind(ptr, i32) noreturn

; CHECK-LABEL: @a_later_probe_serves(
; CHECK: [[START:%.*]] = getelementptr i8, ptr addrspace(256) @memory, i64 [[BASE:%.*]]
; CHECK-NEXT: [[FIELD:%.*]] = getelementptr i8, ptr addrspace(256) [[START]], i64 16
; CHECK-NEXT: store i8 1, ptr addrspace(256) [[FIELD]]
define void @a_later_probe_serves(i32 %p, i1 %c) {
  %sum = add i32 %p, 16
  %wide_sum = zext i32 %sum to i64
  %field = getelementptr i8, ptr addrspace(256) @memory, i64 %wide_sum
  store i8 1, ptr addrspace(256) %field
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  ret void
}

; CHECK-LABEL: @also_past_a_branch_to_a_trap(
; CHECK: [[START:%.*]] = getelementptr i8, ptr addrspace(256) @memory, i64 [[BASE:%.*]]
; CHECK-NEXT: [[FIELD:%.*]] = getelementptr i8, ptr addrspace(256) [[START]], i64 16
; CHECK-NEXT: store i8 1, ptr addrspace(256) [[FIELD]]
define void @also_past_a_branch_to_a_trap(i32 %p, i1 %c) {
  %sum = add i32 %p, 16
  %wide_sum = zext i32 %sum to i64
  %field = getelementptr i8, ptr addrspace(256) @memory, i64 %wide_sum
  store i8 1, ptr addrspace(256) %field
  br i1 %c, label %side, label %next
side:
  call void @unwind(ptr null, i32 2) "oribi-trap"
  unreachable
next:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  ret void
}

; The callee may leave through `eosio_exit`, which succeeds.
; CHECK-LABEL: @not_past_a_call_that_only_does_not_return(
; CHECK: store i8 1, ptr addrspace(256) %field
define void @not_past_a_call_that_only_does_not_return(i32 %p, i1 %c) {
  %sum = add i32 %p, 16
  %wide_sum = zext i32 %sum to i64
  %field = getelementptr i8, ptr addrspace(256) @memory, i64 %wide_sum
  store i8 1, ptr addrspace(256) %field
  br i1 %c, label %side, label %next
side:
  call void @leave()
  unreachable
next:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  ret void
}

; CHECK-LABEL: @not_past_a_call(
; CHECK: store i8 1, ptr addrspace(256) %field
define void @not_past_a_call(i32 %p, i1 %c) {
  %sum = add i32 %p, 16
  %wide_sum = zext i32 %sum to i64
  %field = getelementptr i8, ptr addrspace(256) @memory, i64 %wide_sum
  store i8 1, ptr addrspace(256) %field
  call void @host()
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  ret void
}

; CHECK-LABEL: @not_past_a_loop(
; CHECK: store i8 1, ptr addrspace(256) %field
define void @not_past_a_loop(i32 %p, i1 %c) {
  %sum = add i32 %p, 16
  %wide_sum = zext i32 %sum to i64
  %field = getelementptr i8, ptr addrspace(256) @memory, i64 %wide_sum
  store i8 1, ptr addrspace(256) %field
  br label %loop
loop:
  br i1 %c, label %loop, label %next
next:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  ret void
}

; LLVM may yet delete it.
; CHECK-LABEL: @a_plain_store_does_not_serve(
; CHECK: store i8 1, ptr addrspace(256) %field
define void @a_plain_store_does_not_serve(i32 %p, i1 %c) {
  %sum = add i32 %p, 16
  %wide_sum = zext i32 %sum to i64
  %field = getelementptr i8, ptr addrspace(256) @memory, i64 %wide_sum
  store i8 1, ptr addrspace(256) %field
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  store i8 2, ptr addrspace(256) %at
  ret void
}

; CHECK-LABEL: @nor_does_a_probe_as_far_below_as_the_unused_top_is_long(
; CHECK: store i8 1, ptr addrspace(256) %field
define void @nor_does_a_probe_as_far_below_as_the_unused_top_is_long(i32 %p, i1 %c) {
  %sum = add i32 %p, 1048576
  %wide_sum = zext i32 %sum to i64
  %field = getelementptr i8, ptr addrspace(256) @memory, i64 %wide_sum
  store i8 1, ptr addrspace(256) %field
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  ret void
}
