%memory = type opaque
@memory = external addrspace(256) global %memory
attributes #0 = { nounwind willreturn memory(none) "oribi-lanewise"="mul" }

; The step must divide the distance to the end.
; CHECK-LABEL: @two_like_halves_are_rolled(
; CHECK: icmp eq i32 %{{.*}}, 0
; CHECK: call {{.*}}@loop(
define void @two_like_halves_are_rolled(ptr %instance, i32 %start, i32 %end, double %x) {
entry:
  br label %body
body:
  %p = phi i32 [ %start, %entry ], [ %next, %body ]
  %wide = zext i32 %p to i64
  %at0 = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %at1 = getelementptr i8, ptr addrspace(256) %at0, i64 8
  %a = load volatile double, ptr addrspace(256) %at0
  %b = call double asm "mulsd $2, $0", "=x,0,x"(double %x, double %a) #0
  store volatile double %b, ptr addrspace(256) %at0
  %c = load volatile double, ptr addrspace(256) %at1
  %d = call double asm "mulsd $2, $0", "=x,0,x"(double %x, double %c) #0
  store volatile double %d, ptr addrspace(256) %at1
  %next = add i32 %p, 16
  %done = icmp eq i32 %next, %end
  br i1 %done, label %exit, label %body
exit:
  ret void
}

; Each element needs the one before, so nothing is gained.
; CHECK-LABEL: @not_if_each_round_reads_the_last(
; CHECK-NOT: call {{.*}}@loop
; CHECK: ret void
define void @not_if_each_round_reads_the_last(ptr %instance, i32 %start, i32 %end, double %x) {
entry:
  br label %body
body:
  %p = phi i32 [ %start, %entry ], [ %next, %body ]
  %wide = zext i32 %p to i64
  %at0 = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %at1 = getelementptr i8, ptr addrspace(256) %at0, i64 8
  %a = load volatile double, ptr addrspace(256) %at0
  %b = call double asm "mulsd $2, $0", "=x,0,x"(double %x, double %a) #0
  store volatile double %b, ptr addrspace(256) %at1
  %next = add i32 %p, 8
  %done = icmp eq i32 %next, %end
  br i1 %done, label %exit, label %body
exit:
  ret void
}

; Both loads come before both stores. Rolled, the second would read what the first has stored.
; CHECK-LABEL: @not_if_rolling_would_reorder_accesses(
; CHECK-NOT: call {{.*}}@loop
; CHECK: ret void
define void @not_if_rolling_would_reorder_accesses(ptr %instance, i32 %start, i32 %end, double %x) {
entry:
  br label %body
body:
  %p = phi i32 [ %start, %entry ], [ %next, %body ]
  %wide = zext i32 %p to i64
  %at0 = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %at1 = getelementptr i8, ptr addrspace(256) %at0, i64 8
  %at2 = getelementptr i8, ptr addrspace(256) %at0, i64 16
  %a = load volatile double, ptr addrspace(256) %at0
  %c = load volatile double, ptr addrspace(256) %at1
  %b = call double asm "mulsd $2, $0", "=x,0,x"(double %x, double %a) #0
  %d = call double asm "mulsd $2, $0", "=x,0,x"(double %x, double %c) #0
  store volatile double %b, ptr addrspace(256) %at1
  store volatile double %d, ptr addrspace(256) %at2
  %next = add i32 %p, 16
  %done = icmp eq i32 %next, %end
  br i1 %done, label %exit, label %body
exit:
  ret void
}

; The rolled loop takes neighbouring elements with no shuffle, and the factor stays the first operand.
; CHECK: define internal {{.*}}@loop(
; CHECK: [[FACTOR:%[0-9a-z.]+]] = shufflevector <2 x double>
; CHECK-NOT: shufflevector
; CHECK: [[ELEMENTS:%[0-9a-z.]+]] = load <2 x double>
; CHECK-NOT: shufflevector
; CHECK: asm "mulpd $2, $0", "=x,0,x"(<2 x double> [[FACTOR]], <2 x double> [[ELEMENTS]])
; CHECK-NOT: shufflevector
; CHECK: store <2 x double>
