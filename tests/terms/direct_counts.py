"""Every term counted from its definition on an adjacency matrix, with none of the package's own code.

`EXAMPLES` maps a formula to a function of a `Graph`. The attributes are g and h (levels 0 to 2 and 0 to 1)
and x (numbers); w is a dyad covariate and r a network.
"""

import math
from itertools import combinations, permutations

import networkx as nx
import numpy as np

G, H, DECAY = range(3), range(2), 0.6


class Graph:
    def __init__(self, y, directed, n1, g, h, x, w, r):
        self.y, self.directed, self.n1, self.g, self.h, self.x, self.w, self.r = (
            y,
            directed,
            n1,
            g,
            h,
            x,
            w,
            r,
        )
        self.n = len(y)
        self.nodes = range(self.n)
        every = permutations(self.nodes, 2) if directed else combinations(self.nodes, 2)
        self.pairs = list(every)
        self.possible = [(i, j) for i, j in self.pairs if not n1 or i < n1 <= j]
        self.ties = [(i, j) for i, j in self.pairs if y[i, j]]

    def having(self, y, directed=None):
        directed = self.directed if directed is None else directed
        return Graph(y, directed, self.n1, self.g, self.h, self.x, self.w, self.r)

    def inside(self, level=None):
        """Only the ties inside a level of g."""
        return self.having(self.y * (self.g[:, None] == self.g) * (level is None or self.g == level))

    def induced(self, nodes, n1=None):
        cut = np.ix_(nodes, nodes)
        y = self.y[cut].copy()
        if n1:
            y[:n1, :n1] = y[n1:] = 0
            y = y | y.T
        return Graph(
            y, self.directed and not n1, n1, self.g[nodes], self.h[nodes], self.x[nodes], self.w[cut], None
        )

    def centres(self, side):
        return {"b1": self.nodes[: self.n1], "b2": self.nodes[self.n1 :]}.get(side, self.nodes)

    def around(self, side, node):
        row = self.y[:, node] if side == "i" else self.y[node] if side else self.y[node] | self.y[:, node]
        return np.flatnonzero(row)

    def degrees(self, side, level=None):
        nodes = [node for node in self.centres(side) if level is None or self.g[node] == level]
        return np.array([len(self.around(side, node)) for node in nodes])

    def ends(self, side):
        keep = {"": (0, 1), "o": (0,), "b1": (0,), "i": (1,), "b2": (1,)}[side]
        return np.array([tie[end] for tie in self.ties for end in keep], int)

    def partners(self, kind, pairs):
        y, both = self.y, self.y * self.y.T
        shared = {"OTP": y @ y, "ITP": (y @ y).T, "RTP": both @ both, "OSP": y @ y.T, "ISP": y.T @ y}[kind]
        return np.array([shared[pair] for pair in pairs], int)

    def total(self, value):
        return sum(value(i, j) for i, j in self.ties)

    def census(self):
        return nx.triadic_census(nx.DiGraph(self.y))


def gw(counts, decay=DECAY):
    return sum(math.exp(decay) * (1 - (1 - math.exp(-decay)) ** count) for count in counts)


def with_slope(function, at):
    return [function(at), (function(at + 1e-5) - function(at - 1e-5)) / 2e-5]


def curved(counts):
    return with_slope(lambda decay: gw(counts, decay), DECAY)


def isolates(g):
    return sum(g.degrees("") == 0)


def census(g):
    found = g.census()
    return [found[kind] for kind in (found if g.directed else ("003", "102", "201", "300"))]


def stars(counts, k):
    return sum(math.comb(count, k) for count in counts)


def alternating(g, weight):
    return sum((-1 / weight) ** (k - 2) * stars(g.degrees(""), k) for k in range(2, g.n))


def triples(g, cyclic):
    count = sum(
        g.y[i, j] & g.y[j, k] & (g.y[k, i] if cyclic else g.y[i, k]) for i, j, k in permutations(g.nodes, 3)
    )
    return count / (3 if cyclic else 1)


def triangles(g):
    return triples(g, True) + triples(g, False) if g.directed else triples(g, True) / 2


