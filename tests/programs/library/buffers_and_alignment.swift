import Foundation

let words = UnsafeMutableBufferPointer<String>.allocate(capacity: 2)
var (rest, end) = words.initialize(from: sequence(first: "a") { $0 + "b" })
print(end, rest.next()!, words.update(fromContentsOf: ["x"]), words.moveElement(from: 0))
words.deinitializeElement(at: 1)
words.deallocate()

withUnsafeTemporaryAllocation(byteCount: 16, alignment: 8) { bytes in
    let halves = bytes.initializeMemory(as: UInt16.self, repeating: 0x0102)
    print(halves.count, halves.withMemoryRebound(to: UInt8.self) { $0[1] })
    let start = bytes.baseAddress!
    print((start + 1).alignedUp(for: Int.self) - start, (start + 7).alignedDown(toMultipleOf: 4) - start)
    print(start.initializeMemory(as: Int32.self, from: [7, 9], count: 2)[1])
}

let text = String(unsafeUninitializedCapacity: 4) { $0.initialize(fromContentsOf: "hi".utf8) }
print(text, [1, 2].withContiguousStorageIfAvailable { $0[1] }!, String(format: "%2$d %1$03d", 1, 2))

func sliceMemory() {
    var bytes: [UInt8] = [1, 2, 3, 4, 5, 6]
    let before = bytes
    bytes[1..<3].withUnsafeMutableBufferPointer { $0.swapAt(0, 1) }
    bytes[4...].withUnsafeMutableBytes { $0[1..<2].copyBytes(from: [0]) }
    print(bytes, before, bytes[2...].withUnsafeBytes { $0[2...].loadUnaligned(as: UInt16.self) })
    let words = UnsafeMutableBufferPointer<String>.allocate(capacity: 4)
    words[..<2].initialize(repeating: "b")
    words[2...].initialize(repeating: "a")
    words[1..<3].sort()
    words[1..<4] = words[0..<3]
    print(Array(words))
    words.deinitialize().deallocate()
}
sliceMemory()
