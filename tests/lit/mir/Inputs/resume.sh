# Usage: resume.sh IR STEM [FLAG...]
# Stops after each stage. llc must accept the MIR unless it has the lanes' graph, printing it again
# must change nothing, and resuming must give the object of one run.
set -e
ir=$1
stem=$2
shift 2
set -- -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs "$@"
swell llc "$@" -filetype=obj "$ir" -o "$stem.o"
for pass in irtranslator prepare legalizer canonicalize-cfg loop-reduce regbankselect instruction-select lower-branches regalloc branch-relaxation; do
  echo "$pass"
  swell llc "$@" -stop-after=$pass "$ir" -o "$stem.mir"
  swell llc "$@" -run-pass=none "$stem.mir" -o - | diff "$stem.mir" -
  swell llc "$@" -start-after=$pass -filetype=obj "$stem.mir" -o - | cmp "$stem.o" -
  [ -n "$WITHOUT_LLC" ] || [ $pass = lower-branches ] || llc-22 "$@" -run-pass=none "$stem.mir" -o /dev/null
done
