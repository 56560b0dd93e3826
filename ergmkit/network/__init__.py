"""Networks with their attributes, and the ways in and out of them."""

from ergmkit.network.network import Attribute, Network

__all__ = ["Attribute", "Network"]
