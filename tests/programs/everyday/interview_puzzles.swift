// Solutions in the style of a practice site.
public class ListNode {
    public var val: Int
    public var next: ListNode?
    public init() { self.val = 0; self.next = nil; }
    public init(_ val: Int, _ next: ListNode? = nil) { self.val = val; self.next = next; }
}

public class TreeNode {
    public var val: Int
    public var left: TreeNode?
    public var right: TreeNode?
    public init(_ val: Int) { self.val = val }
}

class Solution {
    func mergeTwoLists(_ l1: ListNode?, _ l2: ListNode?) -> ListNode? {
        let dummy = ListNode()
        var tail: ListNode? = dummy, a = l1, b = l2
        while a != nil && b != nil {
            if a!.val < b!.val { tail?.next = a; a = a?.next } else { tail?.next = b; b = b?.next }
            tail = tail?.next
        }
        tail?.next = a ?? b
        return dummy.next
    }

    func build(_ nums: ArraySlice<Int>) -> TreeNode? {
        if nums.isEmpty { return nil }
        let mid = (nums.startIndex + nums.endIndex) >> 1
        let node = TreeNode(nums[mid])
        node.left = build(nums[..<mid])
        node.right = build(nums[(mid + 1)...])
        return node
    }

    func zigzag(_ root: TreeNode?) -> [[Int]] {
        var result = [[Int]](), level = [root].compactMap { $0 }
        while !level.isEmpty {
            let values = level.map { $0.val }
            result.append(result.count % 2 == 0 ? values : values.reversed())
            level = level.flatMap { [$0.left, $0.right] }.compactMap { $0 }
        }
        return result
    }

    func groupAnagrams(_ strs: [String]) -> [[String]] {
        var map = [[Character]: [String]]()
        for s in strs { map[s.sorted(), default: []].append(s) }
        return Array(map.values).sorted { $0.count == $1.count ? $0[0] < $1[0] : $0.count > $1.count }
    }

    func minDistance(_ word1: String, _ word2: String) -> Int {
        let a = Array(word1), b = Array(word2)
        var dp = Array(repeating: Array(repeating: 0, count: b.count + 1), count: a.count + 1)
        for i in 0...a.count { dp[i][0] = i }
        dp[0] = Array(0...b.count)
        for i in 1..<a.count + 1 {
            for j in 1..<b.count + 1 {
                dp[i][j] = a[i-1] == b[j-1] ? dp[i-1][j-1] : 1 + min(dp[i-1][j], dp[i][j-1], dp[i-1][j-1])
            }
        }
        return dp.last!.last!
    }

    func isValid(_ s: String) -> Bool {
        let pairs: [Character: Character] = [")": "(", "]": "[", "}": "{"]
        var stack: [Character] = []
        for c in s {
            if pairs.values.contains(c) { stack.append(c) }
            else if let open = pairs[c], stack.popLast() != open { return false }
        }
        return stack.isEmpty
    }

    func solveNQueens(_ n: Int) -> [[String]] {
        var res = [[String]](), cols = [Int]()
        func dfs(_ row: Int) {
            if row == n {
                res.append(cols.map { c in String((0..<n).map { $0 == c ? "Q" : "." }) })
                return
            }
            for c in 0..<n where !cols.enumerated().contains(where: { $0.element == c || abs($0.element - c) == row - $0.offset }) {
                cols.append(c); dfs(row + 1); cols.removeLast()
            }
        }
        dfs(0)
        return res
    }

    func reverse(_ x: Int) -> Int {
        let r = Int(String(String(abs(x)).reversed()))! * (x < 0 ? -1 : 1)
        return r > Int32.max || r < Int32.min ? 0 : r
    }

    func rotate(_ matrix: inout [[Int]]) {
        matrix.reverse()
        for i in 0..<matrix.count { for j in i + 1..<matrix.count { (matrix[i][j], matrix[j][i]) = (matrix[j][i], matrix[i][j]) } }
    }

    func longestPalindrome(_ s: String) -> String {
        let chars = [Character](s)
        var best = 0..<0
        for center in 0..<(2 * chars.count - 1) {
            var l = center / 2, r = l + center % 2
            while l >= 0, r < chars.count, chars[l] == chars[r] { l -= 1; r += 1 }
            if r - l - 1 > best.count { best = (l + 1)..<r }
        }
        return String(chars[best])
    }

    func coinChange(_ coins: [Int], _ amount: Int) -> Int {
        var dp = [0] + [Int](repeating: Int.max / 2, count: amount)
        for coin in coins { for x in stride(from: coin, through: amount, by: 1) { dp[x] = min(dp[x], dp[x - coin] + 1) } }
        return dp[amount] >= .max / 2 ? -1 : dp[amount]
    }

    func toRoman(_ num: Int) -> String {
        var num = num
        return zip([1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1], "M CM D CD C XC L XL X IX V IV I".split(separator: " "))
            .reduce("") { text, pair in
                defer { num %= pair.0 }
                return text + String(repeating: String(pair.1), count: num / pair.0)
            }
    }
}

let s = Solution()
func list(_ values: Int...) -> ListNode? { values.reversed().reduce(nil) { ListNode($1, $0) } }
var node = s.mergeTwoLists(list(1, 4, 6), list(2, 3, 9))
while let current = node { print(current.val, terminator: current.next == nil ? "\n" : " -> "); node = current.next }
print(s.zigzag(s.build(ArraySlice(1...9))))
print(s.groupAnagrams(["eat", "tea", "tan", "ate", "nat", "bat"]))
print(s.minDistance("intention", "execution"), ["{[()]}", "(]", "(("].map(s.isValid), s.solveNQueens(4))
var matrix = (0..<3).map { r in (1...3).map { r * 3 + $0 } }
s.rotate(&matrix)
print(matrix, s.reverse(-120), s.reverse(1_534_236_469), s.longestPalindrome("forgeeksskeegfor"))
print(s.coinChange([1, 2, 5], 11), s.coinChange([2], 3), s.toRoman(1994))
