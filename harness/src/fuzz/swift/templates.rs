//! What random Swift programs are made of.

pub struct Constructor {
    pub spelling: &'static str,
    /// The stored or settable member for each argument.
    pub members: &'static [&'static str],
    pub is_class: bool,
    /// The first mentions only the arguments, so nesting ends there.
    pub expressions: &'static [&'static str],
    pub statements: &'static [&'static str],
}

const VALUE: Constructor =
    Constructor { spelling: "", members: &[], is_class: false, expressions: &[], statements: &[] };

/// These suit any type. Every program has the first.
pub const STATEMENTS: &[&str] = &[
    "print($V.digest)",
    "print($p.digest)",
    "let $L = $e",
    "var $M = $e",
    "$p = $e",
    "$p = $e",
    "_ = $V",
    "do {\nvar $M = $e\nswap(&$v, &$p)\n$s}",
    "if $c {\n$s} else {\n$s}",
    "if $c {\nreturn $r\n}",
    "for $k in 0..<$n {\n$s}",
    "for $k in (0...$n).reversed() {\n$sif $c { break }\n$s}",
    "for $k in stride(from: $n, to: 7, by: 2) {\nif $c { continue }\n$s}",
    "do {\nlet $L = $e\ndefer { print($v.digest) }\n$s}",
    "do {\n$sif $c { throw Failure(code: $i) }\n$s} catch {\n$s}",
    "do {\nvar turn = $i & 7\nwhile turn < $i & 15 {\nlet $k = turn\n$sturn += $n + 1\n}\n}",
    "do {\nvar turn = $n\nrepeat {\nlet $k = turn\n$sturn -= 1\n} while turn > 0 && $c\n}",
    "for $k in 0..<(6 + $i & 7) {\n$p = $c ? $e : $p\n}",
    "do {\nlet act: () -> Void = {\n$S}\nact()\n$sact()\n}",
    "do {\nfunc tail(_ n: Int, _ $L: $T) -> $T {\nif n == 0 { return $v }\n$Sreturn tail(n - 1, $e)\n}\n\
     print(tail($n, $e).digest)\n}",
    "do {\nfunc fan(_ n: Int, _ $L: $T) -> Int {\nif n < 2 { return $i }\n\
     $Sreturn fan(n - 1, $e) &+ fan(n - 2, $v)\n}\nprint(fan($n, $e))\n}",
    "do {\nvar work = [$T]()\nfor _ in 0..<$n {\nwork.append($p)\n$s}\nwhile let $L = work.popLast() {\nprint($v.digest)\n$s}\n}",
    "do {\nvar work = [[$e]]\nfor turn in 0..<7 {\nif $c { work.append([]) }\nwork[turn % work.count].append($p)\n}\n\
     $sfor row in work {\nfor $L in row {\nprint($v.digest)\n}\n}\n}",
    "do {\n@inline(never) func keep(_ item: consuming $T, _ n: Int) -> $T? { n & 1 == 0 ? item : nil }\n\
     for $k in 0..<$n {\nprint(keep($e, $v).digest)\n}\n}",
    "switch $i & 3 {\ncase 0:\nprint(0)\n$scase 1, 2:\nprint(1)\n$sdefault:\nbreak\n}",
];

