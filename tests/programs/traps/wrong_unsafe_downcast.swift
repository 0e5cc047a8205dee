class Base {}
final class Derived: Base {}

print(type(of: unsafeDowncast(Derived() as Base, to: Derived.self)))
print(type(of: unsafeDowncast(Base(), to: Derived.self)))  // trap: invalid unsafedowncast
