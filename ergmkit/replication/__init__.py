"""One mechanism for all replicated work: studies, the bootstrap and MPLE clouds."""

from ergmkit.replication.ledger import UNFINISHED, Record
from ergmkit.replication.running import afresh, replicate

__all__ = ["UNFINISHED", "Record", "afresh", "replicate"]
