; Globals, their initialisers and relocations, aliases and constant expressions.
; RUN: %differential
; RUN: %python %tools/loadable.py %t/inlined.ll %t/called.ll

%node = type { i8, ptr addrspace(1), <{ i8, i32 }>, double }

@primes = internal addrspace(4) constant [8 x i16] [i16 2, i16 3, i16 5, i16 7, i16 11, i16 13, i16 17, i16 19]
@text = private unnamed_addr addrspace(4) constant [5 x i8] c"a\00\FF\22\\"
@counters = protected addrspace(1) global [64 x i32] zeroinitializer
@preemptible = addrspace(1) global [4 x i32] [i32 10, i32 20, i32 30, i32 40]
@"odd name, \22quoted\22" = weak hidden addrspace(1) global i64 -5, align 256
@first = addrspace(1) global %node { i8 1, ptr addrspace(1) @second, <{ i8, i32 }> <{ i8 2, i32 300 }>, double 1.5 }
@second = internal addrspace(1) global %node { i8 4, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @preemptible, i32 2), <{ i8, i32 }> <{ i8 5, i32 600 }>, double -2.0 }
@pointers = protected addrspace(4) externally_initialized constant [2 x ptr] [ptr addrspacecast (ptr addrspace(1) @preemptible to ptr), ptr addrspacecast (ptr addrspace(1) @third_element to ptr)]
@address = protected addrspace(1) global i64 add (i64 ptrtoint (ptr addrspace(1) @preemptible to i64), i64 12)

@same = alias [4 x i32], ptr addrspace(1) @preemptible
@third_element = protected alias i32, getelementptr (i32, ptr addrspace(1) @preemptible, i32 2)
@double = hidden alias i32 (i32), ptr @twice

define hidden i32 @twice(i32 %a) noinline {
  %r = shl i32 %a, 1
  ret i32 %r
}

; CASE
; WANT np.array([2, 3, 5, 7, 11, 13, 17, 19])[[x & 7, i * 0 + (u & 7)],].sum(0)
define i16 @constant_table(i32 %x, i32 %u) {
  %n = and i32 %x, 7
  %m = and i32 %u, 7
  %p = getelementptr i16, ptr addrspace(4) @primes, i32 %n
  %q = getelementptr i16, ptr addrspace(4) @primes, i32 %m
  %a = load i16, ptr addrspace(4) %p
  %b = load i16, ptr addrspace(4) %q
  %r = add i16 %a, %b
  ret i16 %r
}

; CASE
; WANT np.array([97, 0, 255, 34, 92])[x % 5]
define i8 @string(i32 %x) {
  %n = urem i32 %x, 5
  %p = getelementptr i8, ptr addrspace(4) @text, i32 %n
  %r = load i8, ptr addrspace(4) %p
  ret i8 %r
}

; CASE
; WANT x
define i32 @zero_initialised(i32 %i, i32 %x) {
  %p = getelementptr i32, ptr addrspace(1) @counters, i32 %i
  %old = load i32, ptr addrspace(1) %p
  %new = add i32 %old, %x
  store volatile i32 %new, ptr addrspace(1) %p
  %r = load volatile i32, ptr addrspace(1) %p
  ret i32 %r
}

; CASE
; WANT -5
define i64 @quoted_name() {
  %r = load i64, ptr addrspace(1) @"odd name, \22quoted\22"
  ret i64 %r
}

; CASE
; WANT 30 + 600 - 2
define i32 @linked_records() {
  %next = load ptr addrspace(1), ptr addrspace(1) getelementptr (%node, ptr addrspace(1) @first, i32 0, i32 1)
  %link = getelementptr %node, ptr addrspace(1) %next, i32 0, i32 1
  %packed = getelementptr %node, ptr addrspace(1) %next, i32 0, i32 2, i32 1
  %weight = getelementptr %node, ptr addrspace(1) %next, i32 0, i32 3
  %p = load ptr addrspace(1), ptr addrspace(1) %link
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %packed, align 1
  %d = load double, ptr addrspace(1) %weight
  %c = fptosi double %d to i32
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

; CASE
; WANT where(x & 1, 30, 10) + 40
define i32 @relocated_pointers(i32 %x) {
  %n = and i32 %x, 1
  %slot = getelementptr ptr, ptr addrspace(4) @pointers, i32 %n
  %p = load ptr, ptr addrspace(4) %slot
  %a = load i32, ptr %p
  %number = load i64, ptr addrspace(1) @address
  %q = inttoptr i64 %number to ptr addrspace(1)
  %b = load i32, ptr addrspace(1) %q
  %r = add i32 %a, %b
  ret i32 %r
}

; CASE
; WANT 2 * (x + 20 + 30)
define i32 @aliases(i32 %x) {
  %a = load i32, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @same, i32 1)
  %b = load i32, ptr addrspace(1) @third_element
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %x
  %r = call i32 @double(i32 %sum)
  ret i32 %r
}

; A store through one name is seen through the other.
; CASE block=1
; WANT x - 30
define i32 @an_alias_is_the_same_memory(i32 %x) {
  %old = load i32, ptr addrspace(1) @third_element
  store i32 %x, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @preemptible, i32 2)
  %new = load i32, ptr addrspace(1) @third_element
  %r = sub i32 %new, %old
  ret i32 %r
}

; CASE
; WANT 8
define i64 @difference_of_addresses() {
  ret i64 sub (i64 ptrtoint (ptr addrspace(1) @third_element to i64), i64 ptrtoint (ptr addrspace(1) @preemptible to i64))
}
