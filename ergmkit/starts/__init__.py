"""The built-in starts."""

from ergmkit.contracts import Start
from ergmkit.hookspecs import hookimpl
from ergmkit.starts.auto import Auto
from ergmkit.starts.contrastive import Cd
from ergmkit.starts.pseudolikelihood import AnnealedMple, Mple


@hookimpl
def ergmkit_starts() -> dict[str, type[Start]]:
    return {"auto": Auto, "mple": Mple, "annealed-mple": AnnealedMple, "cd": Cd}
