// A switch covers every value.
enum Shape { case dot, line(Bool), box(Int, Shape2?) }
enum Shape2 { case round, square }

func number(_ n: Int) { switch n { case 0: break } } // error: default
func flags(_ a: Bool, _ b: Bool) { switch (a, b) { case (true, _), (_, true): break } } // error: false
func optional(_ s: Shape2?) { switch s { case .round?, .square?: break } } // error: none
func guarded(_ s: Shape2) { switch s { case .round: break; case .square where true: break } } // error: square

func nested(_ shape: Shape) {
    switch shape { // error: square
    case .dot, .line(true), .line(false), .box(_, nil), .box(_, .round): break
    }
}
