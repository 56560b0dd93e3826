from ergmkit.arrays import FloatArray, IntArray

def binomial_sums(
    starts: IntArray,
    columns: IntArray,
    values: FloatArray,
    ties: FloatArray,
    totals: FloatArray,
    params: FloatArray,
) -> tuple[float, FloatArray, FloatArray]: ...
def jeffreys_gradient(
    starts: IntArray,
    columns: IntArray,
    values: FloatArray,
    totals: FloatArray,
    params: FloatArray,
    inverse: FloatArray,
) -> FloatArray: ...
