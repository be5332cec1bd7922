// The way into guest code and the way out of it. See stack_switch.hpp.

    .text

    .globl  oribi_enter
    .hidden oribi_enter
    .type   oribi_enter, @function
    .p2align 4
oribi_enter:
    .cfi_startproc
    pushq   %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    movq    %rsp, %rbp
    .cfi_def_cfa_register %rbp
    pushq   %rbx
    pushq   %r12
    pushq   %r13
    pushq   %r14
    pushq   %r15
    .cfi_offset %rbx, -24
    .cfi_offset %r12, -32
    .cfi_offset %r13, -40
    .cfi_offset %r14, -48
    .cfi_offset %r15, -56
    movq    (%r9), %rax
    movq    %rbp, (%r9)
    testq   %rax, %rax
    cmovneq %rax, %rsp
    andq    $-16, %rsp
    callq   *%r8                        // The first four arguments are still in their registers.
.Lreturn:
    leaq    -40(%rbp), %rsp
    popq    %r15
    popq    %r14
    popq    %r13
    popq    %r12
    popq    %rbx
    popq    %rbp
    .cfi_def_cfa %rsp, 8
    retq
    .cfi_endproc
    .size   oribi_enter, . - oribi_enter

    .globl  oribi_leave
    .hidden oribi_leave
    .type   oribi_leave, @function
oribi_leave:
    movq    %rdi, %rbp
    jmp     .Lreturn
    .size   oribi_leave, . - oribi_leave

    .globl  oribi_unwind
    .hidden oribi_unwind
    .type   oribi_unwind, @function
    .p2align 4
oribi_unwind:
    .cfi_startproc
    leaq    8(%rsp), %rax
    pushq   %rax
    pushq   -8(%rax)
    pushq   %r15
    pushq   %r14
    pushq   %r13
    pushq   %r12
    pushq   %rbp
    pushq   %rbx
    movq    %rsp, %rdx
    subq    $8, %rsp
    .cfi_def_cfa_offset 80
    callq   oribi_find_landing
    movq    %rax, %rdi
    testq   %rax, %rax
    jnz     oribi_leave
    addq    $8, %rsp
    popq    %rbx
    popq    %rbp
    popq    %r12
    popq    %r13
    popq    %r14
    popq    %r15
    popq    %rax
    popq    %rsp
    jmp     *%rax
    .cfi_endproc
    .size   oribi_unwind, . - oribi_unwind

    .section .note.GNU-stack, "", @progbits