pub const CONSTRUCTORS: &[Constructor] = &[
    Constructor {
        spelling: "Int",
        expressions: &[
            "Int($n)",
            "$V.digest",
            "$V.digest",
            "($i &+ $i)",
            "($i &* $i)",
            "($i & 15 + $n)",
            "($i & 255 - $i & 7)",
            "($i % 7)",
            "($i / 3)",
            "($i >> $n)",
            "min($i, $i)",
            "($i % 1000 * $i.signum())",
            "($i / ($i & 3 + 1))",
            "-($i % 9)",
            "abs($i % 100)",
            "($i << $n)",
            "Int(Int8(truncatingIfNeeded: $i))",
            "Int(UInt8(truncatingIfNeeded: $i) &- 3)",
            "Int(UInt32(truncatingIfNeeded: $i) % 5)",
            "Int(Double($i % 1024) / 3)",
            "($i &+ Int.max)",
            "max($i, $n)",
            "(Known.squares[$i & 3] + Known.limits[$n & 1])",
            "Known.prime($i)",
            "Known.tree($i).adding($n, $i).digest",
            "($c ? $i : $i)",
        ],
        statements: &[
            "$p &+= $i",
            "$p = $p & 1023 + $n",
            "if $p < $i { $p += 1 }",
            "if $p > $i { $p -= $n }",
            "for $k in 0..<9 {\nif $c { $p &+= $v * $n }\n}",
        ],
        ..VALUE
    },
    Constructor {
        spelling: "String",
        expressions: &[
            "String(\"short\")",
            "String(repeating: \"a long piece\", count: $n)",
            "($e + $e)",
            "String($i)",
        ],
        statements: &["$p += $e", "$p.append(\"more than fits inline\")", "_ = $p.popLast()", "print($e)"],
        ..VALUE
    },
    Constructor {
        spelling: "Optional<$A>",
        expressions: &["$T.none", "$T.some($a)", "$T.some($a)", "$e.map({ $x in $v })"],
        statements: &["if let $x = $e {\n$s}", "while let $x = $p {\n$s$p = nil\n}", "print(($e ?? $a).digest)"],
        ..VALUE
    },
    ARRAY,
    ARRAY,
    Constructor {
        spelling: "Dictionary<Int, $A>",
        expressions: &["$T()", "([1: $a] as $T)", "([0: $a, 2: $a] as $T)"],
        statements: &[
            "$p[$i & 3] = $a",
            "$p[$i & 3] = nil",
            "if let $x = $e[$i & 3] {\n$s}",
            "print($p.removeValue(forKey: $n).digest)",
        ],
        ..VALUE
    },
    Constructor {
        spelling: "Pair<$A, $B>",
        members: &["first", "second"],
        expressions: &["$T(first: $a, second: $b)"],
        statements: &["($p.first, $p.second) = ($a, $b)"],
        ..VALUE
    },
    Constructor {
        spelling: "Either<$A, $B>",
        expressions: &["$T.neither", "$T.left($a)", "$T.right($b)"],
        statements: &[
            "if case .left(let $x) = $e {\n$s}",
            "if case .right(let $y) = $p {\n$p = .neither\n$s$p = .right($v)\n}",
        ],
        ..VALUE
    },
    Constructor {
        spelling: "Tree<$A>",
        expressions: &["$T.leaf", "$T.node($e, $a, $e)", "$e.adding($a, $i)", "$e.mirrored()"],
        statements: &[
            "$p = $p.adding($a, $i)",
            "for $k in 0..<$n {\n$p = $p.adding($a, $v).mirrored()\n}",
            "if case .node(let $L, let $x, _) = $e {\n$s}",
            "while case .node(_, _, let $L) = $p {\n$p = $v\n}",
        ],
        ..VALUE
    },
    Constructor {
        spelling: "Cell<$A>",
        members: &["value"],
        is_class: true,
        expressions: &["$T(value: $a)", "$T(value: $a)", "($e.next ?? $e)", "$e.leading(to: $e)", "$e.follow($n)"],
        statements: &[
            "$e.next = $e",
            "$e.next?.next = nil",
            "print($e.relink($n), $e.follow($n).next == nil)",
            "$e.next?.value = $a",
            "do {\nvar (work, front) = ([$e], 0)\nwhile front < min(work.count, 6) {\nlet $L = work[front]\nfront += 1\n\
             if let next = $v.next { work.append(next) }\nprint($v.digest)\n$s}\n}",
            "for _ in 0..<$n {\nlet $L = $T(value: $a)\n$v.next = $p\n$p = $v\n}",
            "do {\nvar (cursor, steps) = (Optional($e), 0)\nwhile let $L = cursor, steps < 6 {\n\
             $scursor = $v.next\nsteps += 1\n}\n}",
            "do {\nvar cursor = $e\nfor _ in 0..<5 {\nif $c { cursor.next = cursor.next?.next }\n\
             if $c { $p = cursor }\ncursor = cursor.next ?? cursor\n}\nprint(cursor.digest)\n}",
            "do {\nvar (rest, done) = (Optional($p), Optional<$T>.none)\nfor _ in 0..<6 {\n\
             guard let node = rest else { break }\nrest = node.next\nnode.next = done\ndone = node\n}\n$p = done!\n\
             }",
            "for _ in 0..<$n {\nguard let $L = $p.next else { break }\n$s$p = $v\n}",
        ],
    },
    Constructor {
        spelling: "Link<$A>",
        expressions: &["$T($a, nil)", "$T($a, $e)", "$T($a, $T($a, $e))", "$e.replacing($n, with: $a)", "$e.swapped()"],
        statements: &[
            "for $k in 0..<$n {\n$p = $p.replacing($v, with: $a).swapped()\n$s}",
            "for _ in 0..<$n {\n$p = $T($a, $p)\n}",
            "while let $L = $p.rest {\n$p = $v\n}",
        ],
        ..VALUE
    },
    LOUD,
    LOUD,
    Constructor {
        spelling: "Watcher<$A>",
        expressions: &["$T(target: nil)"],
        statements: &[
            "do {\nlet strong = Loud<$A>(id: $i, value: $a)\n$p.target = strong\n$sprint($p.digest)\n}",
            "$p.target?.value = $a",
        ],
        ..VALUE
    },
    Constructor { spelling: "Shared<$A>", members: &["value"], expressions: &["$T(cell: Cell(value: $a))"], ..VALUE },
    Constructor { spelling: "Observed<$A>", members: &["value"], expressions: &["$T(value: $a)"], ..VALUE },
    Constructor {
        spelling: "Thunk",
        expressions: &[
            "Thunk(run: { $n })",
            "Thunk(run: { $E })",
            "Thunk(run: { [kept = $a] in mix(kept.digest, $E) })",
        ],
        ..VALUE
    },
    Constructor {
        spelling: "Erased",
        expressions: &["Erased(payload: $a)", "Erased(payload: $b)", "Erased(payload: $V)"],
        statements: &["if let $x = $e.payload as? $A {\n$s}", "print($e.payload is $B)", "$p.payload = $V"],
        ..VALUE
    },
];

