// Reading scalars and code units from a string, and making one from code units.

extension String {
    @inline(__always) func _scalar(at offset: Int) -> Unicode.Scalar {
        let lead: UInt8 = _byte(at: offset)
        return lead < 0x80 ? Unicode.Scalar(lead) : _longScalar(at: offset)
    }

    /// For loops. Branches find the scalar's end, so that the next turn need not wait for this one's bytes.
    @inline(__always) func _scalarAndEnd(at offset: Int) -> (scalar: Unicode.Scalar, end: Int) {
        let lead: UInt8 = _byte(at: offset)
        if lead < 0x80 { return (Unicode.Scalar(lead), offset &+ 1) }
        if lead >= 0xE0 { return (_longScalar(at: offset), offset &+ lead._wide &>> 4 &- 11) }
        let value: Int = (lead._wide & 0x1F) &<< 6 | _byte(at: offset &+ 1)._wide & 0x3F
        return (Unicode.Scalar(_literal: Builtin.truncOrBitCast(value)), offset &+ 2)
    }

    @inline(never) func _longScalar(at offset: Int) -> Unicode.Scalar {
        var words: (UInt64, UInt64) = _words
        let bytes: Builtin.RawPointer = Builtin.offset(_bytes(orAt: Builtin.addressOf(&words)), offset)
        let length: Int = (~_loadByte(bytes, at: 0)).leadingZeroBitCount
        // Reads as if there were four bytes, with the last repeated, and then drops the bits that are too many.
        let lead: Int = _loadByte(bytes, at: 0)._wide & 0x7F &>> length
        let second: Int = _loadByte(bytes, at: 1)._wide & 0x3F
        let third: Int = _loadByte(bytes, at: Builtin.select(length > 2, 2, 1))._wide & 0x3F
        let fourth: Int = _loadByte(bytes, at: length &- 1)._wide & 0x3F
        Builtin.fixLifetime(self)
        let value: Int = (lead &<< 18 | second &<< 12 | third &<< 6 | fourth) &>> (24 &- length &* 6)
        return Unicode.Scalar(_literal: Builtin.truncOrBitCast(value))
    }

    /// The UTF-16 code unit at a byte that is not ASCII, and the offset of the next.
    @inline(never) func _longUnit(at offset: Int) -> (value: UInt16, end: Int) {
        let start: Int = _leadOffset(offset)
        let (scalar, end): (Unicode.Scalar, Int) = _scalarAndEnd(at: start)
        if scalar.value < 0x10000 { return (UInt16(scalar.value), end) }
        if start == offset { return (UInt16(0xD7C0 &+ scalar.value &>> 10), start &+ 1) }
        return (UInt16(0xDC00 | scalar.value & 0x3FF), end)
    }

    init(_repairing bytes: Builtin.RawPointer, count: Int) {
        self.init(_bytes: bytes, count: count, flags: String._special)
        if !_isPlain { self = String(_result: _runtimeRepairUTF8(bytes, count)) }
    }

    init<C: Collection>(decoding units: C, as encoding: UTF8.Type) where C.Element == UInt8 {
        let bytes: [UInt8] = Array<UInt8>(units)
        if Builtin.isErased(UInt8.self) {
            let copy: Builtin.RawPointer = _allocate(bytes.count, alignment: 1)
            for index in 0..<bytes.count { Builtin.initialize(bytes[index], Builtin.offset(copy, index)) }
            self.init(_repairing: copy, count: bytes.count)
            _free(copy)
            return
        }
        self.init(_repairing: bytes._buffer._address(0), count: bytes.count)
        Builtin.fixLifetime(bytes)
    }

    init<C: Collection>(decoding units: C, as encoding: UTF16.Type) where C.Element == UInt16 {
        self.init()
        var leading: UInt32 = 0
        for unit in units {
            var value: UInt32 = UInt32(unit)
            if leading != 0 {
                if value & 0xFC00 == 0xDC00 {
                    value = (leading &- 0xD7C0) &<< 10 | value & 0x3FF
                } else {
                    append("\u{FFFD}")
                }
            }
            leading = value & 0xFFFF_FC00 == 0xD800 ? value : 0
            if leading == 0 { append(Unicode.Scalar(value)?.description ?? "\u{FFFD}") }
        }
        if leading != 0 { append("\u{FFFD}") }
    }

    init?(_ bytes: String.UTF8View) {
        guard bytes._isWholeScalars else { return nil }
        self = bytes._string
    }
}
