// Checks searching for runs of elements, and Foundation's operations on text.
import Foundation
let text = "the cat sat on the mat, aaab"
print(text.contains("sat"), text.contains("dog"), text.contains("aab"), text.ranges(of: "at").count)
print(text.split(separator: "the "), "a::b::::c".split(separator: "::", omittingEmptySubsequences: false))
print(text.replacing("at", with: "og"), text.replacing("the", with: "a", maxReplacements: 1), text.trimmingPrefix("the"))
print([1, 2, 1, 2, 3].firstRange(of: [1, 2, 3]) as Any, [1, 2, 3].contains([2, 3]), [1, 0, 0, 2].split(separator: [0, 0]))
print(text.components(separatedBy: " "), "a,b;c".components(separatedBy: CharacterSet(charactersIn: ",;")))
print("  padded \n".trimmingCharacters(in: .whitespacesAndNewlines), " x \n".trimmingCharacters(in: .whitespaces).debugDescription)
print(text.replacingOccurrences(of: "the", with: "one"), text[text.range(of: "on")!.upperBound...])
print("ab".padding(toLength: 5, withPad: ".", startingAt: 0), "abcdef".padding(toLength: 3, withPad: " ", startingAt: 0))
print("hello wORLD-wide it's".capitalized, "one\ntwo".components(separatedBy: .newlines))
print(String(format: "%@ has %3d items, %5.1f%%", "cart", 7, 12.34))
