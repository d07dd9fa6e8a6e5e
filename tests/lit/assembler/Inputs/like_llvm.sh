#!/bin/sh
# like_llvm.sh FILE.s OUT CPU [FLAG...]: swell as must give llvm-mc's object, and both must give its
# loaded sections again from the text of swell dis.
set -e
source=$1 out=$2 cpu=$3
shift 3
same="/usr/bin/python3 -B $(dirname "$0")/../../../../bench/same_objects.py"
llvm="timeout 60 llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=$cpu -filetype=obj"
$llvm "$@" "$source" -o "$out.llvm.o"
swell as -c -mcpu="$cpu" "$@" "$source" -o "$out.o"
$same "$out.o" "$out.llvm.o"
swell dis "$out.llvm.o" -o "$out.dis.s"
swell as -c "$@" "$out.dis.s" -o "$out.again.o"
$same --loaded "$out.again.o" "$out.llvm.o"
$llvm "$@" "$out.dis.s" -o "$out.again.o"
$same --loaded "$out.again.o" "$out.llvm.o"
