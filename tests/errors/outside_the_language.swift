// What Swift has and Silo lacks is called by its name.
struct Saved: Codable {} // error: supported
func sort(by key: KeyPath<String, Int>) {} // error: supported
func inspect() { _ = Mirror(reflecting: 1) } // error: supported
func view() { _ = [1].lazy } // error: supported
func spawn() { Task {} } // error: supported
func compare() { _ = [1].difference(from: [2]) } // error: supported
func pause() { usleep(1) } // error: supported
