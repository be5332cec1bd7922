; While LLVM is still optimising, only a probe stands in for a probe.
%memory = type opaque
@memory = external addrspace(256) global %memory
declare void @host()
declare void @grow() "oribi-may-resize"

; CHECK-LABEL: @the_farthest_stays(
; CHECK-NOT: load
; CHECK: %b = load volatile i7, ptr addrspace(256) %far
; CHECK-NOT: load
; CHECK: ret
define void @the_farthest_stays(i64 %p) {
  %near = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %far = getelementptr i8, ptr addrspace(256) %near, i64 7
  %a = load volatile i7, ptr addrspace(256) %near, !oribi.probe !{}
  %b = load volatile i7, ptr addrspace(256) %far, !oribi.probe !{}
  %c = load volatile i7, ptr addrspace(256) %near, !oribi.probe !{}
  ret void
}

; CHECK-LABEL: @a_plain_store_stands_in_for_nothing(
; CHECK: store i64
; CHECK-NEXT: load volatile i7
define void @a_plain_store_stands_in_for_nothing(i64 %p) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  store i64 0, ptr addrspace(256) %at
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  ret void
}

; The host might end the action well, and the first trap would be lost.
; CHECK-LABEL: @a_later_one_does_not_reach_back_past_a_call(
; CHECK: %a = load volatile
; CHECK: %b = load volatile
define void @a_later_one_does_not_reach_back_past_a_call(i64 %p) {
  %near = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %far = getelementptr i8, ptr addrspace(256) %near, i64 7
  %a = load volatile i7, ptr addrspace(256) %near, !oribi.probe !{}
  call void @host()
  %b = load volatile i7, ptr addrspace(256) %far, !oribi.probe !{}
  ret void
}

; CHECK-LABEL: @an_earlier_one_lasts_until_a_resize(
; CHECK: %a = load volatile
; CHECK-NEXT: call void @host
; CHECK-NEXT: call void @grow
; CHECK-NEXT: %c = load volatile
define void @an_earlier_one_lasts_until_a_resize(i64 %p) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  call void @host()
  %b = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  call void @grow()
  %c = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  ret void
}

; CHECK-LABEL: @a_resize_on_one_path_counts(
; CHECK: %b = load volatile
define void @a_resize_on_one_path_counts(i64 %p, i1 %c) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %a = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  br i1 %c, label %shrink, label %join
shrink:
  call void @grow()
  br label %join
join:
  %b = load volatile i7, ptr addrspace(256) %at, !oribi.probe !{}
  ret void
}

; The loop may never end.
; CHECK-LABEL: @a_later_one_does_not_reach_back_past_a_loop(
; CHECK: %a = load volatile
; CHECK: %b = load volatile
define void @a_later_one_does_not_reach_back_past_a_loop(i64 %p, i1 %c) {
  %near = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %far = getelementptr i8, ptr addrspace(256) %near, i64 7
  %a = load volatile i7, ptr addrspace(256) %near, !oribi.probe !{}
  br label %loop
loop:
  br i1 %c, label %loop, label %after
after:
  %b = load volatile i7, ptr addrspace(256) %far, !oribi.probe !{}
  ret void
}
