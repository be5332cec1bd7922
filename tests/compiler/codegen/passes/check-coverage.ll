%memory = type opaque
@memory = external addrspace(256) global %memory
declare void @host()
declare void @resize() "oribi-may-resize"
declare void @trap() noreturn "oribi-trap"
declare void @exit() noreturn
declare <4 x i32> @llvm.masked.load.v4i32.p256(ptr addrspace(256), i32, <4 x i1>, <4 x i32>)

; CHECK: after_its_probe: covered
define void @after_its_probe(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  load volatile i7, ptr addrspace(256) %last
  call void @host()
  br label %loop
loop:
  br i1 %c, label %loop, label %after
after:
  load i32, ptr addrspace(256) %at
  ret void
}

; CHECK: wider_than_its_probe: not covered
define void @wider_than_its_probe(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  load volatile i7, ptr addrspace(256) %last
  load i64, ptr addrspace(256) %at
  ret void
}

; CHECK: after_a_resize: not covered
define void @after_a_resize(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  load volatile i7, ptr addrspace(256) %last
  br i1 %c, label %side, label %after
side:
  call void @resize()
  br label %after
after:
  load i32, ptr addrspace(256) %at
  ret void
}

; CHECK: probed_on_one_way_only: not covered
define void @probed_on_one_way_only(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  br i1 %c, label %side, label %after
side:
  load volatile i7, ptr addrspace(256) %last
  br label %after
after:
  store i32 0, ptr addrspace(256) %at
  ret void
}

; CHECK: hoisted_to_just_before_its_probe: covered
define void @hoisted_to_just_before_its_probe(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  load i32, ptr addrspace(256) %at
  br label %loop
loop:
  load volatile i7, ptr addrspace(256) %last
  br i1 %c, label %loop, label %after
after:
  ret void
}

; CHECK: hoisted_past_a_loop: not covered
define void @hoisted_past_a_loop(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  load i32, ptr addrspace(256) %at
  br label %loop
loop:
  br i1 %c, label %loop, label %after
after:
  load volatile i7, ptr addrspace(256) %last
  ret void
}

; CHECK: hoisted_past_a_call: not covered
define void @hoisted_past_a_call(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  load i32, ptr addrspace(256) %at
  call void @host()
  load volatile i7, ptr addrspace(256) %last
  ret void
}

; CHECK: hoisted_past_a_trap: covered
define void @hoisted_past_a_trap(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  load i32, ptr addrspace(256) %at
  br i1 %c, label %side, label %after
side:
  call void @trap()
  unreachable
after:
  load volatile i7, ptr addrspace(256) %last
  ret void
}

; CHECK: hoisted_past_an_exit: not covered
define void @hoisted_past_an_exit(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  load i32, ptr addrspace(256) %at
  br i1 %c, label %side, label %after
side:
  call void @exit()
  unreachable
after:
  load volatile i7, ptr addrspace(256) %last
  ret void
}

; CHECK: probed_through_a_phi: covered
define void @probed_through_a_phi(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  load i32, ptr addrspace(256) %at
  %below = add i32 %p, -4
  br label %loop
loop:
  %i = phi i32 [ %below, %entry ], [ %next, %loop ]
  %next = add i32 %i, 4
  %next.wide = zext i32 %next to i64
  %next.at = getelementptr i8, ptr addrspace(256) @memory, i64 %next.wide
  load volatile i32, ptr addrspace(256) %next.at
  br i1 %c, label %loop, label %after
after:
  ret void
}

; The probe has the same address in the IR, but by then that has another value.
; CHECK: probed_only_in_the_next_round: not covered
define void @probed_only_in_the_next_round(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  br label %head
head:
  %i = phi i32 [ %p, %entry ], [ %next, %body ]
  %i.wide = zext i32 %i to i64
  %i.at = getelementptr i8, ptr addrspace(256) @memory, i64 %i.wide
  load volatile i32, ptr addrspace(256) %i.at
  call void @resize()
  br label %body
body:
  load i32, ptr addrspace(256) %i.at
  %next = add i32 %i, -4
  br label %head
}

; CHECK: merged_from_two_probed_ways: covered
define void @merged_from_two_probed_ways(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  br i1 %c, label %left, label %right
left:
  load volatile i7, ptr addrspace(256) %last
  br label %after
right:
  load volatile i32, ptr addrspace(256) @memory
  br label %after
after:
  %either = phi ptr addrspace(256) [ %at, %left ], [ @memory, %right ]
  load i32, ptr addrspace(256) %either
  ret void
}

; CHECK: of_an_unknown_kind: not covered
define void @of_an_unknown_kind(i32 %p, i1 %c) {
entry:
  %wide = zext i32 %p to i64
  %at = getelementptr i8, ptr addrspace(256) @memory, i64 %wide
  %last = getelementptr i8, ptr addrspace(256) %at, i64 3
  load volatile i7, ptr addrspace(256) %last
  call <4 x i32> @llvm.masked.load.v4i32.p256(ptr addrspace(256) %at, i32 1, <4 x i1> zeroinitializer, <4 x i32> poison)
  ret void
}
