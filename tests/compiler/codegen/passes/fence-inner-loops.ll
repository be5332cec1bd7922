; Only an inner loop needs one: nothing is hoisted past a loop that is in no other.
; CHECK-LABEL: @nested(
; CHECK-NOT: call
; CHECK: after_inner:
; CHECK-NEXT: call void @fence()
; CHECK-NOT: call
; CHECK: ret void
define void @nested(i1 %c, i1 %d) {
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %after_inner
after_inner:
  br i1 %d, label %outer, label %after_outer
after_outer:
  ret void
}

; It must not be `willreturn`.
; CHECK: attributes #0 = { nounwind memory(inaccessiblemem: readwrite) }
