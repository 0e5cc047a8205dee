struct Safe {
    private struct Key {}
    private var code: Int
    var key: Key?  // error: Key
}

private struct Secret {}

protocol Door {
    func open()
}

struct Gate: Door {
    private func open() {}  // error: open
}

func reveal(_ secret: Secret) {}  // error: Secret
fileprivate func keep(_ secret: Secret) {}

func use() {
    _ = Safe(code: 1)  // error: private
    _ = Safe.Key()  // error: Key
}