def percent(g):
    closed = triangles(g)
    return 100 * closed / max(stars(g.degrees(""), 2) - 2 * closed, 1)


def cycles(g, k):
    graph = nx.DiGraph(g.y) if g.directed else nx.Graph(g.y)
    return sum(len(cycle) == k for cycle in nx.simple_cycles(graph, k))


def trails(g):
    if not g.directed:
        return g.total(lambda i, j: (g.y[i].sum() - 1) * (g.y[j].sum() - 1))
    counts = [0] * 4
    for middle, first, last in permutations(g.ties, 3):
        for kind, (near, far) in enumerate([(1, 0), (1, 1), (0, 0), (0, 1)]):
            counts[kind] += first[near] == middle[0] and last[far] == middle[1]
    return counts


def correlation(g):
    ends = g.y.sum(axis=1)[np.argwhere(g.y)]
    return np.corrcoef(ends.T)[0, 1] if len(ends) and ends.std() else 0


def spread(g, side):
    if g.directed and not side:
        return spread(g, "i") + spread(g, "o")
    return sum(np.ptp(g.x[others]) for node in g.centres(side) if len(others := g.around(side, node)))


def mixing(g, rows, columns):
    cells = np.zeros((rows.max() + 1, columns.max() + 1))
    for i, j in g.ties:
        cells[rows[i], columns[j]] += 1
        cells[rows[j], columns[i]] += not (g.directed or g.n1 or (rows is columns and rows[i] == rows[j]))
    if rows is columns and not (g.directed or g.n1):
        return [cells[row, column] for column in G for row in range(column + 1)]
    return cells.ravel("F")


def matching_paths(g, side, level, other=None):
    """For each pair of the mode at a level of g, its shared partners (at a level of h)."""
    nodes = [node for node in g.centres(side) if g.g[node] == level]
    return [(g.y[i] * g.y[j] * (other is None or g.h == other)).sum() for i, j in combinations(nodes, 2)]


def through_ties(g, side):
    ends = [(i, j) if side == "b1" else (j, i) for i, j in g.ties]
    return sum(((g.y[middle] * (g.g == g.g[end])).sum() - 1) ** 0.5 for end, middle in ends) / 2


def leaves(g, side, centre, *wanted):
    """Two-stars with the centre at a level of g and the leaves at these levels of g."""
    couples = (
        pair
        for node in g.centres(side)
        if g.g[node] == centre
        for pair in combinations(g.around("", node), 2)
    )
    return sum(sorted(g.g[list(pair)]) == list(wanted) for pair in couples)


def projection(g, side):
    return g.partners("OTP", list(combinations(g.centres(side), 2)))


def mutual(g):
    return (g.y * g.y.T).sum() / 2


def weak(g):
    return g.having(g.y | g.y.T, False)


def edgewise(g):
    return g.partners("OTP", g.ties)


def of_types(*kinds):
    return lambda g: sum(g.census()[kind] for kind in kinds)


def log(value):
    return math.log(value) if value else -(2**26)


def pair_states(g):
    if not g.directed:
        return g.total(lambda i, j: g.w[i, j])
    return [(np.triu(g.w, 1) * (g.y == a) * (b == g.y.T)).sum() for a, b in [(1, 1), (1, 0), (0, 1)]]


def two_sets(g):
    first = [node for node in g.nodes if not g.h[node] and (not g.n1 or node < g.n1)]
    return g.induced(first + [node for node in g.nodes[g.n1 :] if g.h[node]], len(first))


def one_set(g):
    nodes = np.flatnonzero(g.g > 0)
    return g.induced(nodes, g.n1 and (nodes < g.n1).sum())


