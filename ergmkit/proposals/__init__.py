"""The built-in proposals."""

from ergmkit.contracts import Proposal
from ergmkit.hookspecs import hookimpl
from ergmkit.proposals.toggles import Auto, TieNoTie, Toggle, Triadic


@hookimpl
def ergmkit_proposals() -> dict[str, type[Proposal]]:
    return {"auto": Auto, "toggle": Toggle, "tnt": TieNoTie, "triadic": Triadic}