const ARRAY: Constructor = Constructor {
    spelling: "Array<$A>",
    expressions: &[
        "$T()",
        "([$a] as $T)",
        "([$a, $a, $a] as $T)",
        "$T(repeating: $a, count: $n)",
        "($e + $e)",
        "$T($e.dropFirst($n))",
        "$T($e.reversed())",
        "$e.map({ $x in $v })",
        "$e.filter({ $x in $v.digest & 1 == 0 })",
    ],
    statements: &[
        "$p.append($a)",
        "$p.insert($a, at: 0)",
        "_ = $p.popLast()",
        "$p.reverse()",
        "$p.sort(by: { a, b in a.digest < b.digest })",
        "for $k in -1...$n where $v >= 0 && $v < $p.count - $n {\nprint($p[$v].digest)\n}",
        "for $k in stride(from: $p.count - 1, to: 0, by: -1) {\n$p.swapAt($v, $v / 2)\n}",
        "do {\nvar at = $n\nwhile at < $p.count {\nlet $L = $p\n$p[at] = $a\nif $c { $p.removeLast() }\nat += 1\n}\n}",
        "$p.removeAll()",
        "print(type(of: $c ? Pop<$A>() as Step<$A> : [Push<$A>(), Step<$A>()][$n & 1]) == Step<$A>.self)",
        "for step in [Push<$A>(), Step<$A>(), Push<$A>(), Pop<$A>()] {\n$p = step.apply($p, $a)\n$s}",
        "for step in [{ list in list + list.suffix(1) }, { list in list.count > $n ? [] : list }] as [($T) -> $T] {\n$p = step($p)\n$s}",
        "for $x in $p.filter({ item in item.digest & 1 == 0 }) {\n$s}",
        "for $k in 1..<max(1, $p.count) {\nlet moved = $p[$v]\n$p[$v] = $p[$v / 2]\n$p[$v / 2] = moved\n}",
        "if $p.count > 1 { $p.swapAt(0, $p.count - 1) }",
        "if $p.count > 2 {\n$p[$n % 3] = $a\n}",
        "for $x in $e {\n$s}",
        "for $k in $p.indices {\n$p[$v] = $a\n}",
        "for $k in 0..<$p.count {\nprint($p[$v].digest)\n$s}",
        "for $k in 0..<$n where $v + 1 < $p.count {\n$p[$v] = $p[$v + 1]\n$s}",
        "for $k in 0..<$n {\n$p.append($a)\n$s}",
    ],
    ..VALUE
};

const LOUD: Constructor = Constructor {
    spelling: "Loud<$A>",
    members: &["value"],
    is_class: true,
    expressions: &["$T(id: $i, value: $a)", "(Louder<$A>(id: $i, value: $a) as $T)"],
    statements: &[
        "print($e is Louder<$A>)",
        "print($e === $e)",
        "print(type(of: $c ? $e : $e) == Loud<$A>.self)",
        "print(isKnownUniquelyReferenced(&$p))",
        "do {\nweak var watched = $p\n$sprint(watched?.id ?? 0)\n}",
    ],
};
