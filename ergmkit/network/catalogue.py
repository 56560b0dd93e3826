"""The named networks, whom to credit for each, and where the ones that are not bundled come from."""

from __future__ import annotations

import attrs

from ergmkit.network.network import Kind


@attrs.frozen
class Original:
    """A file in a GitHub repository, pinned by commit and checksum."""

    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@attrs.frozen
class Dataset:
    name: str
    kind: Kind
    n_nodes: int
    n_edges: int
    description: str
    credit: str
    bundled: bool = False
    originals: tuple[Original, ...] = ()

    def __str__(self) -> str:
        where = "bundled" if self.bundled else "downloaded" if self.originals else "from ERGMKIT_DATA"
        size = f"{self.n_nodes:,} nodes, {self.n_edges:,} ties"
        return f"{self.name} ({self.kind}, {size}, {where}): {self.description}. Credit: {self.credit}."


def _school(name: str, kind: Kind, n_nodes: int, n_edges: int, sha256: str) -> Dataset:
    credit = "Resnick et al. (1997); the statnet team, from a model of Add Health data; CC BY-NC-ND 2.5"
    original = Original(
        "statnet/ergm", "df2ead1954cd66871719cf2ec46f3b331bbb85d8", f"data/faux.{name}.high.RData", sha256
    )
    return Dataset(
        name, kind, n_nodes, n_edges, "Simulated friendships in a school", credit, originals=(original,)
    )


_ALL = (
    Dataset(
        "ecoli",
        "undirected",
        418,
        519,
        "Transcriptional regulation in E. coli",
        "Shen-Orr et al. (2002); Salgado et al. (2001); from the R package ergm",
        bundled=True,
    ),
    Dataset(
        "ecoli_directed",
        "directed",
        423,
        519,
        "Transcriptional regulation in E. coli, with its direction",
        "Shen-Orr et al. (2002); Salgado et al. (2001); from the R package ergm",
        bundled=True,
    ),
    Dataset(
        "florentine_marriage",
        "undirected",
        16,
        20,
        "Marriages among Florentine families",
        "Padgett (1994); Breiger & Pattison (1986); from the R package ergm",
        bundled=True,
    ),
    Dataset(
        "florentine_business",
        "undirected",
        16,
        15,
        "Business among Florentine families",
        "Padgett (1994); Breiger & Pattison (1986); from the R package ergm",
        bundled=True,
    ),
    Dataset(
        "kapferer",
        "undirected",
        39,
        158,
        "Interaction in a Zambian tailor shop",
        "Kapferer (1972); from the R package ergm",
        bundled=True,
    ),
    Dataset(
        "sampson",
        "directed",
        18,
        88,
        "Liking among monks",
        "Sampson (1968); from the R package ergm",
        bundled=True,
    ),
    Dataset(
        "karate",
        "undirected",
        34,
        78,
        "Contacts in a karate club",
        "Zachary (1977); from networkx",
        bundled=True,
    ),
    Dataset(
        "davis",
        "bipartite",
        32,
        89,
        "Eighteen women at fourteen events",
        "Davis, Gardner & Gardner (1941); from networkx",
        bundled=True,
    ),
    Dataset(
        "molecule",
        "undirected",
        20,
        28,
        "A synthetic molecule",
        "the statnet team; from the R package ergm",
        bundled=True,
    ),
    Dataset(
        "bipartite_synthetic",
        "bipartite",
        54,
        100,
        "A made-up two-mode network with attributes",
        "ergmkit",
        bundled=True,
    ),
    Dataset(
        "lazega",
        "undirected",
        36,
        115,
        "Collaboration among the partners of a law firm",
        "Lazega (2001); packaged by Kolaczyk & Csárdi",
        originals=(
            Original(
                "kolaczyk/sand",
                "a77fb413548cf370bba815f6041b312299f5a253",
                "sand/data/elist.lazega.rda",
                "e131f71a2c0433bd16c278cff5dcccdc32c4df68ba48a9171d42852f72600792",
            ),
            Original(
                "kolaczyk/sand",
                "a77fb413548cf370bba815f6041b312299f5a253",
                "sand/data/v.attr.lazega.rda",
                "555edd81c4265b6d134bb8f3cde2cb6c9d9f2357224c30c4bacd77e850dfdf36",
            ),
        ),
    ),
    _school(
        "mesa", "undirected", 205, 203, "7057b11cd8f1731ddef3e98c133e29e97c811037142b3543867e3ed6b7474c48"
    ),
    _school(
        "magnolia",
        "undirected",
        1461,
        974,
        "a97839898493e5d88b474fc0be0a6e03e2fb9d3a7730e6608e7737ffe134e127",
    ),
    _school(
        "desert", "directed", 107, 439, "e930090ec3e4d6822808e6732d4b02401b92426ee9c13f3d9304c7432867dac1"
    ),
    _school(
        "dixon", "directed", 248, 1197, "799395a0e0f4f908df6eac7cb081f40844bc1b4e7a24cfa6821ad6c24032b778"
    ),
    Dataset(
        "polblogs",
        "directed",
        1490,
        19022,
        "Links among political blogs",
        "Adamic & Glance (2005); from Stivala's EstimNetDirected",
        originals=(
            Original(
                "stivalaa/EstimNetDirected",
                "32a4120a2e9c8d8b6faec9a2417d7f0919323766",
                "pythonDemo/polblogs/polblogs_arclist.txt",
                "c6adfc6dedf16fbda54ff94408f5917a8c2d906dd40b8b78448eb127555bb7db",
            ),
            Original(
                "stivalaa/EstimNetDirected",
                "32a4120a2e9c8d8b6faec9a2417d7f0919323766",
                "pythonDemo/polblogs/polblogs_catattr.txt",
                "084face46c761a95ceb8f9df1112c0d41a2aba6afdb5b1832f4af86a949b1daf",
            ),
        ),
    ),
    Dataset(
        "hippie",
        "undirected",
        11517,
        47184,
        "Interactions among human proteins",
        "Schaefer et al. (2012); Alanis-Lobato et al. (2016); Mi et al. (2021); Stivala & Lomi (2021)",
        originals=(
            Original(
                "stivalaa/EstimNetDirected",
                "32a4120a2e9c8d8b6faec9a2417d7f0919323766",
                "examples/undirected/hippie_ppi_high_edgelist.txt",
                "d70215d57e8e2cc9749e18f14833e12cd824fb13f15e30351a30f66b6b2db96f",
            ),
            Original(
                "stivalaa/EstimNetDirected",
                "32a4120a2e9c8d8b6faec9a2417d7f0919323766",
                "examples/undirected/hippie_catattr.txt",
                "024c3ce9e3fce020414c4ff2d5231238622d1f2b94bd07d2dd42716bdaa0d1c9",
            ),
        ),
    ),
    Dataset(
        "scotus",
        "directed",
        8796,
        92973,
        "Citations among US Supreme Court cases",
        "Fowler & Jeon (2008); Spaeth et al.; Martin & Quinn (2002); Schmid, Chen & Desmarais",
    ),
    Dataset(
        "scotus_1937_1941",
        "directed",
        788,
        1309,
        "Citations in five terms of the US Supreme Court",
        "Schmid, Chen & Desmarais; CourtListener; Supreme Court Database",
    ),
)
CATALOGUE = {dataset.name: dataset for dataset in _ALL}
