//! Names from Swift's libraries that belong to features outside the language, so that a message can say which.

const FEATURES: [(&str, &str); 7] = [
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
         Float16 Float80 SIMD2 SIMD3 SIMD4 SIMD8 ManagedBuffer CollectionDifference RangeSet",
    ),
    (
        "this part of Foundation",
        "Date Data URL UUID Decimal Calendar Locale TimeZone DateFormatter NumberFormatter FileManager FileHandle Scanner \
         Bundle Timer Thread ProcessInfo Process DispatchQueue DispatchTime DispatchGroup DispatchSemaphore NSObject \
         NSString NSNumber NSArray NSError NSLock NSRange IndexSet IndexPath JSONSerialization CGFloat \
         CGPoint CGSize CGRect",
    ),
];

pub fn feature_of(name: &str) -> Option<&'static str> {
    FEATURES.iter().find(|(_, names)| names.split(' ').any(|known| known == name)).map(|&(feature, _)| feature)
}
