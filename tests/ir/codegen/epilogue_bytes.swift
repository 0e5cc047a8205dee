// RUN: silo run %s
// These constants hold the bytes of an epilogue, and stand right before one.
@inline(never) func low() -> UInt64 { 0x0000_00C3_5DEC_8948 }
@inline(never) func high() -> UInt64 { 0xC35D_EC89_4800_0000 }
print(String(low(), radix: 16)) // CHECK: c35dec8948
print(String(high(), radix: 16)) // CHECK-NEXT: c35dec8948000000
