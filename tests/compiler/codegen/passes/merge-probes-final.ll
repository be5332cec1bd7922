; At the end a load or a store stands in too, and becomes volatile so that the back end keeps its width.
%memory = type opaque
@memory = external addrspace(256) global %memory
; CHECK-LABEL: @a_store_stands_in(
; CHECK-NOT: load
; CHECK: store volatile i32
define void @a_store_stands_in(i64 %p) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  %a = load volatile i7, ptr addrspace(256) %last, !oribi.probe !{}
  store i32 1, ptr addrspace(256) %at
  ret void
}

; CHECK-LABEL: @a_read_modify_write_keeps_its_width(
; CHECK-NOT: i7
; CHECK: %old = load volatile i32
; CHECK-NOT: i7
; CHECK: store volatile i32
define void @a_read_modify_write_keeps_its_width(i64 %p) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  %a = load volatile i7, ptr addrspace(256) %last, !oribi.probe !{}
  %old = load i32, ptr addrspace(256) %at
  %new = or i32 %old, 1
  %b = load volatile i7, ptr addrspace(256) %last, !oribi.probe !{}
  store i32 %new, ptr addrspace(256) %at
  ret void
}

; CHECK-LABEL: @an_earlier_store_stands_in(
; CHECK: store volatile i64
; CHECK-NEXT: ret
define void @an_earlier_store_stands_in(i64 %p) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %last = getelementptr i8, ptr addrspace(256) %at, i64 7
  store i64 1, ptr addrspace(256) %at
  %a = load volatile i7, ptr addrspace(256) %last, !oribi.probe !{}
  ret void
}

; CHECK-LABEL: @one_that_was_narrowed_does_not(
; CHECK: load volatile i7
; CHECK-NEXT: store volatile i8
define void @one_that_was_narrowed_does_not(i64 %p) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  %a = load volatile i7, ptr addrspace(256) %last, !oribi.probe !{}
  store i8 1, ptr addrspace(256) %at
  ret void
}

; CHECK-LABEL: @nor_does_a_vector_of_which_half_is_used(
; CHECK: load volatile i7
define i64 @nor_does_a_vector_of_which_half_is_used(i64 %p) {
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %last = getelementptr i8, ptr addrspace(256) %at, i64 15
  %a = load volatile i7, ptr addrspace(256) %last, !oribi.probe !{}
  %both = load <2 x i64>, ptr addrspace(256) %at
  %low = extractelement <2 x i64> %both, i64 0
  ret i64 %low
}
