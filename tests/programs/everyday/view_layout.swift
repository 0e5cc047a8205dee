// A tree of views that lays itself out on a character canvas, with responders.
struct Size: Equatable { var width = 0, height = 0 }
struct Rect {
    var origin = (x: 0, y: 0)
    var size = Size()
    func inset(by n: Int) -> Rect { Rect(origin: (origin.x + n, origin.y + n), size: Size(width: size.width - 2 * n, height: size.height - 2 * n)) }
    func contains(x: Int, y: Int) -> Bool { origin.x..<origin.x + size.width ~= x && origin.y..<origin.y + size.height ~= y }
}

struct Canvas: CustomStringConvertible {
    private var rows: [[Character]]
    init(_ size: Size) { rows = .init(repeating: .init(repeating: " ", count: size.width), count: size.height) }
    mutating func write<S: Sequence<Character>>(_ text: S, x: Int, y: Int) { for (column, c) in zip(x..., text) { rows[y][column] = c } }
    var description: String { rows.map { String($0) }.joined(separator: "\n") }
}

protocol Responder: AnyObject {
    var nextResponder: Responder? { get }
    func handleTap() -> Bool
}

protocol Configurable {}
extension Configurable where Self: AnyObject {
    func then(_ configure: (Self) -> Void) -> Self { configure(self); return self }
}

class View: Responder, Configurable {
    private static var nextTag = 0
    private(set) static var living = 0
    let tag: Int = { nextTag += 1; return nextTag }()
    var frame = Rect()
    var isHidden = false { didSet { if isHidden != oldValue { setNeedsLayout() } } }
    private(set) weak var superview: View?
    private(set) var subviews: [View] = [] { didSet { subviews.forEach { $0.superview = self } } }
    private(set) var needsLayout = true
    var nextResponder: Responder? { superview }
    var intrinsicSize: Size { Size() }

    init() { View.living += 1 }
    convenience init(children: View...) { self.init(); subviews = children; children.forEach { $0.superview = self } }
    deinit { View.living -= 1 }

    func add(_ views: [View]) { subviews.append(contentsOf: views) }
    func removeFromSuperview() { superview?.subviews.removeAll { $0 === self }; superview?.setNeedsLayout() }
    final func setNeedsLayout() { sequence(first: self, next: { $0.superview }).forEach { $0.needsLayout = true } }
    func layout(in rect: Rect) { frame = rect; needsLayout = false }
    func draw(on canvas: inout Canvas) { for view in subviews where !view.isHidden { view.draw(on: &canvas) } }
    func handleTap() -> Bool { nextResponder?.handleTap() ?? false }
    func hitTest(x: Int, y: Int) -> View? {
        guard !isHidden, frame.contains(x: x, y: y) else { return nil }
        return subviews.reversed().compactMap { $0.hitTest(x: x, y: y) }.first ?? self
    }
    func descendants<T: View>(ofType _: T.Type = T.self) -> [T] { subviews.compactMap { $0 as? T } + subviews.flatMap { $0.descendants() } }
}

class Label: View {
    var text: String { didSet { setNeedsLayout() } }
    init(_ text: String) { self.text = text }
    override var intrinsicSize: Size { .init(width: text.count, height: 1) }
    override func draw(on canvas: inout Canvas) { canvas.write(text, x: frame.origin.x, y: frame.origin.y) }
}

final class Button: Label {
    typealias Action = (Button) -> Void
    private let action: Action
    init(_ title: String, action: @escaping Action) {
        self.action = action
        super.init("[\(title)]")
    }
    override func handleTap() -> Bool { action(self); return true }
}

final class Stack: View {
    enum Axis { case horizontal, vertical }
    var axis = Axis.vertical, spacing = 0
    private var sizes: [Size] { subviews.filter { !$0.isHidden }.map(\.intrinsicSize) }

    override var intrinsicSize: Size {
        let (widths, heights, gaps) = (sizes.map(\.width), sizes.map(\.height), spacing * max(sizes.count - 1, 0))
        return axis == .horizontal
            ? Size(width: widths.reduce(gaps, +), height: heights.max() ?? 0)
            : Size(width: widths.max() ?? 0, height: heights.reduce(gaps, +))
    }
    override func layout(in rect: Rect) {
        super.layout(in: rect)
        var cursor = rect.origin
        for view in subviews where !view.isHidden {
            view.layout(in: Rect(origin: cursor, size: view.intrinsicSize))
            switch axis {
            case .horizontal: cursor.x += view.frame.size.width + spacing
            case .vertical: cursor.y += view.frame.size.height + spacing
            }
        }
    }
}

final class Border<Content: View>: View {
    let content: Content
    init(around content: Content) {
        self.content = content
        super.init()
        add([content])
    }
    override var intrinsicSize: Size { Rect(size: content.intrinsicSize).inset(by: -1).size }
    override func layout(in rect: Rect) { super.layout(in: rect); content.layout(in: rect.inset(by: 1)) }
    override func draw(on canvas: inout Canvas) {
        let ((x, y), inner) = (frame.origin, frame.size.width - 2)
        for row in 0..<frame.size.height {
            let isEdge = row == 0 || row == frame.size.height - 1
            canvas.write((isEdge ? "+" : "|") + repeatElement(isEdge ? "-" : " ", count: inner) + (isEdge ? "+" : "|"), x: x, y: y + row)
        }
        super.draw(on: &canvas)
    }
    override func handleTap() -> Bool { print("border around \(type(of: content)) ignores the tap"); return super.handleTap() }
}

final class Controller {
    var count = 0 { didSet { label.text = "Count: \(count)" } }
    private let label = Label("Count: 0")
    private lazy var buttons = Stack(children: Button("+") { [weak self] _ in self?.count += 50 }, Button("close") { $0.removeFromSuperview() })
        .then { $0.axis = .horizontal; $0.spacing = 1 }
    lazy var root = Border(around: Stack(children: label, buttons))

    func render() {
        guard root.needsLayout else { return print("(unchanged)") }
        root.layout(in: Rect(size: root.intrinsicSize))
        var canvas = Canvas(root.frame.size)
        root.draw(on: &canvas)
        print(canvas)
    }
}

var controller: Controller! = Controller()
controller.render()
for (x, y) in [(1, 2), (2, 1), (6, 2), (40, 40)] {
    print("tap", controller.root.hitTest(x: x, y: y)?.handleTap() as Any)
    controller.render()
}
print(controller.root.descendants(ofType: Label.self).map { ($0.tag, $0.text) }, View.living)
controller = nil
print(View.living)
