// A header may declare C functions that the standard library calls too, with types of its own.
let text = "long enough to live on the heap"
print(strlen(text), doubled_length(text), memcmp(text, text + "!", 4))
print(text < text + "!", type(of: text))

free(malloc(8))
UnsafeMutablePointer<Int>.allocate(capacity: 1).deallocate()

var numbers: [Int32] = [3, 1, 2]
qsort(&numbers, numbers.count, 4) { $0!.load(as: Int32.self) - $1!.load(as: Int32.self) }
print(numbers)