EXAMPLES = {
    "edges": lambda g: len(g.ties),
    "density": lambda g: len(g.ties) / len(g.possible),
    "meandeg": lambda g: g.y.sum() / g.n,
    "edgecov('w')": lambda g: g.total(lambda i, j: g.w[i, j]),
    "dyadcov('w')": pair_states,
    "hamming('r')": lambda g: sum(g.y[pair] != g.r[pair] for pair in g.possible),
    "hamming('r', cov='w')": lambda g: sum(g.w[pair] for pair in g.possible if g.y[pair] != g.r[pair]),
    "attrcov('h', matrix(c(1, -2, -2, 4), 2))": lambda g: g.total(lambda i, j: (-2) ** (g.h[i] + g.h[j])),
    "absdiff('x', 1.5)": lambda g: g.total(lambda i, j: abs(g.x[i] - g.x[j]) ** 1.5),
    "absdiffcat('g')": lambda g: [g.total(lambda i, j, d=d: abs(g.g[i] - g.g[j]) == d) for d in (1, 2)],
    "diff('x', 3, 'h-t')": lambda g: g.total(lambda i, j: (g.x[j] - g.x[i]) ** 3),
    "diff('g', 0, sign.action='negonly')": lambda g: -g.total(lambda i, j: g.g[i] < g.g[j]),
    "smalldiff('g', 1)": lambda g: g.total(lambda i, j: abs(g.g[i] - g.g[j]) <= 1),
    "nodematch('g')": lambda g: len(g.inside().ties),
    "nodematch('g', diff=TRUE, levels=c(3, 1))": lambda g: [len(g.inside(level).ties) for level in (2, 0)],
    "nodemix('g', levels2=TRUE)": lambda g: mixing(g, g.g, g.g),
    "mm(g ~ h)": lambda g: mixing(g, g.g, g.h)[1:],
    "sociality": lambda g: g.degrees("")[1:],
    "sociality('g', nodes=2:3)": lambda g: g.inside().degrees("")[1:3],
    "sender": lambda g: g.degrees("o")[1:],
    "receiver(nodes=c(4, 2))": lambda g: g.degrees("i")[[3, 1]],
    "isolates": isolates,
    "isolatededges": lambda g: g.total(lambda i, j: g.y[i].sum() == g.y[j].sum() == 1),
    "concurrentties('g')": lambda g: [np.maximum(g.degrees("", level) - 1, 0).sum() for level in G],
    "altkstar(1.7, fixed=TRUE)": lambda g: alternating(g, 1.7),
    "altkstar(2, fixed=FALSE)": lambda g: with_slope(lambda weight: alternating(g, weight), 2),
    "degcor": correlation,
    "degcrossprod": lambda g: g.total(lambda i, j: g.y[i].sum() * g.y[j].sum()) / max(len(g.ties), 1),
    "mutual": mutual,
    "mutual('g', diff=TRUE)": lambda g: [mutual(g.inside(level)) for level in G],
    "mutual(by='h')": lambda g: [(g.y * g.y.T)[g.h == level].sum() for level in H],
    "asymmetric": lambda g: len(g.ties) - 2 * mutual(g),
    "asymmetric('g')": lambda g: len(g.inside().ties) - 2 * mutual(g.inside()),
    "triangle": triangles,
    "triangle('g', diff=TRUE)": lambda g: [triangles(g.inside(level)) for level in G],
    "ttriple": lambda g: triples(g, False),
    "ctriple": lambda g: triples(g, True),
    "tripercent": percent,
    "tripercent('g', diff=TRUE)": lambda g: [percent(g.inside(level)) for level in G],
    "localtriangle('r')": lambda g: triangles(g.having(g.y * g.r)),
    "transitiveties": lambda g: sum(edgewise(g) > 0),
    "cyclicalties": lambda g: sum(g.partners("ITP", g.ties) > 0),
    "cyclicalties('g')": lambda g: sum(g.inside().partners("ITP", g.inside().ties) > 0),
    "triadcensus(TRUE)": census,
    "balance": of_types("102", "300"),
    "transitive": of_types("030T", "120D", "120U", "300"),
    "intransitive": of_types("021C", "030C", "111D", "111U", "201"),
    "simmelian": of_types("300"),
    "nearsimmelian": of_types("210"),
    "simmelianties": lambda g: sum(g.partners("RTP", [(i, j) for i, j in g.ties if g.y[j, i]]) > 0),
    "opentriad": of_types("201"),
    "twopath": lambda g: g.partners("OTP", g.pairs).sum(),
    "m2star": lambda g: g.partners("OTP", g.pairs).sum(),
    "threetrail": trails,
    "cycle(c(5, 3, 4))": lambda g: [cycles(g, k) for k in (5, 3, 4)],
    "cycle(3)": lambda g: cycles(g, 3),
    "cycle(4, semi=TRUE)": lambda g: cycles(weak(g), 4),
    "coincidence": lambda g: g.partners("OTP", list(combinations(g.centres("b2"), 2))),
    "offset(nodematch('g', TRUE), c(1, 3))": lambda g: [len(g.inside(level).ties) for level in G],
    "nodecov('x'):nodematch('g')": lambda g: g.x[g.inside().ends("")].sum(),
    "Label(~triangle, 'closed')": triangles,
    "hamming('r', 'w', NULL, 2)": lambda g: sum(g.w[p] or 2 for p in g.possible if g.y[p] != g.r[p]),
    "hamming('r', defaultweight=2)": lambda g: sum(2 for pair in g.possible if g.y[pair] != g.r[pair]),
    "For(~nodecov(a), a=c('x', 'h'))": lambda g: [g.x[g.ends("")].sum(), g.h[g.ends("")].sum()],
    "Offset(~edges + isolates, -1, 2)": lambda g: [len(g.ties), isolates(g)],
    "Parametrize(~edges + isolates, list(a=0), 'rep')": lambda g: len(g.ties) + isolates(g),
    "Parametrize(~edges + isolates, 'a', rbind(2, 3))": lambda g: 2 * len(g.ties) + 3 * isolates(g),
    "Proj1(~sum + nonzero)": lambda g: [sum(v := projection(g, "b1")), sum(v > 0)],
    "Proj2(~sum(pow=2) + atleast(2))": lambda g: [sum((v := projection(g, "b2")) ** 2), sum(v >= 2)],
    "Project(~atmost(1) + greaterthan(1), 2)": lambda g: [sum((v := projection(g, "b2")) <= 1), sum(v > 1)],
    "I(~edges + triangle)": lambda g: [len(g.ties), triangles(g)],
    "Sum(c(2 ~ edges, -1 ~ triangle), 's')": lambda g: 2 * len(g.ties) - triangles(g),
    "Sum('mean' ~ esp(0:1), 's')": lambda g: sum(edgewise(g) < 2) / 2,
    "Prod(c(~edges, ~isolates), 'p')": lambda g: len(g.ties) * isolates(g),
    "Exp(~meandeg)": lambda g: math.exp(g.y.sum() / g.n),
    "Log(~edges + twopath)": lambda g: [log(len(g.ties)), log(g.partners("OTP", g.pairs).sum())],
    "F(~edges + isolates, ~absdiff('g') < 1)": lambda g: [len(g.inside().ties), isolates(g.inside())],
    "F(~gwesp(0.6, FALSE), ~!nodematch('g'))": lambda g: curved(edgewise(g.having(g.y - g.inside().y))),
    "NodematchFilter(~twopath, 'g')": lambda g: g.inside().partners("OTP", g.pairs).sum(),
    "S(~nodecov('x') + isolates, ~g > 0)": lambda g: [(s := one_set(g)).x[s.ends("")].sum(), isolates(s)],
    "S(~b1star(2), (h == 0) ~ (h == 1))": lambda g: stars(two_sets(g).degrees("b1"), 2),
    "S(~edgecov('w'), (h == 0) ~ (h == 1))": lambda g: (s := two_sets(g)).total(lambda i, j: s.w[i, j]),
    "Symmetrize(~edges + kstar(2))": lambda g: [len(weak(g).ties), stars(weak(g).degrees(""), 2)],
    "Symmetrize(~triangle, 'strong')": of_types("300"),
    "Symmetrize(~edges, 'lower')": lambda g: np.tril(g.y).sum(),
}  # fmt: skip


