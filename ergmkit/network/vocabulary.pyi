from ergmkit.arrays import IntArray

class Vocabulary:
    words: list[str]
    def codes(self, cells: list[str]) -> IntArray: ...
