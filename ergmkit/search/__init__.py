"""The search for coefficients whose simulated statistics match the observed ones.

`ascent` comes near them with small samples, `refinement` reaches the precision asked for, `modes` looks for
what the chains have not seen, and `ladder` tries one route after another.
"""
