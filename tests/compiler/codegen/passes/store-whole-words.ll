%memory = type opaque
@memory = external addrspace(256) global %memory
declare void @host()

; CHECK-LABEL: @a_short_store_becomes_its_word(
; CHECK: %a = load volatile i7
; CHECK: [[WIDE:%.*]] = zext i16 %x to i64
; CHECK-NEXT: shl i64 [[WIDE]], 16
; CHECK: store i64
; CHECK-NOT: store i16
define void @a_short_store_becomes_its_word(i64 %p, i16 %x) {
  %word = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  store i64 0, ptr addrspace(256) %word
  %part = getelementptr i8, ptr addrspace(256) %word, i64 2
  %last = getelementptr i8, ptr addrspace(256) %word, i64 3
  %a = load volatile i7, ptr addrspace(256) %last, !oribi.probe !{}
  store i16 %x, ptr addrspace(256) %part
  ret void
}

; CHECK-LABEL: @not_if_it_reaches_past_the_known_words(
; CHECK: store i16 %x
define void @not_if_it_reaches_past_the_known_words(i64 %p, i16 %x) {
  %word = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  store i64 0, ptr addrspace(256) %word
  %part = getelementptr i8, ptr addrspace(256) %word, i64 7
  store i16 %x, ptr addrspace(256) %part
  ret void
}

; CHECK-LABEL: @not_after_a_call(
; CHECK: store i16 %x
define void @not_after_a_call(i64 %p, i16 %x) {
  %word = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  store i64 0, ptr addrspace(256) %word
  call void @host()
  store i16 %x, ptr addrspace(256) %word
  ret void
}

; CHECK-LABEL: @not_after_a_store_that_may_overlap(
; CHECK: store i16 %x
define void @not_after_a_store_that_may_overlap(i64 %p, i64 %q, i16 %x) {
  %word = getelementptr i8, ptr addrspace(256) @memory, i64 %p
  %other = getelementptr i8, ptr addrspace(256) @memory, i64 %q
  store i64 0, ptr addrspace(256) %word
  store i8 1, ptr addrspace(256) %other
  store i16 %x, ptr addrspace(256) %word
  ret void
}