def sided(s):
    node, bipartite = s if s.startswith("b") else f"node{s}", s.startswith("b")
    found = {
        f"{node}cov(~log(x))": lambda g: np.log(g.x[g.ends(s)]).sum(),
        f"{node}factor('g', reference=1)": lambda g: [sum(g.g[g.ends(s)] == level) for level in (0, 2)],
        f"{node}covrange('x')": lambda g: spread(g, s),
        f"{node}factordistinct('g', 1:2)": lambda g: sum(
            len({*g.g[g.around(s, i)]} - {2}) for i in g.centres(s)
        ),
        f"{s}degree(c(2, 0, 3, 40))": lambda g: [sum(g.degrees(s) == d) for d in (2, 0, 3, 40)],
        f"{s}degree(0:1, 'g', levels=-2)": lambda g: [
            sum(g.degrees(s, level) == d) for level in (0, 2) for d in H
        ],
        f"{s}degree(0:1, 'g', TRUE)": lambda g: [sum(g.inside().degrees(s) == d) for d in H],
        f"{s}degrange(0, 2, 'g', TRUE, 2)": lambda g: sum(g.inside().degrees(s, 1) < 2),
        f"{s}degrange(1:2, c(3, Inf))": lambda g: [
            sum(np.isin(g.degrees(s), (1, 2))),
            sum(g.degrees(s) >= 2),
        ],
        f"{s or 'k'}star(1:4)": lambda g: [stars(g.degrees(s), k) for k in (1, 2, 3, 4)],
        f"{s or 'k'}star(2, 'g')": lambda g: stars(g.inside().degrees(s), 2),
        f"gw{s}degree(0.6, FALSE)": lambda g: curved(g.degrees(s)),
        f"gw{s}degree(0, TRUE, 'g')": lambda g: [gw(g.degrees(s, level), 0) for level in G],
    }
    if bipartite or not s:
        found[f"{s}concurrent"] = lambda g: sum(g.degrees(s) > 1)
    return found | (one_mode(s) if bipartite else {f"{s}degree1.5": lambda g: sum(g.degrees(s) ** 1.5)})


