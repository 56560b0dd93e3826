"""A network in terms of its ids, for comparisons that do not depend on the order of the nodes."""


def pairs(text, directed=True):
    """The set of pairs in a text such as "a-b b-c"."""
    return as_set((pair.split("-") for pair in text.split()), directed)


def as_set(rows, directed):
    return {(tuple if directed else frozenset)(map(str, row)) for row in rows}


def ties(network, which="edges"):
    ids = network.ids
    return as_set(((ids[tail], ids[head]) for tail, head in getattr(network, which)), network.directed)


def column(network, name):
    return dict(zip(network.ids, network.attribute(name).tolist(), strict=True))


def notes(network):
    return " ".join(network.notes)
