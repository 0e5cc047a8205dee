// The functions of the runtime, and of the C library, that the standard library calls.
//
// Text is passed as UTF-8 bytes and a count. A function that makes text leaves it in the calling thread's result
// buffer and returns its length. The text lasts until the next such call.

@_extern(c, "silo_result") func _runtimeResult() -> Builtin.RawPointer

// Input and output.

/// Appends to the buffered standard output.
@_extern(c, "silo_write") func _runtimeWrite(_ bytes: Builtin.RawPointer, _ count: Int)
/// Flushes the standard output, then writes to the standard error.
@_extern(c, "silo_write_error") func _runtimeWriteError(_ bytes: Builtin.RawPointer, _ count: Int)
@_extern(c, "silo_flush") func _runtimeFlush()
/// Makes the next line of the standard input, with its newline, as valid UTF-8. Its length is 0 only at the end.
@_extern(c, "silo_read_line") func _runtimeReadLine() -> Int
/// Counts the program's name too.
@_extern(c, "silo_argument_count") func _runtimeArgumentCount() -> Int
/// Makes the text of an argument.
@_extern(c, "silo_argument") func _runtimeArgument(_ index: Int) -> Int
/// Flushes the standard output and ends the process. It does not return.
@_extern(c, "silo_exit") func _runtimeExit(_ status: Int32)
/// Bits that differ from run to run.
@_extern(c, "silo_random") func _runtimeRandom() -> UInt64

// Numbers.

/// The quotient of an unsigned number of two words, whose high one is below the divisor.
@_extern(c, "silo_divide_wide") func _runtimeDivideWide(_ high: Int, _ low: Int, _ divisor: Int) -> Int
/// `ten` is the letter for the digit ten.
@_extern(c, "silo_describe_integer")
func _runtimeDescribeInteger(_ magnitude: UInt64, _ isNegative: Bool, _ radix: Int, _ ten: UInt8) -> Int
/// Makes the shortest text that reads back as the value, spelt as Swift spells it: `1.0`, `1e-05`, `1e+16`, `nan`.
@_extern(c, "silo_describe_double") func _runtimeDescribeDouble(_ value: Double) -> Int
@_extern(c, "silo_describe_float") func _runtimeDescribeFloat(_ value: Float) -> Int
/// Stores the number that the whole text spells at `result`, and returns 1. Returns 0 if it spells none.
@_extern(c, "silo_parse_double")
func _runtimeParseDouble(_ bytes: Builtin.RawPointer, _ count: Int, _ result: Builtin.RawPointer) -> Int
@_extern(c, "silo_parse_float")
func _runtimeParseFloat(_ bytes: Builtin.RawPointer, _ count: Int, _ result: Builtin.RawPointer) -> Int
/// Makes the text that `snprintf` gives for one item, such as `%08llx` or `%5.2f`, which ends in a zero byte.
@_extern(c, "silo_format_integer") func _runtimeFormatInteger(_ item: Builtin.RawPointer, _ value: Int) -> Int
@_extern(c, "silo_format_double") func _runtimeFormatDouble(_ item: Builtin.RawPointer, _ value: Double) -> Int

// Text.

/// Makes the text as a literal would spell it, with its quotes.
@_extern(c, "silo_quote") func _runtimeQuote(_ bytes: Builtin.RawPointer, _ count: Int) -> Int
/// Of at least sixteen bytes.
@_extern(c, "silo_hash_text")
func _runtimeHashText(_ bytes: Builtin.RawPointer, _ count: Int, _ seed: UInt64) -> UInt64
/// A copy that is never freed, and is made only once.
@_extern(c, "silo_intern") func _runtimeIntern(_ bytes: Builtin.RawPointer, _ count: Int) -> Builtin.RawPointer

// Unicode. All text is valid UTF-8, but for that passed to `silo_repair_utf8`.

/// The length of the first extended grapheme cluster of text that is not empty.
@_extern(c, "silo_first_grapheme") func _runtimeFirstGrapheme(_ bytes: Builtin.RawPointer, _ count: Int) -> Int
/// The length of the last one.
@_extern(c, "silo_last_grapheme") func _runtimeLastGrapheme(_ bytes: Builtin.RawPointer, _ count: Int) -> Int
@_extern(c, "silo_count_graphemes") func _runtimeCountGraphemes(_ bytes: Builtin.RawPointer, _ count: Int) -> Int
/// Negative, zero or positive, as the scalars of the two texts compare in normal form C.
@_extern(c, "silo_compare_normalized")
func _runtimeCompareNormalized(_ a: Builtin.RawPointer, _ aCount: Int, _ b: Builtin.RawPointer, _ bCount: Int) -> Int
/// 1 if the text is in normal form C, else 0.
@_extern(c, "silo_is_normal") func _runtimeIsNormal(_ bytes: Builtin.RawPointer, _ count: Int) -> Int
/// Makes the text's normal form C.
@_extern(c, "silo_normalize") func _runtimeNormalize(_ bytes: Builtin.RawPointer, _ count: Int) -> Int
/// Each makes the full case mapping of every scalar, taken without its context.
@_extern(c, "silo_uppercase") func _runtimeUppercase(_ bytes: Builtin.RawPointer, _ count: Int) -> Int
@_extern(c, "silo_lowercase") func _runtimeLowercase(_ bytes: Builtin.RawPointer, _ count: Int) -> Int
/// Makes the text with U+FFFD in place of each ill-formed sequence.
@_extern(c, "silo_repair_utf8") func _runtimeRepairUTF8(_ bytes: Builtin.RawPointer, _ count: Int) -> Int
/// The sum of those that hold: 1 Alphabetic, 2 Uppercase, 4 Lowercase, 8 White_Space, 16 a general category of
/// number (N), 32 of punctuation (P), 64 of symbol (S), 128 of math symbol (Sm), 256 of currency symbol (Sc), 512 of
/// decimal digit (Nd), 1024 of mark (M), 2048 of letter (L).
@_extern(c, "silo_scalar_properties") func _runtimeScalarProperties(_ scalar: UInt32) -> Int

// The C library.

@_extern(c, "memcmp") func _memcmp(_ a: Builtin.RawPointer, _ b: Builtin.RawPointer, _ count: Int) -> Int32
@_extern(c, "strlen") func _strlen(_ text: Builtin.RawPointer) -> Int
@_extern(c, "aligned_alloc") func _alignedAlloc(_ alignment: Int, _ size: Int) -> Builtin.RawPointer
@_extern(c, "free") func _free(_ pointer: Builtin.RawPointer)
@_extern(c, "fmod") func _fmod(_ a: Double, _ b: Double) -> Double
@_extern(c, "remainder") func _remainder(_ a: Double, _ b: Double) -> Double
@_extern(c, "fma") func _fma(_ a: Double, _ b: Double, _ c: Double) -> Double
@_extern(c, "scalbn") func _scalbn(_ value: Double, _ exponent: Int32) -> Double
@_extern(c, "ilogb") func _ilogb(_ value: Double) -> Int32