def one_mode(s):
    def shared(g):
        return g.partners("OTP", list(combinations(g.centres(s), 2)))

    by = "byb2attr" if s == "b1" else "byb1attr"
    cells = [(a, b) if s == "b1" else (b, a) for b in G for a in G]
    return {
        f"{s}sociality": lambda g: g.degrees(s)[1:],
        f"{s}mindegree(c(0, 2))": lambda g: [sum(g.degrees(s) >= d) for d in (0, 2)],
        f"{s}dsp(0:2)": lambda g: [sum(shared(g) == d) for d in G],
        f"gw{s}dsp(0.6, FALSE)": lambda g: curved(shared(g)),
        f"{s}nodematch('g', TRUE, {by}='h')": lambda g: [
            sum(matching_paths(g, s, a, b)) for a in G for b in H
        ],
        f"{s}nodematch('g', alpha=0.5)": lambda g: sum(np.sqrt(matching_paths(g, s, a)).sum() for a in G),
        f"{s}nodematch('g', TRUE, alpha=0, {by}='h')": lambda g: [
            np.count_nonzero(matching_paths(g, s, a, b)) for a in G for b in H
        ],
        f"{s}nodematch('g', beta=0.5)": lambda g: through_ties(g, s),
        f"{s}starmix(2, 'g')": lambda g: [leaves(g, s, centre, leaf, leaf) for centre, leaf in cells],
        f"{s}starmix(2, 'g', 1, FALSE)": lambda g: [sum(leaves(g, s, c, a, a) for a in G) for c in (1, 2)],
        f"{s}twostar('g')": lambda g: [leaves(g, s, c, a, b) for b in G for a in range(b + 1) for c in G],
    }


def shared_partners(letter, kind):
    def counts(g):
        return g.partners(kind, [pair for pair in g.pairs if letter == "d" or g.y[pair] == (letter == "e")])

    return {
        f"{letter}sp(0:2, '{kind}')": lambda g: [sum(counts(g) == d) for d in G],
        f"gw{letter}sp(0.6, TRUE, type='{kind}')": lambda g: gw(counts(g)),
        f"gw{letter}sp(0.6, FALSE, type='{kind}')": lambda g: curved(counts(g)),
    }


for side in ("", "i", "o", "b1", "b2"):
    EXAMPLES |= sided(side)
for letter in "edn":
    for kind in ("OTP", "ITP", "RTP", "OSP", "ISP"):
        EXAMPLES |= shared_partners(letter, kind)
