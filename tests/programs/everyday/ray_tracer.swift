// Renders spheres and a plane as text.
import Foundation

struct Vector: Equatable, ExpressibleByArrayLiteral {
    var x: Float, y: Float, z: Float
    init(_ x: Float, _ y: Float, _ z: Float) { (self.x, self.y, self.z) = (x, y, z) }
    init(arrayLiteral e: Float...) { self.init(e[0], e[1], e[2]) }
    var length: Float { sqrtf(self • self) }
    var unit: Vector { self / length }
    static prefix func - (v: Vector) -> Vector { v * -1 }
    static func + (a: Vector, b: Vector) -> Vector { [a.x + b.x, a.y + b.y, a.z + b.z] }
    static func - (a: Vector, b: Vector) -> Vector { a + -b }
    static func * (v: Vector, k: Float) -> Vector { Vector(v.x * k, v.y * k, v.z * k) }
    static func * (k: Float, v: Vector) -> Vector { v * k }
    static func / (v: Vector, k: Float) -> Vector { v * (1 / k) }
}
infix operator •: MultiplicationPrecedence
func • (a: Vector, b: Vector) -> Float { a.x * b.x + a.y * b.y + a.z * b.z }

typealias Ray = (origin: Vector, direction: Vector)
struct Hit { let distance: Float, normal: Vector, shape: any Shape }

protocol Shape {
    var reflectivity: Float { get }
    func intersect(_ ray: Ray) -> Hit?
    func albedo(at point: Vector) -> Float
}
extension Shape {
    var reflectivity: Float { 0 }
    func albedo(at _: Vector) -> Float { 1 }
}

struct Sphere: Shape {
    var center: Vector
    var radius: Float = 1
    var reflectivity: Float = 0
    func intersect(_ ray: Ray) -> Hit? {
        let offset = ray.origin - center
        let b = offset • ray.direction, discriminant = b * b - offset • offset + pow(radius, 2)
        guard discriminant >= 0, let t = [-b - sqrt(discriminant), -b + sqrt(discriminant)].first(where: { $0 > 1e-3 }) else { return nil }
        return Hit(distance: t, normal: (offset + t * ray.direction).unit, shape: self)
    }
}

struct Floor: Shape {
    func intersect(_ ray: Ray) -> Hit? {
        let t = -(ray.origin.y + 1) / ray.direction.y
        return (1e-3..<Float.infinity).contains(t) ? Hit(distance: t, normal: [0, 1, 0], shape: self) : nil
    }
    func albedo(at p: Vector) -> Float { Int(floor(p.x) + floor(p.z)).isMultiple(of: 2) ? 0.9 : 0.3 }
}

struct Scene {
    var shapes: [Shape]
    let light = Vector(-1, 2, -1.5).unit
    func nearest(_ ray: Ray) -> Hit? { shapes.compactMap { $0.intersect(ray) }.min { $0.distance < $1.distance } }
    func callAsFunction(_ ray: Ray, depth: Int = 2) -> Float {
        guard depth >= 0, let hit = nearest(ray) else { return 0 }
        let point = ray.origin + ray.direction * hit.distance
        let lit = nearest((point, light)) == nil ? max(0, hit.normal • light) : 0
        let bounce = ray.direction - 2 * (ray.direction • hit.normal) * hit.normal
        let k = hit.shape.reflectivity
        return (1 - k) * hit.shape.albedo(at: point) * (0.15 + 0.85 * lit) + (k > 0 ? k * self((point, bounce), depth: depth - 1) : 0)
    }
}

let scene = Scene(shapes: [Sphere(center: [-1.2, 0, 4]), Sphere(center: [1.1, -0.3, 3.2], radius: 0.7, reflectivity: 0.6), Floor()])
let ramp = Array(" .:-=+*#%@")
let scale = tan(Float.pi / 6)
for row in stride(from: Float(0.55), to: -0.9, by: -0.125) {
    let line = stride(from: -1.0, through: 1.0, by: 0.04).map { column -> Character in
        let shade = scene((origin: [0, 0.1, 0], direction: Vector(Float(column) * scale * 1.3, row * scale, 1).unit))
        return ramp[min(ramp.count - 1, Int(shade * Float(ramp.count)))]
    }
    print("|\(String(line))|")
}
print(scene.shapes.filter { $0 is Sphere }.count, scene.light, scene.shapes.last!, atan2(1.0, 1.0) * 180 / .pi)
