// Checks typed, raw and buffer pointers.
import Glibc
final class Noisy {
    let name: String
    init(_ name: String) { self.name = name }
    deinit { print("free", name) }
}
let objects = UnsafeMutablePointer<Noisy>.allocate(capacity: 2)
objects.initialize(to: Noisy("a"))
(objects + 1).initialize(to: Noisy("b"))
objects[0] = Noisy("c")
print(objects.pointee.name, objects.successor().move().name)
objects.deinitialize(count: 1)
objects.deallocate()
let raw = UnsafeMutableRawPointer.allocate(byteCount: 16, alignment: 8)
raw.storeBytes(of: 0x0102_0304_0506_0708, as: UInt64.self)
raw.storeBytes(of: 1.5, toByteOffset: 8, as: Double.self)
print(raw.load(as: UInt8.self), raw.load(fromByteOffset: 8, as: Double.self), raw.advanced(by: 3) - raw)
print(Array(UnsafeRawBufferPointer(start: raw, count: 4)))
raw.deallocate()
var numbers = [5, 3, 9, 1]
numbers.withUnsafeMutableBufferPointer { buffer in
    buffer.swapAt(0, 3)
    buffer[1] *= 10
}
print(numbers, numbers.withUnsafeBufferPointer { $0.baseAddress![2] + $0.reduce(0, +) })
var word: UInt32 = 0xAABB_CCDD
withUnsafeBytes(of: &word) { print($0.map { String($0, radix: 16) }) }
withUnsafeMutablePointer(to: &word) { $0.pointee += 1 }
print(word, withUnsafeBytes(of: Float(1)) { $0.load(as: UInt32.self) })
let buffer = UnsafeMutableBufferPointer<Int>.allocate(capacity: 4)
buffer.initialize(repeating: 7)
buffer[2] = 1
print(Array(buffer), buffer.min()!, buffer.count)
buffer.deallocate()
let block = malloc(32)!.assumingMemoryBound(to: Int32.self)
memset(block, 0, 32)
block[3] = 4
print((0..<5).map { block[$0] })
free(block)
print([Int](unsafeUninitializedCapacity: 3) { memory, count in
    for index in 0..<3 { memory[index] = index * index }
    count = 3
})
print(MemoryLayout<String>.size, MemoryLayout<Character>.size, MemoryLayout<(Int8, Int32)>.stride, "hi".withCString { strlen($0) })

var accented = "aé, and more than fifteen bytes".dropFirst()
print(accented.withUTF8 { Array($0.prefix(3)) }, accented.isContiguousUTF8)
