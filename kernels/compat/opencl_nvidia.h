/* NVIDIA's OpenCL has no subgroups, but reaches its warps through inline PTX. */
#pragma once

#define KS_HAS_WARPS 1
#define KS_LOCKSTEP 1

/* The language has no cap for one kernel. The host finds this note in the PTX, and makes a directive of it. */
#define KS_CAP_REGISTERS(registers) asm volatile("// ks_max_registers " #registers)

typedef uint Ballot;

KS_FUNC bool native_warps_fit_a_ballot() { return true; }
KS_FUNC uint native_lane() { return get_local_id(0) & 31; }

KS_FUNC Ballot native_ballot(const bool vote)
{
  uint ballot;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
               : "=r"(ballot)
               : "r"((uint)vote));
  return ballot;
}

KS_FUNC uint active_lanes(const bool vote)
{
  uint ballot;
  asm volatile("{ .reg .pred p; .reg .b32 m; setp.ne.u32 p, %1, 0; activemask.b32 m; vote.sync.ballot.b32 %0, p, m; }"
               : "=r"(ballot)
               : "r"((uint)vote));
  return popcount(ballot);
}

KS_FUNC uint native_first_lane_value(const uint x)
{
  uint value;
  asm volatile("shfl.sync.idx.b32 %0, %1, 0, 31, 0xffffffff;" : "=r"(value) : "r"(x));
  return value;
}

KS_FUNC uint reverse_bits(const uint x)
{
  uint reversed;
  asm("brev.b32 %0, %1;" : "=r"(reversed) : "r"(x));
  return reversed;
}

/* 32768 plus one byte of `word`. */
KS_FUNC float byte_as_float(const uint word, const uint byte)
{
  uint bits;
  asm("prmt.b32 %0, 0x47000000, %1, %2;" : "=r"(bits) : "r"(word), "r"(0x3040u | (byte << 4)));
  return as_float(bits);
}
