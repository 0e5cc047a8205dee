// No type is above itself.
class Hen: Egg {}
class Egg: Hen {} // error: itself
protocol Above: Below {} // error: itself
protocol Below: Above {} // error: itself
