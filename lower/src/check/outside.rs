//! Names from Swift's libraries that belong to features outside the language, so that a message can say which.

const FEATURES: [(&str, &str); 8] = [
    (
        "concurrency",
        "Task TaskGroup MainActor Actor AsyncSequence AsyncStream AsyncIteratorProtocol withTaskGroup \
         withThrowingTaskGroup withCheckedContinuation ContinuousClock Duration",
    ),
    ("key paths other than as functions", "KeyPath WritableKeyPath ReferenceWritableKeyPath PartialKeyPath AnyKeyPath"),
    ("Codable", "Codable Encodable Decodable Encoder Decoder CodingKey JSONEncoder JSONDecoder"),
    ("reflection", "Mirror CustomReflectable dump"),
    ("regular expressions", "Regex NSRegularExpression"),
    (
        "this part of the standard library",
        "LazySequence LazySequenceProtocol LazyMapSequence LazyFilterSequence Int128 UInt128 \
         Float16 Float80 SIMD2 SIMD3 SIMD4 SIMD8 ManagedBuffer CollectionDifference RangeSet \
         FlattenSequence JoinedSequence",
    ),
    (
        "this part of the C library, unless a header declares it",
        "qsort bsearch strtol strtoul strtod strdup strcpy strncpy strcat strncmp strchr strstr getenv getchar setbuf \
         setvbuf fopen fwrite vprintf vsnprintf time timespec timeval clock_gettime gettimeofday sleep usleep",
    ),
    (
        "this part of Foundation",
        "Date Data URL UUID Decimal Calendar Locale TimeZone DateFormatter NumberFormatter FileManager FileHandle Scanner \
         Bundle Timer Thread ProcessInfo Process DispatchQueue DispatchTime DispatchGroup DispatchSemaphore NSObject \
         NSString NSNumber NSArray NSError NSLock NSRange IndexSet IndexPath JSONSerialization CGFloat \
         CGPoint CGSize CGRect",
    ),
];

/// Members that some type has in Swift's standard library or in Foundation. Any other is taken for a slip.
const MEMBERS: &str = "\
    applying difference moveSubranges removeSubranges removingSubranges withContiguousStorageIfAvailable \
    withContiguousMutableStorageIfAvailable floatingPointClass isCanonical isTotallyOrdered significandWidth encode \
    decode offset pointer extracting customMirror assign moveAssign moveUpdate utf8Start utf8CodeUnitCount \
    withUTF8Buffer unsafeArgv isSurrogate leadSurrogate trailSurrogate isEmoji isEmojiPresentation isEmojiModifier \
    isDiacritic isDash isIdeographic generalCategory numericValue matches firstMatch wholeMatch prefixMatch \
    formatted data cString lengthOfBytes write enumerateLines substring commonPrefix folding addingPercentEncoding \
    removingPercentEncoding applyingTransform appending appendingFormat replacingCharacters localizedCompare \
    localizedStandardCompare localizedStandardContains localizedCapitalized localizedLowercase localizedUppercase \
    localizedCaseInsensitiveCompare precomposedStringWithCanonicalMapping decomposedStringWithCanonicalMapping \
    symbols controlCharacters urlQueryAllowed";

/// Labels that only the overloads which the library lacks have.
const LABELS: &str = "options locale contentsOfFile";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

pub fn is_member(name: &str) -> bool {
    is_among(MEMBERS, name)
}

pub fn is_label(name: &str) -> bool {
    is_among(LABELS, name)
}

pub fn feature_of(name: &str) -> Option<&'static str> {
    FEATURES.iter().find(|(_, names)| is_among(names, name)).map(|&(feature, _)| feature)
}
