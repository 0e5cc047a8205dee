// The release of an object in the frame calls its destructor only if that has something to do.
// RUN: silo build %s --emit clif => PLAIN
// RUN: silo run %s

final class Noisy {
    deinit { print("gone") }
}

@inline(never) func count<T>(_ values: [T]) -> Int { values.count }

// PLAIN-LABEL: ; main.plain
// PLAIN-NOT: Destroy
// PLAIN: }
@inline(never) func plain(_ number: Int) -> Int { count([number, number]) }
@inline(never) func noisy() -> Int { count([Noisy()]) }

print(plain(CommandLine.arguments.count) + noisy())
// CHECK: gone
// CHECK-NEXT: 3
