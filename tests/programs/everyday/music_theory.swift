// Scales, chords and a little voice leading.
enum PitchClass: Int, CaseIterable, Comparable, CustomStringConvertible {
    case c, cSharp, d, dSharp, e, f, fSharp, g, gSharp, a, aSharp, b

    private static let names = "C C# D D# E F F# G G# A A# B".split(separator: " ").map(String.init)
    var description: String { Self.names[rawValue] }

    init?<S: StringProtocol>(name: S) {
        guard let index = Self.names.firstIndex(where: { $0 == name }) else { return nil }
        self.init(rawValue: index)
    }

    static func < (lhs: Self, rhs: Self) -> Bool { lhs.rawValue < rhs.rawValue }
    static func + (pitch: Self, steps: Int) -> Self { Self(rawValue: ((pitch.rawValue + steps) % 12 + 12) % 12)! }
}

struct Note: Hashable, Strideable, CustomStringConvertible, ExpressibleByStringLiteral {
    var midi: Int
    var pitch: PitchClass { .c + midi }
    var octave: Int { midi / 12 - 1 }
    var description: String { "\(pitch)\(octave)" }

    init(midi: Int) { self.midi = midi }
    init(stringLiteral text: String) {
        let pitch = PitchClass(name: text.prefix { !$0.isNumber }) ?? .c
        midi = (text.last?.wholeNumberValue ?? 4) * 12 + 12 + pitch.rawValue
    }
    func distance(to other: Note) -> Int { other.midi - midi }
    func advanced(by n: Int) -> Note { Note(midi: midi + n) }
}

struct Scale: RandomAccessCollection {
    enum Mode: String, CaseIterable { case ionian, dorian, phrygian, lydian, mixolydian, aeolian, locrian }
    let root: PitchClass
    let mode: Mode
    var startIndex: Int { 0 }
    var endIndex: Int { 7 }

    subscript(degree: Int) -> PitchClass {
        let steps = [2, 2, 1, 2, 2, 2, 1]
        let shift = Mode.allCases.firstIndex(of: mode)!
        return root + (steps[shift...] + steps[..<shift]).prefix(degree).reduce(0, +)
    }
    subscript(wrapping degree: Int) -> PitchClass { self[degree % count] }
}

struct Chord: CustomStringConvertible {
    let pitches: [PitchClass]
    var intervals: [Int] { zip(pitches, pitches.dropFirst()).map { ($1.rawValue - $0.rawValue + 12) % 12 } }
    var description: String {
        let suffix = switch intervals {
        case [4, 3]: ""
        case [3, 4]: "m"
        case [3, 3]: "dim"
        default: "?"
        }
        return pitches[0].description + suffix
    }
}

extension Scale {
    var triads: [Chord] {
        indices.map { degree in Chord(pitches: stride(from: degree, through: degree + 4, by: 2).map { self[wrapping: $0] }) }
    }
}

func lead(_ voices: [Note], to chord: Chord) -> [Note] {
    voices.compactMap { voice in
        (voice.advanced(by: -6)...voice.advanced(by: 6))
            .filter { chord.pitches.contains($0.pitch) }
            .min { abs($0.distance(to: voice)) < abs($1.distance(to: voice)) }
    }
}

for mode in Scale.Mode.allCases.prefix(3) {
    let scale = Scale(root: .d, mode: mode)
    print(mode.rawValue.uppercased(), Array(scale), scale.triads, separator: " | ")
}
let major = Scale(root: .c, mode: .ionian)
var voices: [Note] = ["C4", "E4", "G4"]
for degree in [6, 4, 5, 1] {
    voices = lead(voices, to: major.triads[degree - 1])
    print(degree, voices.map(\.description).joined(separator: "-"))
}
print(Set(major).symmetricDifference(Scale(root: .g, mode: .ionian)).sorted())
print(major.reversed().first!, major.lastIndex(of: .f) as Any, major.max()!, PitchClass(name: "H") == nil)
