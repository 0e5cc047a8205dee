// A lazy property is worked out once for each copy that reads it, and not at all if it is assigned first.
struct Report {
    var pages = 1
    lazy var index: [Int] = {
        print("indexing", pages)
        return Array(1...pages)
    }()
}
protocol Indexed { var index: [Int] { mutating get } }
extension Report: Indexed {}

class Survey {
    lazy var total = measure()
    lazy var outlier: Int? = {
        print("searching")
        return nil
    }()
    lazy var rounds = measure() { didSet { print("rounds were", oldValue) } }
    func measure() -> Int {
        print("measuring")
        return 3
    }
}

var report = Report()
var draft = report
report.pages = 2
report.index.append(9)
print(report.index, draft.index)
var indexed: any Indexed = Report(pages: 3)
print(indexed.index, indexed.index)

let survey = Survey()
survey.total = 1
print(survey.total, survey.outlier == nil, survey.outlier == nil)
survey.rounds += 1
Survey().rounds = 5
