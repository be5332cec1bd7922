%memory = type opaque
@memory = external addrspace(256) global %memory
declare void @host()

; The original stays, with its probe, for ranges that are not in bounds. The cards are marked before the copy runs.
; CHECK-LABEL: @a_simple_loop_gets_a_copy(
; CHECK: icmp sle i64
; CHECK: br i1 %{{.*}}, label %{{[0-9]+}}, label %body
; CHECK: %a = load volatile i7
; CHECK: store i8 1, ptr %
; CHECK: call {{.*}}@loop(
define void @a_simple_loop_gets_a_copy(ptr %instance, i32 %start, i32 %count) {
entry:
  br label %body
body:
  %p = phi i32 [ %start, %entry ], [ %next, %body ]
  %left = phi i32 [ %count, %entry ], [ %fewer, %body ]
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  store i8 7, ptr addrspace(256) %at
  %next = add i32 %p, 1
  %fewer = add i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %body
exit:
  ret void
}

; The copy runs only if the fuel lasts until the last round. The original keeps its test.
; CHECK-LABEL: @a_metered_loop(
; CHECK: mul i64 %{{.*}}, -7
; CHECK: icmp sgt i64 %[[LAST:[0-9]+]], -1
; CHECK: br i1 %empty, label %trap
; CHECK: store volatile i64 %[[LAST]]
; CHECK: call {{.*}}@loop
define void @a_metered_loop(ptr %instance, ptr %tested, i32 %start, i32 %count, i64 %fuel) {
entry:
  br label %body
body:
  %p = phi i32 [ %start, %entry ], [ %next, %rest ]
  %left = phi i32 [ %count, %entry ], [ %fewer, %rest ]
  %had = phi i64 [ %fuel, %entry ], [ %has, %rest ]
  %has = add i64 %had, -7
  store volatile i64 %has, ptr %tested
  %empty = icmp slt i64 %has, 0
  br i1 %empty, label %trap, label %rest
rest:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  store i8 7, ptr addrspace(256) %at
  %next = add i32 %p, 1
  %fewer = add i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %body
trap:
  call void @host() "oribi-out-of-fuel"
  unreachable
exit:
  ret void
}

; CHECK-LABEL: @not_with_a_call(
; CHECK-NOT: call {{.*}}@loop
; CHECK: ret void
define void @not_with_a_call(ptr %instance, i32 %start, i32 %count) {
entry:
  br label %body
body:
  %p = phi i32 [ %start, %entry ], [ %next, %body ]
  %left = phi i32 [ %count, %entry ], [ %fewer, %body ]
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  store i8 7, ptr addrspace(256) %at
  call void @host()
  %next = add i32 %p, 1
  %fewer = add i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %body
exit:
  ret void
}

; CHECK-LABEL: @not_with_an_address_that_has_no_constant_step(
; CHECK-NOT: call {{.*}}@loop
; CHECK: ret void
define void @not_with_an_address_that_has_no_constant_step(ptr %instance, i32 %start, i32 %count) {
entry:
  br label %body
body:
  %p = phi i32 [ %start, %entry ], [ %next, %body ]
  %left = phi i32 [ %count, %entry ], [ %fewer, %body ]
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  store i8 7, ptr addrspace(256) %at
  %square = mul i32 %p, %p
  %wide_square = zext i32 %square to i64
  %other = getelementptr i8, ptr addrspace(256) @memory, i64 %wide_square
  %b = load volatile i7, ptr addrspace(256) %other, !oribi.probe !{}
  %next = add i32 %p, 1
  %fewer = add i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %body
exit:
  ret void
}

; CHECK: define internal {{.*}}@loop(
; CHECK-NOT: volatile
; CHECK: store <{{[0-9]+}} x i8>
