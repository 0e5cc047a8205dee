// Compresses text with the system's zlib, straight from its own header:
//
//     silo run examples/zlib.swift --import-header /usr/include/zlib.h -lz

struct ZlibError: Error {
    let code: Int32
}

func compressed(_ input: [UInt8]) throws -> [UInt8] {
    var size = compressBound(uLong(input.count))
    var output = [UInt8](repeating: 0, count: Int(size))
    let code = compress2(&output, &size, input, uLong(input.count), Z_BEST_COMPRESSION)
    guard code == Z_OK else { throw ZlibError(code: code) }
    return Array(output[..<Int(size)])
}

func expanded(_ input: [UInt8], size expected: Int) throws -> [UInt8] {
    var size = uLong(expected)
    var output = [UInt8](repeating: 0, count: expected)
    let code = uncompress(&output, &size, input, uLong(input.count))
    guard code == Z_OK else { throw ZlibError(code: code) }
    return output
}

let text = Array((1...200).map { "\($0) bottles of beer on the wall\n" }.joined().utf8)
let packed = try compressed(text)
print("zlib \(String(cString: zlibVersion())): \(text.count) bytes became \(packed.count)")
print("crc32:", String(crc32(0, text, uInt(text.count)), radix: 16))
print("round trip:", try expanded(packed, size: text.count) == text)
do {
    _ = try expanded(Array(packed.reversed()), size: text.count)
} catch let error as ZlibError {
    print("reversed input:", String(cString: zError(error.code)))
}
