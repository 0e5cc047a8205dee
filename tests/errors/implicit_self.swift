final class Counter {
    var count = 0
    var action: () -> Void = {}

    func later(_ body: @escaping () -> Void) { action = body }

    func wrong() {
        later { count += 1 }  // error: count
        action = { [1].forEach { _ in right() } }  // error: right
    }

    func named() {
        let bump = { count += 1 } // error: count
        bump()
    }

    func right() {
        later { self.count += 1 }
        later { [self] in count += 1 }
        later { [weak self] in
            guard let self else { return }
            count += 1
        }
        [1].forEach { count += $0 }
    }
}
