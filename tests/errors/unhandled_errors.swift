// A throwing call is marked, and its error has somewhere to go.
struct Failure: Error {}
func risky() throws -> Int { 1 }

func unmarked() throws { _ = risky() } // error: try
func thrower() { throw Failure() } // error: handled
func partial() { do { _ = try risky() } catch is Failure {} } // error: exhaustive
func cleanup() throws { defer { _ = try risky() }; print(1) } // error: defer
func mapped() { _ = [1].map { _ in try risky() } } // error: try
func fallback(_ value: Int?) throws -> Int { value ?? risky() } // error: try
func relay(_ body: () throws -> Void) rethrows { try body(); _ = try risky() } // error: rethrows
func own(_ body: () throws -> Void) rethrows { throw Failure() } // error: rethrows
